from difflib import SequenceMatcher

RED, GREEN, PLAIN = "\x1b[31m", "\x1b[32m", "\x1b[0m"


def word_diff(before: str, after: str, coloured: bool = False) -> str:
    """As `git diff --word-diff` writes it: `the soup was [-cold-] {+hot+}`."""
    old, new, parts = before.split(), after.split(), []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            parts += old[start:end]
            continue
        for words, form, colour in ((old[start:end], "[-%s-]", RED), (new[new_start:new_end], "{+%s+}", GREEN)):
            if words:
                parts.append(colour + form % " ".join(words) + PLAIN if coloured else form % " ".join(words))
    return " ".join(parts)
