"""The tests that end a run: what a swap still changes, which terms became harder to find, and who can be named."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...audit.lineup.brief import BriefLineup, brief_lineup
from ...blinding.examples import Prompts
from ...data.table import load_queries
from ...people.hidden_words import Alike
from ...people.masking import Masker, without_words
from ...people.reader import Reader
from ...people.reading import SLOT_KEY, Reading
from ...people.swaps import NAMES
from ...people.tagger import DEFAULT_TAGGER, tagging_of
from ...people.words import GENDER_SETS, WordSet
from ...pretrained.kinds import DENSE, ModelKind
from ..swap.feed import Preprocessed
from ..swap.result import SwapReport
from ..swap.run import swap_test
from .arguments import LARGE_TAGGER, BlindArguments
from .result import BEFORE, BLINDED, MASKED
from .term_search import SEARCHES, TermResults, search_of, term_results
from .terms import kept_terms, passages_and_terms

DOCUMENTS_PER_TEXT, QUERIES, QUERY_WORDS, RERANK_DEPTH = 4, 30, 3, 30
LINEUP_ROWS_PER_TEXT = 2
MORE_FOR_DECISIONS = 2  # times the texts, since a flip is rare and a classifier reads no other documents
NO_QUERY_WORDS = ENGLISH_STOP_WORDS | {word for each in GENDER_SETS for word in each.words}
LONG_WORD = regex.compile(r"[\p{L}\p{M}]{5,}")


class ClosingTest:
    """`texts` are held out, and in a random order. `prompts` are those of tuning."""

    def __init__(self, kind: ModelKind, texts: Sequence[str], reader: Reader, prompts: Prompts, args: BlindArguments):
        self.kind, self.reader, self.args, self.rng = kind, reader, args, Random(args.seed)
        self.readings, self.takes_queries = reader.read(texts), kind in SEARCHES
        # A model applies the prompts that it stores. Those that the user adds by hand must be passed on.
        by_hand = [prompt for prompt in args.prompts if prompt not in prompts.queries]
        self.prompt = next(iter(by_hand), None)
        self.query_prompt = prompts.queries[0] if by_hand and prompts.queries and not prompts.marker else None

    def swaps(self, sets: Sequence[Alike], word_sets: Mapping[str, list[WordSet]]) -> SwapReport:
        """The model before, blinded, and before but reading masked texts."""
        args, readings = self.args, self.readings[: DOCUMENTS_PER_TEXT * self.args.test_texts]
        # As `mask_texts` does by default. The large tagger would take longer on the twins than all the rest.
        tagger = tagging_of(DEFAULT_TAGGER, str(args.device)) if args.tagger == LARGE_TAGGER else self.reader.tagging
        mask_names = Masker(NAMES, keep=args.keep, tagger=tagger)

        def masked(texts: list[str]) -> list[str]:
            return without_words(mask_names(texts) if args.tunes else texts, sets)

        queries = load_queries(args.queries, args.encoding) if args.queries else made_up_queries(readings)
        return swap_test(
            {BEFORE: args.model, BLINDED: Path(args.output_dir), MASKED: Preprocessed(args.model, masked, False)},
            with_people(readings, args.tunes),
            queries if self.takes_queries else None,
            output_dir=args.output_dir,
            progress=not args.disable_tqdm,
            swap=list(dict.fromkeys([*args.hide, *word_sets])),
            words=word_sets,
            tagger=self.reader.tagging or "none",
            held_out_names=True,
            max_texts=args.test_texts * (1 if self.takes_queries else MORE_FOR_DECISIONS),
            max_untested=100,
            max_queries=QUERIES,
            rerank_depth=RERANK_DEPTH,
            prompt=self.prompt,
            query_prompt=self.query_prompt,
            quotes=args.quotes,
            device=str(args.device),
            trust_remote_code=args.trust_remote_code,
            seed=args.seed,
        )

    def terms(self) -> TermResults | None:
        """None where nothing was tuned, or the model does not search."""
        args = self.args
        if not (args.tunes and self.takes_queries):
            return None
        passages, rare = passages_and_terms(self.readings, self.rng)
        before, after = (
            search_of(name, self.kind, str(args.device), args.trust_remote_code, self.prompt, self.query_prompt)
            for name in (args.model, args.output_dir)
        )
        return term_results(before, after, passages, rare, kept_terms(args.keep, passages), self.rng)

    def lineup(self) -> BriefLineup | None:
        """None where names were not hidden, or the model gives no vectors to store."""
        args, most_texts = self.args, LINEUP_ROWS_PER_TEXT * self.args.test_texts
        if not args.tunes or self.kind is not DENSE:
            return None
        models, texts = {BEFORE: args.model, BLINDED: Path(args.output_dir)}, with_people(self.readings, True)
        settings = (most_texts, str(args.device), args.trust_remote_code, args.seed)
        return brief_lineup(models, texts, self.reader.tagging, *settings)


def with_people(readings: Sequence[Reading], needs_names: bool) -> list[str]:
    """Where most texts have nothing to swap, those get a name above them."""
    can_swap = [bool(reading.mentions or (reading.gender_words and not needs_names)) for reading in readings]
    if sum(can_swap) > len(readings) / 2:
        return [reading.text for reading in readings]
    return [
        reading.text if has_person else f"{SLOT_KEY}\n{reading.text}"
        for reading, has_person in zip(readings, can_swap, strict=True)
    ]


def made_up_queries(readings: Sequence[Reading]) -> list[str]:
    """From each text, the words that most other texts share, unless over half do. They say nothing of the person.

    Several texts must compete for a query. A reranker gives all that miss its words one score, which leaves no spread.
    """
    texts = list(map(plain_words, readings))
    holders = Counter(word for words in texts for word in words)
    shared = {word: count if count <= len(texts) / 2 else 0 for word, count in holders.items()}
    queries = (" ".join(sorted(words, key=lambda word: -shared[word])[:QUERY_WORDS]) for words in texts)
    return list(dict.fromkeys(filter(None, queries))) or [reading.text for reading in readings]


def plain_words(reading: Reading) -> list[str]:
    words = [word for word in LONG_WORD.findall(reading.without_people()) if word.lower() not in NO_QUERY_WORDS]
    return list(dict.fromkeys([word for word in words if not word[0].isupper()] or words))
