"""A template is a text with one character in the place of each mention of a person."""

import re
from dataclasses import dataclass

# Private-use characters, so that no brace or word of the user's is taken for a slot.
FULL_NAME, FIRST_NAME, LAST_NAME, HANDLE = SLOTS = "\ue000\ue001\ue002\ue003"
SLOT = re.compile(f"([{SLOTS}])")
SLOT_AND_SPACE = re.compile(f"^[{SLOTS}] ?| [{SLOTS}](?!\\w)|[{SLOTS}]")


@dataclass(frozen=True)
class MarkedText:
    """`ignored` has the start and end of each part that the model is to ignore."""

    text: str
    ignored: tuple[tuple[int, int], ...] = ()


def filled(template: str, mentions: list[str]) -> MarkedText:
    """With one of the `mentions` in each slot, in order."""
    text, *rest = SLOT.split(template)
    spans = []
    for mention, after in zip(mentions, rest[1::2], strict=True):
        spans.append((len(text), len(text) + len(mention)))
        text += mention + after
    return MarkedText(text, tuple(spans))


def without_people(template: str) -> str:
    return SLOT_AND_SPACE.sub("", template)
