"""Writes a file aside, so that it appears under its name only when it is complete."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4

from ..errors import UsageError

#: Begins the name of every temporary or hidden file that the package puts among a user's files.
TEMPORARY_PREFIX = ".hf-disentangle-"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file keeps its content if the writing fails, and its mode if not."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give --output a file name.")
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{TEMPORARY_PREFIX}{uuid4().hex}")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())
