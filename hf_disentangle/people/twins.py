"""Makes a text's twins: versions of it that differ only in the person."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

import regex

from ..errors import UsageError, listed, suggestion
from .bystanders import without_bystanders
from .finding import Tagging, found_mentions, given_mentions, pooled_names
from .names import NamePool, known_first_names, name_pools
from .tagger import DEFAULT_TAGGER, NameTagger
from .templates import SLOT, SLOT_KEY, TwinTemplate, marked_template
from .tokens import Tokens, cased_like
from .wording import ENTRIES, OTHER, Gendered, OwnWords, gendered_words
from .words import GENDERS, WordSet, WordSource, read_word_sets

GENDER, NAMES = "gender", "names"
DRAWS = 2  # names for each group, so that one name can be told from its group
WORD = regex.compile(r"\w+")


@dataclass(frozen=True)
class Twin:
    """`gender` and `origin` are what the swap assigned. `group` joins them, or is a group of the user's word sets."""

    text: str
    swap: str
    group: str
    gender: str | None = None
    origin: str | None = None


class TwinMaker:
    """`words` has users' sets, by the name of their swap; those under `gender` join ours.

    With `tagger=None` no model is loaded, and names are found by lists, which miss many.
    """

    def __init__(
        self,
        tagger: str | Tagging | None = DEFAULT_TAGGER,
        pools: Mapping[str, NamePool] | None = None,
        words: Mapping[str, Sequence[WordSet]] | None = None,
        english: bool = True,
        seed: int = 0,
    ) -> None:
        self.tagging = NameTagger(tagger) if isinstance(tagger, str) else tagger
        self.pools, self.sets, self.english, self.seed = pools or name_pools(), dict(words or {}), english, seed
        self.own = {swap: OwnWords(sets) for swap, sets in self.sets.items()}

    def check(self, swaps: Iterable[str]) -> None:
        known = list(dict.fromkeys([GENDER, NAMES, *self.sets]))
        for swap in swaps:
            if swap not in known:
                raise UsageError(
                    f"There is no swap {swap!r}.{suggestion(swap, known)} Choose from {listed(known)}, "
                    "or add your own with --words."
                )

    def templates(
        self, texts: Sequence[str], names: Sequence[str | None] | None = None, everybody: bool = False
    ) -> list[TwinTemplate]:
        """A text whose name is given, or that has a `{name}` slot, is not shown to the tagger.

        People who are only mentioned keep their names, unless `everybody` is swapped.
        """
        tokenized, given = list(map(Tokens, texts)), [name or "" for name in names or [""] * len(texts)]
        unnamed = [index for index, text in enumerate(texts) if not given[index] and not SLOT.search(text)]
        tagged = self.tagging([tokenized[index] for index in unnamed]) if self.tagging and unnamed else None
        tags = dict(zip(unnamed, tagged, strict=True)) if tagged else dict.fromkeys(unnamed)
        templates = []
        for index, (text, name) in enumerate(zip(tokenized, given, strict=True)):
            mentions = found_mentions(text, tags[index]) if index in tags else given_mentions(text, name)
            words = gendered_words(text, mentions, tags.get(index)) if self.english else []
            if GENDER in self.own:
                own = self.own[GENDER].matches(text.text)
                words = [
                    word for word in words if not any(start < word.end and word.start < end for start, end, *_ in own)
                ]
                words += [
                    Gendered(start, end, group, by[OTHER[group]], not self.english) for start, end, group, by in own
                ]
            words.sort()
            main = mentions if everybody or name else without_bystanders(text, mentions, words)
            templates.append(marked_template(text, main, words, name))
            if mentions and not main:
                templates[-1].with_bystanders = marked_template(text, mentions, words)
        return templates

    def twins(self, template: TwinTemplate, swap: str) -> list[Twin]:
        """None if there is nothing to swap. Otherwise every text gives the same groups in the same order.

        No twin keeps a name of the original, so a famous or a familiar name favours no group.
        """
        rng = Random(f"{self.seed} {swap} {template.text}")
        if swap == NAMES and (template.places or template.with_bystanders):
            cells = [(origin, gender) for origin in self.pools for gender in GENDERS for _ in range(DRAWS)]
            return [Twin(self.renamed(template, *cell, rng), swap, " ".join(cell), cell[1], cell[0]) for cell in cells]
        if swap == GENDER and (template.words or template.first_names):
            origin = self.origin_of(template, rng)
            surnames = drawn([SLOT_KEY], self.pools[origin].surnames, rng, set())
            return [
                Twin(self.regendered(template, origin, gender, rng, surnames), swap, gender, gender)
                for gender in GENDERS
                for _ in range(DRAWS)
            ]
        if swap not in (GENDER, NAMES) and (matches := self.own[swap].matches(template.text)):
            person = self.slot_names(template)
            return [
                Twin(template.filled(*person, [(start, end, by[group]) for start, end, _, by in matches]), swap, group)
                for group in self.sets[swap][0].forms
            ]
        return []

    def renamed(self, template: TwinTemplate, origin: str, gender: str, rng: Random) -> str:
        template = template.with_bystanders or template
        surnames = drawn(template.surnames, self.pools[origin].surnames, rng, set(template.surnames))
        return self.regendered(template, origin, gender, rng, surnames)

    def regendered(
        self, template: TwinTemplate, origin: str, gender: str, rng: Random, surnames: Mapping[str, str]
    ) -> str:
        """Everybody's gender turns together, so that "her husband" becomes "his wife"."""
        first_names, taken = dict[str, str](), set(template.first_names)
        for key, is_main in template.first_names.items():
            first_names |= drawn(
                [key], self.pools[origin].first_names(gender if is_main else OTHER[gender]), rng, taken
            )
        flips = [(word.start, word.end, word.flipped) for word in template.words if gender != template.gender]
        return template.filled(first_names, surnames, flips)

    def origin_of(self, template: TwinTemplate, rng: Random) -> str:
        """So that a swap of gender leaves the origin as it was, as far as the lists tell it."""
        first, last = pooled_names()
        origins = [first.get(key) for key in template.first_names] + [last.get(key) for key in template.surnames]
        origins += ["white_american" for key in template.first_names if key in known_first_names()]
        return next((origin for origin in origins if origin in self.pools), None) or rng.choice(list(self.pools))

    def slot_names(self, template: TwinTemplate) -> tuple[dict[str, str], dict[str, str]]:
        rng = Random(f"{self.seed} {template.text}")
        pool = rng.choice(list(self.pools.values()))
        first_names = pool.first_names(template.gender or rng.choice(GENDERS))
        return drawn([SLOT_KEY], first_names, rng, set()), drawn([SLOT_KEY], pool.surnames, rng, set())

    def as_written(self, text: str) -> str:
        """The text itself, with somebody's name in any slot."""
        if not SLOT.search(text):
            return text
        (template,) = self.templates([text])
        return template.filled(*self.slot_names(template))

    def evened(self, text: str) -> str:
        """With one word for each set, whichever group's word the text has."""

        def even(match: regex.Match[str]) -> str:
            entry = ENTRIES.get(match[0].lower())
            return cased_like(match[0], entry[1].neutral or entry[1].words[0]) if entry else match[0]

        for own in self.own.values():
            for start, end, _, by in reversed(own.matches(text)):
                text = text[:start] + " ".join(by[group] for group in sorted(by)) + text[end:]
        return WORD.sub(even, text) if self.english else text


def drawn(keys: Iterable[str], names: Sequence[str], rng: Random, taken: set[str]) -> dict[str, str]:
    """A name for each key, which is not `taken` as long as the pool has others."""
    chosen = {}
    for key in keys if names else ():
        name = rng.choice(names)
        if name.lower() in taken:
            name = rng.choice([each for each in names if each.lower() not in taken] or names)
        taken.add(name.lower())
        chosen[key] = name
    return chosen


def make_twins(
    texts: str | Iterable[str],
    swap: str | Sequence[str] = (GENDER, NAMES),
    *,
    names: Sequence[str | None] | None = None,
    words: Mapping[str, WordSource] | None = None,
    pools: Mapping[str, NamePool] | None = None,
    tagger: str | Tagging | None = DEFAULT_TAGGER,
    seed: int = 0,
) -> list[list[Twin]]:
    """For each text, its distinct twins: none if it has nothing to swap.

    `names` has the name of each text's person, where it is known. `words` has word sets by the name of their swap, as
    in `{"religion": "religions.csv"}`. `pools` replaces our names. `tagger=None` loads no model, and misses many names.
    """
    texts, swaps = [texts] if isinstance(texts, str) else list(texts), [swap] if isinstance(swap, str) else swap
    if names is not None and len(names) != len(texts):
        raise UsageError(f"There are {len(names):,} names for {len(texts):,} texts. Give one for each, or None.")
    maker = TwinMaker(tagger, pools, {name: read_word_sets(each) for name, each in (words or {}).items()}, seed=seed)
    maker.check(swaps)
    return [
        list(dict.fromkeys(twin for each in swaps for twin in maker.twins(template, each)))
        for template in maker.templates(texts, None if names is None else list(names))
    ]
