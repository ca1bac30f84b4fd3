"""Finds a table's columns by name."""

from collections.abc import Sequence

from ..errors import UsageError, listed, suggestion
from .labels import is_blank


class MissingColumn(UsageError):
    """Without a `column`, the source has only one value in each row."""

    def __init__(self, message: str, column: str | None = None, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.column, self.header = column, header


def folded(name: object) -> str:
    return "_".join(str(name).casefold().replace("-", " ").split())


def find_columns(header: Sequence[object], columns: Sequence[str], place: object) -> list[int]:
    """Where the wanted columns are. An exact name wins; otherwise case and spacing do not matter."""
    places = []
    for column in columns:
        matches = [index for index, name in enumerate(header) if name == column] or [
            index for index, name in enumerate(header) if folded(name) == folded(column)
        ]
        names = [str(name) for name in header if not is_blank(name)]
        if not matches:
            raise MissingColumn(
                f"{place} has no column {column!r}.{suggestion(column, names)} Its columns are {listed(names)}: "
                "name one of them, with a flag such as --text_column. If those are not names, "
                "make the first row a header: add one, or delete the rows above it.",
                column,
                names,
            )
        if len(matches) > 1:
            raise UsageError(f"{place} has {len(matches)} columns named {column!r}. Rename all but one.")
        places.append(matches[0])
    return places


def count_named(row: Sequence[object], columns: Sequence[str]) -> int:
    """How many of the wanted columns a row would name, if it were the header."""
    return len({*map(folded, columns)} & {*map(folded, row)})


def count_filled(row: Sequence[object]) -> int:
    return sum(not is_blank(cell) for cell in row)
