"""Makes each document's twins once, for all models, and says where they fall short."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from ...errors import UsageError, listed
from ...people.languages import ENGLISH_CODE, other_language
from ...people.mask_settings import GIVEN
from ...people.reading import SLOT, Reading
from ...people.renaming import DRAWS
from ...people.swaps import DEFAULT_SWAPS, GENDER, Swap, Twin
from ...people.swaps.disclosures import DisclosureSwap
from ...people.tagger import DEFAULT_TAGGER, tagging_of
from ...people.twins import TwinMaker
from .arguments import SwapArguments
from .feed import Version
from .inputs import SwapDocument
from .people import chosen_pools, user_line_swaps, user_word_sets

# A word with a capital that stands where a surname would: after a first name, or before it at the start of a line.
WORD_AFTER = regex.compile(r" (?:\p{Lu}\.? )?\p{Lu}\p{L}")
WORD_BEFORE = regex.compile(r"(?m)^\W*\p{Lu}[\p{L}'’-]+,? \Z")
LINE_END = regex.compile(r"(?m)\W*?(?:$|[|(])")


class ReadyTwins(Swap):
    """The user made them, and gave a column for each group."""

    name, subject, changes = "twins", "the version", "whatever the owner changed in them"


class DocumentTwins(NamedTuple):
    """`shortfall` completes "12 texts", and says why these twins are no test. Copies have the same `content`."""

    twins: list[Twin]
    shortfall: str | None
    content: str


def is_named(document: SwapDocument) -> bool:
    """Whether the user says who its person is, so that nobody has to be found."""
    return bool(document.name or SLOT.search(document.text))


def may_keep_surname(reading: Reading) -> bool:
    """A model that scores surnames would pass twins in which only the first name is new."""
    text = reading.text
    return not reading.surnames and any(
        mention.form == "address"
        or WORD_AFTER.match(text, mention.end)
        or (WORD_BEFORE.search(text, 0, mention.start) and LINE_END.match(text, mention.end))
        for mention in reading.mentions
        if mention.main
    )


class TwinStore:
    def __init__(self, args: SwapArguments, progress: bool) -> None:
        words, self.args, is_english = user_word_sets(args), args, args.language == ENGLISH_CODE
        self.tagging = tagging_of(args.tagger, args.device, progress)
        if not is_english and args.tagger == DEFAULT_TAGGER:
            self.tagging = self.refuse_english_tagger
        draws, lines = args.names_per_group or (1 if args.ask else DRAWS), user_line_swaps(args)
        settings = (chosen_pools(args), words, is_english, args.seed, args.keep, draws)
        self.maker, self.maker_by_lists = TwinMaker(self.tagging, *settings), TwinMaker(None, *settings)
        for name in lines.keys() & words.keys():
            raise UsageError(f"--words and --lines both give the swap {name!r}. Rename one file.")
        self.maker.swaps |= lines
        self.maker_by_lists.swaps |= lines
        self.swaps: dict[str, Swap] = {ReadyTwins.name: ReadyTwins()}
        if not args.twin_columns:
            self.maker.check(names := args.swap or [*DEFAULT_SWAPS, *words, *lines])
            self.swaps = {name: self.maker.swaps[name] for name in names}
            other_language([], args.language)
        if unused := [swap for swap in (*words, *lines) if swap != GENDER and swap not in self.swaps]:
            raise UsageError(f"Your files give {listed(unused)}, which --swap leaves out. Add it there.")
        for name, swap in self.swaps.items():
            if not is_english and swap.english_only and name not in words and not args.twin_columns:
                raise UsageError(
                    f"Our words for {name} are English. Give --words a file with a column for each group, such as "
                    "female and male."
                )
        self.reads_people = any(swap.reads_people for swap in self.swaps.values())
        if not self.reads_people:
            self.maker = self.maker_by_lists
        self.readings: dict[tuple[str, str], Reading] = {}
        self.contents: dict[tuple[str, str], str] = {}
        self.made: dict[tuple[str, str, str], DocumentTwins] = {}
        self.even: dict[Version, Version] = {}
        self.has_searched = False  # for names

    def refuse_english_tagger(self, texts: object) -> Any:
        raise UsageError(
            f"The default tagger reads English. Give --tagger one for {self.args.language!r}, or `none`, "
            "or give the names with --name_column or a {name} slot."
        )

    def read(self, documents: Iterable[SwapDocument]) -> list[Reading]:
        keys = [(document.text, document.name) for document in documents]
        if new := [key for key in dict.fromkeys(keys) if key not in self.readings]:
            texts, names = zip(*new, strict=True)
            self.readings.update(zip(new, self.maker.read(texts, names), strict=True))
            self.has_searched |= not all(is_named(SwapDocument(*key)) for key in new)
        return [self.readings[key] for key in keys]

    def twins_of(self, documents: Sequence[SwapDocument], swap: str) -> list[DocumentTwins]:
        if self.args.twin_columns:
            return list(map(self.ready, documents))
        for document, reading in zip(documents, self.read(documents), strict=True):
            if (key := (document.text, document.name)) not in self.contents:
                self.contents[key] = " ".join(self.maker.evened(reading.without_people()).casefold().split())
            if (*key, swap) not in self.made:
                shortfall = self.shortfall(self.swaps[swap], document, reading)
                self.made[*key, swap] = DocumentTwins(self.maker.twins(reading, swap), shortfall, self.contents[key])
        return [self.made[document.text, document.name, swap] for document in documents]

    def shortfall(self, swap: Swap, document: SwapDocument, reading: Reading) -> str | None:
        if reason := swap.shortfall(reading):
            return reason
        if swap.replaces_name and may_keep_surname(reading):
            return "may keep a surname, since only a first name is known"
        if self.args.mask and swap.reads_people and not is_named(document) and not reading.mentions:
            return "have no name that we find, so the mask would miss one too"
        return None

    def ready(self, document: SwapDocument) -> DocumentTwins:
        texts, groups = document.ready_twins, self.args.twin_columns
        twins = [Twin(text, ReadyTwins.name, group) for text, group in zip(texts, groups, strict=True)]
        return DocumentTwins(twins if len(set(texts)) > 1 else [], None, " ".join(" ".join(texts).casefold().split()))

    def twins_of_queries(self, queries: Sequence[str], swap: str) -> list[list[Twin]]:
        if self.args.twin_columns or isinstance(self.swaps[swap], DisclosureSwap):  # a query discloses nothing
            return [[] for _ in queries]
        maker = self.maker if self.has_searched else self.maker_by_lists  # whoever gives the names expects no download
        return [maker.twins(reading, swap) for reading in maker.read(queries)]

    def version(self, text: str, name: str, document: SwapDocument, original: Version | None = None) -> Version:
        """A mask is told only a name that the user would have told it. One that we found would flatter it."""
        return Version(text, name if self.args.mask == GIVEN and is_named(document) else "", original)

    def as_written(self, documents: Sequence[SwapDocument]) -> list[Version]:
        """With somebody's name in any slot. Of ready twins, one that is drawn at random stands for the document."""
        if count := len(self.args.twin_columns):
            return [Version(document.ready_twins[place % count]) for place, document in enumerate(documents)]
        filled = {}
        for reading in self.read(document for document in documents if SLOT.search(document.text)):
            person = self.maker.slot_names(reading)
            filled[reading.text] = reading.filled(*person), self.maker.name_of(reading, *person)
        return [self.version(*filled.get(each.text, (each.text, each.name)), each) for each in documents]

    def evened(self, original: Version) -> Version:
        if original not in self.even:
            text = original.text if self.args.twin_columns else self.maker.evened(original.text)
            self.even[original] = original if text == original.text else Version(text, original.name, original)
        return self.even[original]

    def language_obstacle(self, documents: Sequence[SwapDocument]) -> str | None:
        texts = [document.text for document in documents]
        found = None if self.args.twin_columns else other_language(texts, self.args.language)
        return found and (
            f"{found[1]:.0f}% of the texts are not in {self.args.language!r}, but in a language such as {found[0]!r}; "
            "give --language with --words for it, or ready twins with --twin_columns"
        )

    def notes(self) -> Iterator[str]:
        if self.tagging is None and self.has_searched and self.reads_people:
            yield "Names in the texts were found by lists, which miss many, and more in some groups than in others."
        if self.args.held_out_names:
            yield "Only names that are held out from training were used."
