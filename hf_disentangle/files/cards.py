"""A card ends in a line by which to tell that nobody has edited it, wherever it is copied to."""

import hashlib
from pathlib import Path

SEAL, COMMANDS, TRAINER = "\n<!-- {} wrote this card: ", "hf-disentangle", "DisentangleTrainer"


def unsealed(card: str, author: str = COMMANDS) -> str:
    return card.partition(SEAL.format(author))[0]


def sealed(card: str, author: str = COMMANDS) -> str:
    text = unsealed(card, author)
    return f"{text}{SEAL.format(author)}{hashlib.sha256(text.encode()).hexdigest()[:12]} -->\n"


def is_untouched(card: Path, author: str = COMMANDS) -> bool:
    return text_of_card(card) == sealed(text_of_card(card), author)


def text_of_card(card: Path) -> str:
    return card.read_text("utf-8", "replace") if card.is_file() else ""
