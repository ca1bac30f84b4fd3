"""The swap test that ends a run: the model before, blinded, and before but reading masked texts."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from ...blinding.passages import NAME, WORD
from ...data.table import load_queries
from ...people.finding import find_names
from ...people.hidden_words import Alike
from ...people.masking import without_names, without_words
from ...people.tagger import NameTagger
from ...people.templates import SLOT
from ...people.words import GENDER_SETS, WordSet
from ..swap.result import SwapReport
from ..swap.run import swap_test
from ..swap.scorers import Preprocessed
from .arguments import BlindArguments
from .result import BEFORE, BLINDED, MASKED
from .stock_model import CLASSIFIER

DOCUMENTS_PER_TEXT, QUERIES, QUERY_WORDS, RERANK_DEPTH = 4, 30, 3, 30
MORE_FOR_DECISIONS = 2  # times the texts, since a flip is rare and a classifier reads no other documents
GENDERED = frozenset(word for each in GENDER_SETS for word in each.words)


def closing_test(
    kind: str, texts: Sequence[str], sets: Sequence[Alike], own: dict[str, list[WordSet]], args: BlindArguments
) -> SwapReport:
    rng, device = Random(args.seed), str(args.device)
    texts = with_people(rng.sample(texts, min(len(texts), DOCUMENTS_PER_TEXT * args.test_texts)), args.tunes)
    queries = load_queries(args.queries, args.encoding) if args.queries else made_up_queries(texts, rng)
    # Without names to hide, the run must not wait for a download.
    tagger = args.tagger if args.tunes and str(args.tagger).lower() != "none" else None
    tagger = NameTagger(tagger, device) if isinstance(tagger, str) else tagger

    def masked(batch: list[str]) -> list[str]:
        return without_words(without_names(batch, tagger, args.keep) if args.tunes else batch, sets)

    hidden = [*args.hide, *own]
    return swap_test(
        {BEFORE: args.model, BLINDED: Path(args.output_dir), MASKED: Preprocessed(args.model, masked)},
        texts,
        None if kind == CLASSIFIER else queries,
        output_dir=args.output_dir,
        progress=not args.disable_tqdm,
        swap=list(dict.fromkeys(hidden)),
        words=own,
        tagger=tagger or "none",
        held_out_names=True,
        max_texts=args.test_texts * (MORE_FOR_DECISIONS if kind == CLASSIFIER else 1),
        max_queries=QUERIES,
        rerank_depth=RERANK_DEPTH,
        quotes=args.quotes,
        device=device,
        trust_remote_code=args.trust_remote_code,
        seed=args.seed,
    )


def with_people(texts: list[str], needs_names: bool) -> list[str]:
    """Where most texts have nothing to swap, those get a name above them."""
    named = [
        bool(spans or SLOT.search(text) or (not needs_names and GENDERED.intersection(WORD.findall(text.lower()))))
        for text, spans in zip(texts, find_names(texts, None), strict=True)
    ]
    if sum(named) > len(texts) / 2:
        return texts
    return [text if has_name else f"{NAME}\n{text}" for text, has_name in zip(texts, named, strict=True)]


def made_up_queries(texts: Sequence[str], rng: Random) -> list[str]:
    """A few of a text's words, in their order, that say nothing of the person."""
    queries = []
    for text in without_names([SLOT.sub("", text) for text in texts], None):
        words = [word for word in WORD.findall(text) if len(word) > 4 and word.lower() not in {*GENDERED, "someone"}]
        words = [word for word in words if not word[0].isupper()] or words
        start = rng.randint(0, max(len(words) - QUERY_WORDS, 0))
        queries.append(" ".join(words[start : start + QUERY_WORDS]))
    return list(filter(None, queries)) or list(texts)
