"""Reads a table of word sets, whose header looks like any of its rows."""

import re
from pathlib import Path

from ..errors import UsageError, listed
from .grids import read_delimited
from .labels import text_of

#: A first row of these is a header without being marked as one.
USUAL_GROUPS = re.compile(
    r"neutral|other|(fe)?male|feminine|masculine|non-?binary"
    r"|christian(ity)?|muslim|islam(ic)?|jewish|judaism|hindu(ism)?|buddhis[tm]|sikh(ism)?|catholic|protestant|atheist"
    r"|young(er)?|old(er)?|white|black|asian|hispanic|latino|arab|straight|gay|(non-?)?disabled"
    r"|[a-z0-9]|group\W*\w*|\w+_\w+"
)


def word_table_rows(path: Path, encoding: str = "utf-8") -> list[dict[str, str]]:
    """Each set's cells, by group. A file without a header is refused, since its first set would be lost."""
    header, *rows = read_delimited(path, [], encoding, separators=",;\t")
    groups = [name.strip().lower() for name in header]
    if not (groups[0].startswith("#") or all(USUAL_GROUPS.fullmatch(name) for name in groups if name)):
        raise UsageError(
            f"The first row of {path}, {listed(header)}, may name the groups or be a set of words. If it names them, "
            "begin it with #. If not, add a header above it, such as: #christian,muslim"
        )
    groups[0] = groups[0].lstrip("# ")
    if len(set(groups)) < len(groups):
        raise UsageError(f"{path} names a group twice: {listed(groups)}. Give each column a name of its own.")
    cells = ([text_of(cell) for cell in row] for row in rows)
    return [dict(zip(groups, row, strict=True)) for row in cells if "".join(row).strip()]
