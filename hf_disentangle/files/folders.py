"""The one guard of output folders. A job claims its folder before it works, and then saves into it.

We replace or delete only the files that the folder's record lists, and that have not changed since.
"""

import filecmp
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..errors import UsageError, listed
from . import model_files
from .atomic import TEMPORARY_PREFIX
from .cards import sealed
from .drafts import drafting, recover, remove_empty_parents, swap_in
from .model_files import ANY_WEIGHTS, CARD_FILE, ERASER, MODEL, SET_ASIDE_FOLDER, VERDICTS, files_in
from .record import RECORD_FILE, Written, is_unchanged, recorded_files, sha256_of, write_record

logger = logging.getLogger(__name__)


def claim_folder(target: str | Path | None, job: str, writes: Iterable[str]) -> None:
    """Comes before anything that can fail. It deletes the job's earlier verdict, so that a stop leaves no pass behind.

    It then refuses a folder that cannot be written, or that holds a file which matches `writes` and is not the job's.
    """
    if target is None:
        return
    folder = Path(target)
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file. Give --output_dir a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"You may not write in {nearest}. Give another --output_dir.")
    recover(folder)
    remove_written(folder, job, VERDICTS)
    record, present = recorded_files(folder), {path for pattern in writes for path in folder.glob(pattern)}
    names = {path.relative_to(folder).as_posix() for path in present}
    if in_the_way := sorted(names - written_by(job, folder, record, names)):
        raise UsageError(
            f"{folder} holds {listed(in_the_way, 5)}, which this command did not write, or which changed since, and "
            "which would be lost or be loaded with its output. Move that away, or give another --output_dir."
        )


@contextmanager
def saving(target: str | Path, job: str = MODEL, *, adds: bool = False) -> Iterator[Path]:
    """Gives an empty draft. When the block ends, its files replace all of the job's earlier ones, or with `adds` only
    those of the same names. An error or a stop leaves the folder as it was.

    The work is done by now, so a file that is in the way and is not ours moves to a subfolder, with a warning.
    """
    folder = Path(target)
    if any(part.startswith(TEMPORARY_PREFIX) for part in folder.parts):  # within a larger draft
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
        return
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder to save in.")
    with drafting(folder) as draft:
        yield draft
        if (card := draft / CARD_FILE).is_file():
            card.write_bytes(sealed(card.read_text("utf-8")).encode())
        record = recorded_files(folder)
        new = {name: Written(job, sha256_of(draft / name)) for name in files_in(draft, ["**/*"]) - {RECORD_FILE}}
        earlier = written_by(job, folder, record, new if adds else record)
        if any(new.get(name) != record[name] for name in earlier & files_in(folder, [*ANY_WEIGHTS, *ERASER])):
            # Verdicts on the earlier weights, whichever job gave them.
            earlier |= {name for name in files_in(folder, VERDICTS) if is_unchanged(folder / name, record.get(name))}
        foreign = others_in_the_way(draft, folder, earlier)
        set_aside(foreign, folder, draft)
        outgoing = earlier | foreign
        write_record(draft, {name: entry for name, entry in record.items() if name not in outgoing} | new)
        swap_in(draft, folder, outgoing | files_in(folder, [RECORD_FILE]))


def write_card(folder: str | Path, text: str) -> None:
    """For a model that is already saved."""
    with saving(folder, adds=True) as draft:
        (draft / CARD_FILE).write_text(text, "utf-8")


def is_empty(folder: Path) -> bool:
    """But for our own hidden files, and for what a killed save had put in place."""
    recover(folder)
    return not folder.exists() or all(path.name.startswith(TEMPORARY_PREFIX) for path in folder.iterdir())


def claim_empty_folder(folder: Path) -> None:
    claim_folder(folder, "", [])
    if not is_empty(folder):
        raise UsageError(f"The output folder {folder} is not empty. Name another --output_dir.")


def remove_written(folder: Path, job: str, patterns: Iterable[str] = ("**/*",)) -> None:
    """Deletes those of the job's files that match, and the subfolders that this empties."""
    record = recorded_files(folder)
    if names := written_by(job, folder, record, files_in(folder, patterns)):
        for name in names:
            (folder / name).unlink(missing_ok=True)
        remove_empty_parents(names, folder)
        write_record(folder, {name: entry for name, entry in record.items() if name not in names})


def written_by(job: str, folder: Path, record: Mapping[str, Written], names: Iterable[str]) -> set[str]:
    entries = ((name, record[name]) for name in names if name in record)
    return {name for name, entry in entries if entry.job == job and is_unchanged(folder / name, entry)}


def others_in_the_way(draft: Path, folder: Path, earlier: set[str]) -> set[str]:
    """Files that the draft would overwrite, and another model's, which a loader might take for the draft's."""
    new = files_in(draft, ["**/*"]) - {RECORD_FILE}
    for path in (folder / name for name in new):
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise UsageError(f"{path} cannot be written, since a folder or a file has its name. Save elsewhere.")
    names = {name for name in new if (folder / name).is_file()}
    holds_weights = bool(files_in(folder, ANY_WEIGHTS) - earlier)
    if files_in(draft, ANY_WEIGHTS):
        names |= files_in(folder, [*ERASER, *(model_files.LOADED if holds_weights else ())])
        names |= files_in(folder, model_files.TOKENIZER if holds_weights and "tokenizer_config.json" in new else ())
    elif holds_weights and files_in(draft, ERASER):
        raise UsageError(f"{folder} holds another model, which would load in place of this one. Save elsewhere.")
    return names - earlier


def set_aside(names: set[str], folder: Path, draft: Path) -> None:
    """Copies them into a new subfolder of the draft, unless the draft has the same bytes under the same name."""
    _, differing, not_in_draft = filecmp.cmpfiles(folder, draft, sorted(names), shallow=False)
    if kept := differing + not_in_draft:
        places = (f"{SET_ASIDE_FOLDER}-{number}" for number in count(1))
        place = next(name for name in places if not os.path.lexists(folder / name))
        for name in kept:
            (draft / place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, draft / place / name)
        logger.warning(f"Moved {listed(kept, 5)} to {folder / place}, since that may be your own work.")
