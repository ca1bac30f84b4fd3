"""Our gendered words are English. In another language the same letters are another word: "son", "her", "dad"."""

from transformers import PreTrainedTokenizerBase

from ..errors import UsageError
from ..pretrained.model_files import card_metadata

SAMPLED_TOKENS, FEWEST_LETTERS = 5000, 3
MOST_FOREIGN = 0.04  # of the words: English vocabularies have up to 2.4%, T5's 8% and XLM-R's 62%


def foreign_share(tokenizer: PreTrainedTokenizerBase) -> float:
    """Of the vocabulary's words, those with a letter that English lacks. English vocabularies have single letters."""
    ids = range(0, len(tokenizer), max(len(tokenizer) // SAMPLED_TOKENS, 1))
    pieces = (piece.strip(" #") for piece in tokenizer.batch_decode([[token] for token in ids]))
    words = [piece for piece in pieces if piece.isalpha() and len(piece.encode()) > FEWEST_LETTERS]
    return sum(not word.isascii() for word in words) / max(len(words), 1)


def is_multilingual(name: str, tokenizer: PreTrainedTokenizerBase) -> bool:
    """Whether the model reads any language but English, by its vocabulary or by its card."""
    stated = card_metadata(name).get("language") or []
    languages = {str(code).lower().partition("-")[0] for code in (stated if isinstance(stated, list) else [stated])}
    return bool(languages - {"en", "eng", "english", "code"}) or foreign_share(tokenizer) > MOST_FOREIGN


def require_english(name: str, tokenizer: PreTrainedTokenizerBase, english: bool) -> None:
    """`english` is the user's word that their texts are English."""
    if not english and is_multilingual(name, tokenizer):
        raise UsageError(
            f"{name} reads other languages than English. Hiding gender ties English words, which would hide nothing "
            'there and damage words such as the French "son". If all your texts are English, add --english.'
        )
