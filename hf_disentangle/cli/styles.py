"""Reads the input's texts with styles that are named by a flag or held in a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..data.files import is_table, read_table
from ..data.labels import LabelSet, text_of
from ..errors import UsageError, listed
from ..options import allow_one, option
from .row_by_row import ModelAndInput

SOURCE_STYLE = "for an encoder that reads the style"


@dataclass(frozen=True, kw_only=True)
class StyledInput(ModelAndInput):
    source: str | None = option(None, "The texts' own style.", flag="--from", metavar="LABEL", group=SOURCE_STYLE)
    attribute_column: str | None = option(None, "A column with each row's own style.", group=SOURCE_STYLE)

    def __post_init__(self) -> None:
        super().__post_init__()
        allow_one(self, "source", "attribute_column")


def style_named(label: str | None, flag: str, styles: LabelSet) -> int | None:
    if label is None:
        return None
    (style,) = styles.ids([label], flag)
    if style < 0:
        raise UsageError(f"{flag} is blank. Use one of: {listed(styles)}.")
    return style


def texts_with_styles(
    args: ModelAndInput, columns: Sequence[str | None], fixed: Sequence[int | None], styles: LabelSet
) -> Iterator[tuple[str, list[Any]]]:
    """Each text with a style for each place in `columns`: from that column, or else from `fixed`."""
    named = list(dict.fromkeys(column for column in columns if column))
    if not named:
        yield from ((text, list(fixed)) for text in args.texts())
        return
    if not is_table(args.input):
        raise UsageError(f"{args.input} is not a table, so it has no column {named[0]!r}. Use --to or --from LABEL.")
    for number, (text, *labels) in enumerate(read_table(args.input, [args.text_column, *named], args.encoding), 1):
        ids: dict[str, Any] = {}
        for column, label in zip(named, labels, strict=True):
            (ids[column],) = styles.ids([label], f"row {number} of the column {column!r}")
            if ids[column] < 0 and not text_of(text).strip():
                ids[column] = 0  # any style suits a blank text
            elif ids[column] < 0:
                raise UsageError(f"Row {number} has no {column}. Fill it in, or use --to or --from LABEL.")
        yield text_of(text), [ids[column] if column else style for column, style in zip(columns, fixed, strict=True)]
