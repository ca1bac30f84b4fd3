"""Moves a draft's files into their folder as one step, which a stop or a kill cannot leave half done."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from .atomic import TEMPORARY_PREFIX, write_atomically
from .model_files import ENTRY_FILES, files_in

WORK_FOLDER, WORK_LOCK = f"{TEMPORARY_PREFIX}draft", f"{TEMPORARY_PREFIX}draft-lock"
NEW, OLD, JOURNAL = "new", "old", "journal.json"


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Gives an empty draft inside `folder`, and keeps other writers waiting."""
    is_new, draft = not folder.exists(), folder / WORK_FOLDER / NEW
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / WORK_LOCK):
            roll_back(folder)
            try:
                draft.mkdir(parents=True)
                yield draft
            finally:
                roll_back(folder)
    finally:
        with suppress(OSError):
            (folder / WORK_LOCK).unlink(missing_ok=True)
            if is_new:
                folder.rmdir()  # only if nothing was saved


def swap_in(draft: Path, folder: Path, outgoing: Iterable[str]) -> None:
    """A kill midway leaves a folder that does not load, until `recover` or the next draft puts `outgoing` back."""
    work, incoming = draft.parent, files_in(draft, ["**/*"])
    write_atomically(work / JOURNAL, json.dumps(sorted(incoming)))
    move_files(reversed(entries_last(outgoing)), folder, work / OLD)
    move_files(entries_last(incoming), draft, folder)
    (work / JOURNAL).unlink()


def recover(folder: Path) -> None:
    if (folder / WORK_FOLDER / JOURNAL).exists():
        with drafting(folder):
            pass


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
