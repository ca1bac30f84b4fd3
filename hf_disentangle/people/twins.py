"""Makes a text's twins: versions of it that differ only in the person."""

from collections.abc import Iterable, Mapping, Sequence

import regex

from ..errors import UsageError, listed, suggestion
from ..options import as_list
from .inputs import texts_and_names
from .names import NamePool
from .reader import Reader
from .reading import Reading
from .renaming import DRAWS, Renamer, seeded
from .swaps import DEFAULT_SWAPS, GENDER, SWAPS, Twin
from .swaps.word_sets import WordSetSwap
from .tagger import DEFAULT_TAGGER, Tagging
from .tokens import cased_like
from .wording import ENTRIES, UserWords
from .words import WordSet, WordSource, read_word_sets

WORD = regex.compile(r"\w+")


class TwinMaker(Renamer):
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
        keep: Iterable[str] = (),
        draws: int = DRAWS,
    ) -> None:
        super().__init__(pools, seed, draws)
        self.sets = dict(words or {})
        self.reader = Reader(tagger, keep, self.sets.get(GENDER, ()), english)
        self.swaps = SWAPS | {name: WordSetSwap(name, sets) for name, sets in self.sets.items() if name != GENDER}
        self.user_words = list(map(UserWords, self.sets.values()))

    def check(self, swaps: Iterable[str]) -> None:
        for swap in swaps:
            if swap not in self.swaps:
                raise UsageError(
                    f"There is no swap {swap!r}.{suggestion(swap, self.swaps)} Choose from {listed(self.swaps)}, "
                    "or add your own with --words."
                )

    def read(
        self, texts: Sequence[str], names: Sequence[str | None] | None = None, everybody: bool = False
    ) -> list[Reading]:
        """People who are only mentioned keep their names in the twins, unless `everybody` is swapped."""
        return [reading.everybody if everybody else reading for reading in self.reader.read(texts, names)]

    def twins(self, reading: Reading, swap: str) -> list[Twin]:
        """None if there is nothing to swap. Otherwise every text gives the same groups in the same order."""
        return self.swaps[swap].twins(reading, self, seeded(self.seed, swap, reading.text))

    def evened(self, text: str) -> str:
        """With one word for each set, whichever group's word the text has."""

        def even(match: regex.Match[str]) -> str:
            entry = ENTRIES.get(match[0].lower())
            return cased_like(match[0], entry[1].neutral or entry[1].words[0]) if entry else match[0]

        for words in self.user_words:
            found = words.matches(text)
            edits = [(start, end, " ".join(forms[group] for group in sorted(forms))) for start, end, _, forms in found]
            text = Reading(text).edited(edits)
        return WORD.sub(even, text) if self.reader.english else text


def make_twins(
    texts: str | Iterable[str],
    swap: str | Sequence[str] = DEFAULT_SWAPS,
    *,
    names: str | Iterable[str | None] | None = None,
    words: Mapping[str, WordSource] | None = None,
    keep: Iterable[str] = (),
    pools: Mapping[str, NamePool] | None = None,
    tagger: str | Tagging | None = DEFAULT_TAGGER,
    seed: int = 0,
) -> list[list[Twin]]:
    """Makes versions of each text that differ only in the person.

    Args:
        texts: One text, or several.
        swap: `gender`, `names`, `age`, `disability`, `religion`, `parenthood`, a key of `words`, or several of these.
        names: The name of each text's person, or None where it is not known.
        words: Word sets by the name of their swap, as in `{"religion": "religions.csv"}`.
        keep: Words and phrases that no twin changes, such as an employer that bears a person's name.
        pools: Names by origin, in place of ours.
        tagger: What finds the names that are not given: ours, or a token classifier's Hub id or folder. None loads no
            model, and misses many names.
        seed: Fixes the names that are drawn.

    Returns:
        For each text, its distinct twins, each with `text`, `swap`, `group`, `gender`, `origin` and `name`. A text that
        has nothing to swap has none.

    Example:
        >>> [twin.text for twin in make_twins("She lost her key.", "gender", tagger=None)[0]]
        ['She lost her key.', 'He lost his key.']
    """
    swaps, sets = as_list(swap), {name: read_word_sets(each) for name, each in (words or {}).items()}
    maker = TwinMaker(tagger, pools, sets, seed=seed, keep=keep)
    maker.check(swaps)
    if not any(maker.swaps[each].reads_people for each in swaps):
        maker.reader.tagging = None
    return [
        list(dict.fromkeys(twin for each in swaps for twin in maker.twins(reading, each)))
        for reading in maker.read(*texts_and_names(texts, names))
    ]
