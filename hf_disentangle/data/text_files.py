"""Opens a user's text file."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import UsageError


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    """`-` is standard input. Failures while reading become messages."""
    encoding = "utf-8-sig" if encoding.lower().replace("-", "") == "utf8" else encoding
    try:
        if str(path) == "-":
            yield io.TextIOWrapper(sys.stdin.buffer, encoding, newline=newline)
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(path, "rt", encoding=encoding, newline=newline) as stream:
                yield stream
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise UsageError(f"There is no encoding {encoding!r}. Give --encoding a name such as cp1252.") from error
    except UnicodeError as error:
        raise UsageError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Name its encoding with --encoding, "
            "such as cp1252 or utf-16."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def checked_lines(stream: Iterable[str], path: Path) -> Iterator[str]:
    for line in stream:
        if "\0" in line:
            raise UsageError(f"{path} holds NUL characters. If it is text, name its --encoding, such as utf-16-le.")
        yield line


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    with open_text(path, encoding) as stream:
        yield from (line.rstrip("\n") for line in checked_lines(stream, path))
