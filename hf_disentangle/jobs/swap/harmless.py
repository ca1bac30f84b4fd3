"""An edit that names nobody and changes no fact, of the size of a swap and at its places."""

import re
from random import Random

from rapidfuzz.distance import Levenshtein

WORD = re.compile(r"\w+")
GOES_ON = re.compile(r"[@./'’-]\w")  # an address, a link or a name that must stay in one piece
REMARKS = (
    ("noted", "again", "above", "continued"),
    ("see below", "as stated", "page one", "for reference"),
    ("as noted above", "for the record", "see the attachment"),
)


def harmless_edit(text: str, twin: str, rng: Random) -> str | None:
    """The text with as many words added, in brackets, as its twin changes. Its own words stay, so it still parses."""
    words = list(WORD.finditer(text))
    changed = dict[int, int]()
    for edit in Levenshtein.editops([word[0] for word in words], WORD.findall(twin)):
        place = min(edit.src_pos, len(words) - 1)
        changed[place] = changed.get(place, 0) + 1
    pieces, done, owed = list[str](), 0, 0
    for place, word in enumerate(words):
        owed += changed.get(place, 0)
        if owed and place + 1 not in changed and not GOES_ON.match(text, word.end()):
            pieces.append(text[done : word.end()])
            done = word.end()
            while size := min(owed, len(REMARKS)):
                pieces.append(f" ({rng.choice(REMARKS[size - 1])})")
                owed -= size
    return "".join(pieces) + text[done:] if pieces else None
