"""The one way to write a model's folder: aside, and then in place of all that an earlier model left there."""

import filecmp
import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..errors import UsageError
from . import model_files
from .atomic import TEMPORARY_PREFIX, write_whole
from .model_files import CARD_FILE, ENTRY_FILES, SETTINGS_FILE, files_in

logger = logging.getLogger(__name__)

WORK_FOLDER, WORK_LOCK = f"{TEMPORARY_PREFIX}draft", f"{TEMPORARY_PREFIX}draft-lock"
NEW, OLD, JOURNAL = "new", "old", "journal.json"
SEAL, COMMANDS = "\n<!-- {} wrote this card: ", "hf-disentangle"


@contextmanager
def whole_folder(target: str | Path) -> Iterator[Path]:
    """Gives an empty draft to write into. When the block ends, its files replace the model that was in `target`.

    An error or a stop leaves the folder as it was. A kill while the files are renamed leaves one that does not load,
    until the next save, or `is_empty`, puts the earlier files back. The user's own files stay.
    """
    folder = Path(target)
    if any(part.startswith(TEMPORARY_PREFIX) for part in folder.parts):  # within a larger draft
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
        return
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder to save in.")
    is_new, draft = not folder.exists(), folder / WORK_FOLDER / NEW
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / WORK_LOCK):
            roll_back(folder)
            try:
                draft.mkdir(parents=True)
                yield draft
                swap_in(draft, folder)
            finally:
                roll_back(folder)
    finally:
        with suppress(OSError):
            (folder / WORK_LOCK).unlink(missing_ok=True)
            if is_new:
                folder.rmdir()  # only if nothing was saved


def write_card(folder: str | Path, text: str) -> None:
    """For a model that is already saved. A card that the user wrote or edited is kept under another name."""
    path = Path(folder, CARD_FILE)
    if path.is_file() and not is_untouched(path):
        keep_copy(path, path.parent)
    write_whole(path, sealed(text))


def is_empty(folder: Path) -> bool:
    """But for our own temporary files, and for what a killed save had put in place."""
    if (folder / WORK_FOLDER / JOURNAL).exists():
        with FileLock(folder / WORK_LOCK):
            roll_back(folder)
    return not folder.exists() or all(path.name.startswith(TEMPORARY_PREFIX) for path in folder.iterdir())


def swap_in(draft: Path, folder: Path) -> None:
    if (card := draft / CARD_FILE).is_file():
        card.write_bytes(sealed(card.read_text("utf-8")).encode())
    new = files_in(draft, ["**/*"])
    old = earlier_files(folder, new)
    for name in sorted(new | old):
        path = folder / name
        if path.is_dir():
            raise UsageError(f"{path} is a folder, where the model needs a file. Move it, or save elsewhere.")
        if path.is_file():
            is_ours = is_untouched(path) if name == CARD_FILE else name in old
            if not is_ours and not (name in new and filecmp.cmp(path, draft / name, shallow=False)):
                new.add(keep_copy(path, (draft / name).parent).relative_to(draft).as_posix())
            old.add(name)
    work = draft.parent
    write_whole(work / JOURNAL, json.dumps(sorted(new)))
    move_files(reversed(entries_last(old)), folder, work / OLD)
    move_files(entries_last(new), draft, folder)
    (work / JOURNAL).unlink()


def earlier_files(folder: Path, new: set[str]) -> set[str]:
    """All that a command of ours left. In any other folder, only the model: the user may have added the rest."""
    names = [*model_files.ERASER]
    card = text_of_card(folder / CARD_FILE)
    if (folder / SETTINGS_FILE).is_file() or SEAL.format(COMMANDS) in card or "with hf-disentangle on" in card:
        names += [*model_files.NETWORK, *model_files.TOKENIZER, *model_files.CODE, model_files.PICKLED_ARGUMENTS_FILE]
        names += [*model_files.SHARED_REPORTS, *model_files.LOCAL_REPORTS]
    elif files_in(folder, model_files.WEIGHTS):
        if new <= {*model_files.ERASER, *model_files.SHARED_REPORTS, *model_files.LOCAL_REPORTS}:
            raise UsageError(f"{folder} holds another model, which would load in place of this one. Save elsewhere.")
        names += [*model_files.NETWORK, model_files.PICKLED_ARGUMENTS_FILE, *(new & {*model_files.CODE})]
        names += model_files.TOKENIZER if "tokenizer_config.json" in new else ()
    return files_in(folder, names)


def roll_back(folder: Path) -> None:
    """Undoes a swap that did not end, and clears the draft. It can itself be stopped and run again."""
    work = folder / WORK_FOLDER
    if (work / JOURNAL).is_file():
        new = json.loads((work / JOURNAL).read_bytes())
        placed = [name for name in new if (folder / name).exists() and not (work / NEW / name).exists()]
        move_files(reversed(entries_last(placed)), folder, work / NEW)
        remove_empty_parents(new, folder)
        move_files(entries_last(files_in(work / OLD, ["**/*"])), work / OLD, folder)
        (work / JOURNAL).unlink()
    shutil.rmtree(work, ignore_errors=True)


def entries_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (ENTRY_FILES.index(name) if name in ENTRY_FILES else -1, name))


def move_files(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
        remove_empty_parents([name], source)


def remove_empty_parents(names: Iterable[str], folder: Path) -> None:
    for parent in (parent for name in names for parent in Path(name).parents[:-1]):
        with suppress(OSError):
            (folder / parent).rmdir()


def keep_copy(path: Path, destination: Path) -> Path:
    names = (f"{path.stem}.old{number if number > 1 else ''}{path.suffix}" for number in count(1))
    name = next(name for name in names if not path.with_name(name).exists())
    logger.warning(f"{path} may be your own work, so it is kept as {name}.")
    return Path(shutil.copy2(path, destination / name))


def sealed(card: str, author: str = COMMANDS) -> str:
    """With a last line by which to tell, later, that nobody has edited it."""
    text = card.partition(SEAL.format(author))[0]
    return f"{text}{SEAL.format(author)}{hashlib.sha256(text.encode()).hexdigest()[:12]} -->\n"


def is_untouched(card: Path, author: str = COMMANDS) -> bool:
    return text_of_card(card) == sealed(text_of_card(card), author)


def text_of_card(card: Path) -> str:
    return card.read_text("utf-8", "replace") if card.is_file() else ""
