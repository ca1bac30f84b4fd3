"""What the commands share that give one result for each row of a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..data.files import is_table, read_column
from ..data.labels import text_of
from ..errors import UsageError
from ..options import Count, option, positional


@dataclass(frozen=True, kw_only=True)
class ModelAndInput:
    model: str = positional("MODEL", "A folder or a Hub id.")
    input: Path = positional("INPUT", "A table, a text file with one row a line, or - for standard input.")
    output: Path | None = option(None, "A text file for one line per row. (default: standard output)")
    text_column: str = "text"
    encoding: str = "utf-8"
    batch_size: Count = 64
    device: str | None = None

    def __post_init__(self) -> None:
        check_input_and_output(self.input, self.output)

    def texts(self) -> Iterator[str]:
        return map(text_of, read_column(self.input, self.text_column, self.encoding))


def require_text_output(output: Path | None) -> None:
    if output and is_table(output):
        raise UsageError(f"The output is plain text, one line per row. Name it {output.stem}.txt.")


def check_input_and_output(source: Path, output: Path | None) -> None:
    if str(source) != "-" and (not source.exists() or source.is_dir()):
        raise UsageError(f"There is no file {source}. Give a table, a text file, or - for standard input.")
    if output is not None and output.resolve() == source.resolve():
        raise UsageError(f"--output would overwrite the input, {source}. Name another file.")
    if output is not None and output.is_dir():
        raise UsageError(f"{output} is a folder. Give --output a file name.")
