"""The record of what we wrote in a folder. A file that it does not list, or that has changed since, is the user's."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import UsageError
from .atomic import TEMPORARY_PREFIX, write_atomically
from .earlier_releases import signed_files
from .model_files import files_in

RECORD_FILE, RECORD_FORMAT_VERSION = f"{TEMPORARY_PREFIX}files.json", 1


class Written(NamedTuple):
    job: str
    sha256: str


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_record(path: Path) -> dict[str, Written]:
    """By each file's path within the folder. A missing or damaged record lists nothing, so nothing is deleted."""
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format_version"] > RECORD_FORMAT_VERSION
        record = {} if is_newer else {name: Written(**entry) for name, entry in stored["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    if is_newer:
        raise UsageError(f"{path.parent} was written by a newer release. Upgrade hf-disentangle.")
    return {name: entry for name, entry in record.items() if not {"/", ".."} & {*PurePosixPath(name).parts}}


def write_record(folder: Path, record: Mapping[str, Written]) -> None:
    if not record:
        (folder / RECORD_FILE).unlink(missing_ok=True)
        return
    files = {name: record[name]._asdict() for name in sorted(record)}
    content = json.dumps({"format_version": RECORD_FORMAT_VERSION, "files": files}, indent=2)
    write_atomically(folder / RECORD_FILE, content + "\n")


def record_all(folder: Path, job: str) -> None:
    """For a folder that we alone have filled."""
    names = files_in(folder, ["**/*"]) - {RECORD_FILE}
    write_record(folder, {name: Written(job, sha256_of(folder / name)) for name in names})


def recorded_files(folder: Path) -> dict[str, Written]:
    """Those that still exist. Earlier releases kept no record, but their reports and cards say who wrote them."""
    record = read_record(folder / RECORD_FILE)
    signed = {name: Written(job, sha256_of(folder / name)) for name, job in signed_files(folder) if name not in record}
    return {name: entry for name, entry in (record | signed).items() if (folder / name).is_file()}


def is_unchanged(path: Path, entry: Written | None) -> bool:
    return entry is not None and not path.is_symlink() and sha256_of(path) == entry.sha256


def edit_file(path: Path, text: str) -> None:
    """Changes a file in place, as the user asked. If it was ours it stays ours, and if not it stays theirs."""
    record = read_record(path.with_name(RECORD_FILE))
    was_ours = path.is_file() and is_unchanged(path, record.get(path.name))
    write_atomically(path, text)
    if was_ours:
        write_record(path.parent, record | {path.name: Written(record[path.name].job, sha256_of(path))})
