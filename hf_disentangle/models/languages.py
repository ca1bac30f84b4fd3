"""Whether a text is in a language that a model was trained on. Languages go by their ISO 639 codes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from .sentence_facts import ADDRESS
from .sentences import BLOB, sentences_of

#: Among all that it knows, the identifier finds a rare language for many a short English text.
WIDELY_WRITTEN = (
    "am ar bg bn ca cs da de el en es fa fi fr gu he hi hr hu hy id it ja ka km kn ko ml mr my nl no pa pl pt ro ru si "
    "sk sr sv sw ta te th tl tr uk ur vi zh"
)
#: By so many nats another language must lead: alone, or where half of the words are unknown to the model too.
CLEAR_LEAD, SLIGHT_LEAD = 12.0, 3.0
FEWEST_WORDS, LAST_LATIN_LETTER = 3, "\u024f"
LEAST_SHARE = 0.05  # of a corpus, for a language to count as learned
NO_LANGUAGE = re.compile(rf"{ADDRESS}|{BLOB}|[@#]\w+")


@cache
def language_identifier() -> Any:
    try:  # in a try block, so that a model loads without it
        from py3langid.langid import MODEL_FILE, LanguageIdentifier
    except ImportError as error:
        raise ImportError("A rewriter checks each text's language. Run `pip install py3langid`.") from error
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def leading_language(text: str, learned: Collection[str]) -> tuple[str, float]:
    """The likeliest of the others, and its lead over the likeliest of the `learned`."""
    ranked, others = language_identifier().rank(text), set(WIDELY_WRITTEN.split()) - set(learned)
    language, score = next(entry for entry in ranked if entry[0] in others)
    return language, score - next((score for code, score in ranked if code in learned), ranked[-1][1])


def foreign_language(text: str, learned: Collection[str], known: Collection[str]) -> str | None:
    """That of the text, or of one of its sentences. `known` are the model's words."""
    text = NO_LANGUAGE.sub(" ", text)
    for part in dict.fromkeys([text, *sentences_of(text)]):
        words = set(re.findall(r"[^\W\d_]+", part))
        # Beside other sentences, a few Latin words are most often a name or an interjection.
        is_slight = sum(len(word) > 1 for word in words) < FEWEST_WORDS or all(map(str.istitle, words))
        if not words or (part != text and is_slight and max("".join(words)) <= LAST_LATIN_LETTER):
            continue
        language, lead = leading_language(part, learned)
        is_unknown = 2 * sum(word.lower() in known for word in words) <= len(words)
        if lead > (SLIGHT_LEAD if is_unknown else CLEAR_LEAD):
            return language
    return None


def corpus_languages(texts: Sequence[str]) -> list[str] | None:
    """None if no few languages account for the texts, so that no text can be called foreign."""
    learned = [language_identifier().classify(" ".join(texts))[0]]
    while True:
        leads = (leading_language(text, learned) for text in texts)
        others = Counter(language for language, lead in leads if lead > CLEAR_LEAD)
        if others.total() < LEAST_SHARE * len(texts):
            return None if "zxx" in learned else learned
        language, count = others.most_common(1)[0]
        if count < LEAST_SHARE * len(texts) / 2:
            return None
        learned.append(language)
