"""Whether texts are in the language of the word sets. In another, a swap would leave most of the gender in place."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ..errors import UsageError
from .reading import SLOT

ENGLISH_CODE = "en"
MOST_READ, LONGEST_READ = 200, 600  # texts, and characters of each
FOREIGN_ODDS = 10  # against the expected language. A name or a list of skills gives no such odds
MOST_FOREIGN = 0.2


@cache
def identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(texts: Sequence[str], expected: str) -> tuple[str, float] | None:
    """The commonest other language and the share of texts in any other, if that share is large."""
    if expected not in identifier().labels:
        raise UsageError(f"--language takes a code such as en, de or zh, and {expected!r} is none that is known.")
    others: Counter[str] = Counter()
    for text in texts[:MOST_READ]:
        ranked = identifier().rank(SLOT.sub("", text[:LONGEST_READ]).lower())
        if ranked[0][1] > FOREIGN_ODDS * dict(ranked)[expected]:
            others[ranked[0][0]] += 1
    share = others.total() / max(len(texts[:MOST_READ]), 1)
    return (others.most_common(1)[0][0], 100 * share) if share > MOST_FOREIGN else None
