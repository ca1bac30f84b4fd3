from collections.abc import Sequence


def printable(text: str) -> str:
    """Users' text may hold escape codes, which a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]


def joined(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))
