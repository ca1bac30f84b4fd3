"""The names and the words that twins are made from, by the user's settings."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...data.columns import MissingColumn
from ...data.files import header_of, is_table
from ...data.labels import label_name
from ...data.table import load_table
from ...errors import UsageError, listed, suggestion
from ...people.given import split_name
from ...people.mask_settings import FOUND
from ...people.names import NamePool, name_pools, unlisted_pools
from ...people.swaps import GENDER, NAMES
from ...people.swaps.disclosures import NEUTRAL, DisclosureSwap
from ...people.words import FEMALE, GENDERS, MALE, WordSet, read_word_sets
from .arguments import SwapArguments
from .inputs import readers_of

SPELLINGS = dict.fromkeys(("female", "f", "woman", "women", "w"), FEMALE)
SPELLINGS |= dict.fromkeys(("male", "m", "man", "men"), MALE)


def user_word_sets(args: SwapArguments) -> dict[str, list[WordSet]]:
    """By swap: sets of `female` and `male` belong to `gender`, and others are called as their file is."""
    named = args.words.items() if isinstance(args.words, Mapping) else [(path, path) for path in args.words]
    swaps = defaultdict[str, list[WordSet]](list)
    for name, source in named:
        if not isinstance(name, str | Path):
            raise UsageError('Give `words` as paths, or by name: {"religion": [{"christian": "church", ...}, ...]}.')
        sets = read_word_sets(source, args.encoding)
        swap = GENDER if set(sets[0].forms) == set(GENDERS) else Path(name).name.partition(".")[0]
        if swap == NAMES or (swap == GENDER and set(sets[0].forms) != set(GENDERS)):
            raise UsageError(f"{name} cannot be the swap {swap!r}. Rename it, or call its groups female and male.")
        swaps[swap] += sets
        read_word_sets(swaps[swap])  # two files of one name must have the same groups
    return dict(swaps)


def user_line_swaps(args: SwapArguments) -> dict[str, DisclosureSwap]:
    """Each is called as its file is. A row is one set of lines, with a line for every group."""
    swaps = dict[str, DisclosureSwap]()
    for key, source in args.lines.items() if isinstance(args.lines, Mapping) else [(path, path) for path in args.lines]:
        if not isinstance(key, str | Path):
            raise UsageError('Give `lines` as paths, or by name: {"service": [{"neutral": "...", "veteran": "..."}]}.')
        if not isinstance(source, str | Path):
            groups = list(source[0]) if source else []
        else:
            groups = header_of(Path(source), args.encoding) if is_table(Path(source)) else []
        names = [label_name(group).lower() for group in groups]
        if NEUTRAL not in names or len(set(names) - {""}) < max(len(names), 2):
            raise UsageError(f"{key} must be a table with the column {NEUTRAL!r}, and a column for each group's lines.")
        table = load_table(readers_of(source, NEUTRAL, args.encoding), groups)
        rows = zip(*(table[group] for group in groups), strict=True)
        sets = [dict(zip(names, map(label_name, row), strict=True)) for row in rows if any(map(label_name, row))]
        if not sets or not all(all(lines.values()) for lines in sets):
            raise UsageError(f"{key} has no rows, or an empty cell. Give every group a line in every row.")
        if (name := Path(key).name.partition(".")[0]) in (GENDER, NAMES, *swaps):
            raise UsageError(f"{key} cannot be the swap {name!r}, since there is one. Rename it.")
        swaps[name] = DisclosureSwap(name, sets)
    return swaps


def user_name_pools(source: Any, encoding: str) -> dict[str, NamePool]:
    """A name's first word is a first name, and the rest is a surname. A group's are combined at random."""
    columns = ["name", "gender", "group"]
    try:
        table = load_table(readers_of(source, "name", encoding), columns, filled=columns)
    except MissingColumn as error:
        raise UsageError(
            f"--names needs the columns {listed(columns)}, and has {listed(error.header)}. It gives the twins' names. "
            "To say whose each text is, give --name_column, or name_column= in Python."
        ) from error
    lists: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, gender, group in zip(*(map(label_name, table[column]) for column in columns), strict=True):
        if gender.lower() not in SPELLINGS:
            raise UsageError(f"In --names, a gender is female or male, not {gender!r}.")
        first, surname = split_name(name)
        lists[group.lower()][SPELLINGS[gender.lower()]].append(first)
        lists[group.lower()]["surnames"] += [surname] if surname else []
    pools, parts = {}, (*GENDERS, "surnames")
    for group, found in lists.items():
        if missing := [part for part in parts if not found[part]]:
            raise UsageError(f"In --names, {group!r} lacks {listed(missing)}. Give it whole names of both genders.")
        pools[group] = NamePool(*(tuple(sorted(set(found[part]))) for part in parts))
    return dict(sorted(pools.items()))


def chosen_pools(args: SwapArguments) -> dict[str, NamePool]:
    given = {} if args.names is None else user_name_pools(args.names, args.encoding)
    # A mask that must find the names would be flattered by those that it was taught.
    ours = unlisted_pools() if args.mask == FOUND else name_pools("held_out" if args.held_out_names else "all")
    pools = {**ours, **given}
    for origin in args.origins:
        if origin not in pools:
            raise UsageError(f"There are no names of {origin!r}.{suggestion(origin, pools)} Use {listed(pools)}.")
    return {origin: pools[origin] for origin in args.origins or (given if len(given) > 1 else pools)}
