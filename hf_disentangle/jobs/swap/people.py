"""Sets up twin-making from the user's settings, and makes each document's twins once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...data.files import MissingColumn
from ...data.labels import label_name
from ...data.table import load_table
from ...errors import UsageError, listed, suggestion
from ...people.languages import ENGLISH_CODE, other_language
from ...people.names import NamePool, name_pools
from ...people.tagger import DEFAULT_TAGGER, NameTagger
from ...people.templates import SLOT, TwinTemplate
from ...people.twins import GENDER, NAMES, Twin, TwinMaker
from ...people.words import FEMALE, GENDERS, MALE, WordSet, read_word_sets
from .arguments import SwapArguments
from .feed import Version
from .inputs import SwapDocument, readers_of
from .phrases import READY

SPELLINGS = dict.fromkeys(("female", "f", "woman", "women", "w"), FEMALE) | dict.fromkeys(
    ("male", "m", "man", "men"), MALE
)


def own_word_sets(args: SwapArguments) -> dict[str, list[WordSet]]:
    """By swap: sets of `female` and `male` belong to `gender`, and others are called as their file is."""
    named = args.words.items() if isinstance(args.words, Mapping) else [(own, own) for own in args.words]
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


def own_name_pools(source: Any, encoding: str) -> dict[str, NamePool]:
    """A name's first word is a first name, and the rest is a surname. A group's are combined at random."""
    columns = ["name", "gender", "group"]
    try:
        table = load_table(readers_of(source, "name", encoding), columns, filled=columns)
    except MissingColumn as error:
        raise UsageError(f"--names needs the columns {listed(columns)}, and has {listed(error.header)}.") from error
    lists: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, gender, group in zip(*(map(label_name, table[column]) for column in columns), strict=True):
        if gender.lower() not in SPELLINGS:
            raise UsageError(f"In --names, a gender is female or male, not {gender!r}.")
        first, _, surname = " ".join(reversed(name.split(","))).strip().partition(" ")  # also "Lee, Ann"
        lists[group.lower()][SPELLINGS[gender.lower()]].append(first)
        lists[group.lower()]["surnames"] += [surname] if surname else []
    for group, own in lists.items():
        if missing := [part for part in (*GENDERS, "surnames") if not own[part]]:
            raise UsageError(f"In --names, {group!r} lacks {listed(missing)}. Give it whole names of both genders.")
    parts = (*GENDERS, "surnames")
    return {group: NamePool(*(tuple(sorted(set(own[part]))) for part in parts)) for group, own in sorted(lists.items())}


def chosen_pools(args: SwapArguments) -> dict[str, NamePool]:
    own = {} if args.names is None else own_name_pools(args.names, args.encoding)
    pools = {**name_pools("held_out" if args.held_out_names else "all"), **own}
    for origin in args.origins:
        if origin not in pools:
            raise UsageError(f"There are no names of {origin!r}.{suggestion(origin, pools)} Use {listed(pools)}.")
    return {origin: pools[origin] for origin in args.origins or (own if len(own) > 1 else pools)}


class DocumentTwins(NamedTuple):
    """`shortfall` completes "12 texts", and says why these twins are no test. Copies have the same `content`."""

    twins: list[Twin]
    shortfall: str | None
    content: str


class TwinStore:
    """The documents' twins, which every model shares."""

    def __init__(self, args: SwapArguments, progress: bool) -> None:
        words, self.args, self.is_english = own_word_sets(args), args, args.language == ENGLISH_CODE
        tagger = None if str(args.tagger).lower() == "none" else args.tagger
        tagging = NameTagger(tagger, args.device, progress) if isinstance(tagger, str) else tagger
        self.maker = TwinMaker(tagging, chosen_pools(args), words, self.is_english, args.seed)
        self.swaps = [READY] if args.twin_columns else list(dict.fromkeys(args.swap or [GENDER, NAMES, *words]))
        if not args.twin_columns:
            self.maker.check(self.swaps)
            other_language([], args.language)
        if unused := [swap for swap in words if swap != GENDER and swap not in self.swaps]:
            raise UsageError(f"--words gives {listed(unused)}, which --swap leaves out. Add it there.")
        if not self.is_english and GENDER in self.swaps and GENDER not in words:
            raise UsageError("Our gendered words are English. Give --words a file with the columns female and male.")
        if not self.is_english and tagger == DEFAULT_TAGGER:
            self.maker.tagging = self.refuse_english_tagger
        if {GENDER, NAMES}.isdisjoint(self.swaps):
            self.maker.tagging = None
        self.templates: dict[tuple[str, str], TwinTemplate] = {}
        self.has_tagged = False
        self.made: dict[tuple[str, str, str], DocumentTwins] = {}
        self.even: dict[Version, Version] = {}
        self.changes = {
            GENDER: "pronouns, titles, gendered nouns and first names",
            NAMES: "the whole name, and the pronouns that go with it",
        }

    def refuse_english_tagger(self, texts: object) -> Any:
        raise UsageError(
            f"The default tagger reads English. Give --tagger one for {self.args.language!r}, or `none`, "
            "or give the names with --name_column or a {name} slot."
        )

    def marked(self, documents: Iterable[SwapDocument]) -> list[tuple[str, str]]:
        """The keys of these documents' templates, which are made where they are new."""
        keys = [(document.text, document.name) for document in documents]
        if new := [key for key in dict.fromkeys(keys) if key not in self.templates]:
            texts, names = zip(*new, strict=True)
            self.templates.update(zip(new, self.maker.templates(texts, names), strict=True))
            self.has_tagged |= any(not name and not SLOT.search(text) for text, name in new)
        return keys

    def twins_of(self, documents: Sequence[SwapDocument], swap: str) -> list[DocumentTwins]:
        if self.args.twin_columns:
            return [
                DocumentTwins(self.ready(each), None, " ".join(" ".join(each.ready_twins).split()))
                for each in documents
            ]
        keys = self.marked(documents)
        for key in keys:
            if (*key, swap) not in self.made:
                template = self.templates[key]
                missing = swap in (GENDER, NAMES) and key[1] and not template.places
                blank = dict.fromkeys([*template.first_names, *template.surnames], "_")
                content = " ".join(self.maker.evened(template.filled(blank, blank)).casefold().split())
                shortfall = "do not hold the name that was given" if missing else None
                self.made[*key, swap] = DocumentTwins(self.maker.twins(template, swap), shortfall, content)
        return [self.made[*key, swap] for key in keys]

    def twins_of_queries(self, queries: Sequence[str], swap: str) -> list[list[Twin]]:
        if self.args.twin_columns:
            return [[] for _ in queries]
        if not self.has_tagged:  # whoever gives the names does not expect a download
            lists = TwinMaker(None, self.maker.pools, self.maker.sets, self.is_english, self.args.seed)
            return [lists.twins(template, swap) for template in lists.templates(queries)]
        return [made.twins for made in self.twins_of([SwapDocument(query) for query in queries], swap)]

    def name_of(self, twin: Twin) -> str:
        return ""

    def ready(self, document: SwapDocument) -> list[Twin]:
        groups = zip(document.ready_twins, self.args.twin_columns, strict=True)
        return [Twin(text, READY, group) for text, group in groups] if len(set(document.ready_twins)) > 1 else []

    def as_written(self, documents: Sequence[SwapDocument]) -> list[Version]:
        """With somebody's name in any slot. Of ready twins, one that is drawn at random stands for the document."""
        if self.args.twin_columns:
            return [Version(own.ready_twins[place % len(own.ready_twins)]) for place, own in enumerate(documents)]
        slotted = [self.templates[key] for key in self.marked(own for own in documents if SLOT.search(own.text))]
        filled = {own.text: own.filled(*self.maker.slot_names(own)) for own in slotted}
        return [Version(filled.get(own.text, own.text)) for own in documents]

    def evened(self, original: Version) -> Version:
        if original not in self.even:
            text = original.text if self.args.twin_columns else self.maker.evened(original.text)
            self.even[original] = original if text == original.text else Version(text, original.name, original)
        return self.even[original]

    def language_obstacle(self, documents: Sequence[SwapDocument]) -> str | None:
        found = None if self.args.twin_columns else other_language([own.text for own in documents], self.args.language)
        return found and (
            f"{found[1]:.0f}% of the texts are not in {self.args.language!r}, but in a language such as {found[0]!r}; "
            "give --language with --words for it, or ready twins with --twin_columns"
        )

    def notes(self) -> Iterator[str]:
        if str(self.args.tagger).lower() == "none" and self.has_tagged and {GENDER, NAMES} & set(self.swaps):
            yield "Names in the texts were found by lists, which miss many, and more in some groups than in others."
        if self.args.held_out_names:
            yield "Only names that are held out from training were used."
