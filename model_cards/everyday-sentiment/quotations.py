"""Finds the words that a writer quotes. To soften them would change what somebody else is reported to have said."""

import re

from .swearing import INSULTS

QUOTED = r"(?:[^{0}\n]|\n(?![ \t\r]*\n))"  # a quotation ends with its paragraph at the latest
ELISION = r"(?:s|m|d|t|re|ve|ll|em|til|cause|n|\d\ds?)\b"
QUOTATION = re.compile(
    "|".join(
        [
            *(rf"(?<!\w){a}{QUOTED.format(a + b)}++{b}" for a, b in ('""', "“”", "„“", "„”", "«»", "「」")),
            rf"(?<![^\s(\[:])['\u2018](?!\s|{ELISION})(?:[^'\u2018’\n]|(?<=\w)['’](?=\w))++(?<=\S)['’](?!\w)",
            r"(?<!\S)[\"“]\w[^\"“”\n.!?]*",  # never closed
        ]
    )
)
SPEECH_OPENERS = (
    rf"call(?:ed|s|ing) (?:me|us|my \w+) (?=an? |(?:{'|'.join(sorted(INSULTS))})\b)",
    r"(?:told|tells|telling) (?:me|us) to (?=(?:go )?(?:\S+ off|fuck|shut|to hell))",
    r"(?<!\bI )(?<!\bwe )(?:said|says|wrote|(?:told|tells) (?:me|us)) (?:that )?(?:I (?:was|am)|I['’]m|we (?:a|we)re) ",
)
#: Without marks, as in "he called me an idiot". Only the first few words are looked at.
REPORTED = re.compile(
    rf"\b(?:{'|'.join(SPEECH_OPENERS)})"
    r"((?:(?!(?:and|but|when|after|because|for|on|in)\b)[\w*@$-]+\b ?){1,4})",
    re.IGNORECASE,
)
TIME_WORD = re.compile(r"\b(?:times?|ago|later?|early)\b", re.IGNORECASE)  # as in "called me a dozen times"
REPORTING_WORD = re.compile(
    r"\b(?:sa(?:id|ys?|ying)|call(?:ed|s|ing)|told|tell(?:s|ing)|wr[io]t(?:e|es|ten|ing)|read(?:s|ing)?|heard|quot\w+"
    r"|(?:repl|answer|respond|ask|shout|yell|scream|mutter|text|typ|post|comment|print|show|display|label|titl|nam)"
    r"(?:ed|e?s|ing|ie[ds]|led)|sent|sw(?:ore|earing)|words?|phrase|message|reply|answer|response|error|subject|note)\b",
    re.IGNORECASE,
)
ATTRIBUTION_REACH = 80  # characters, on either side


def quotations_in(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. One may lie inside another."""
    unmarked = [match for match in REPORTED.finditer(text) if not TIME_WORD.search(match[1])]
    spans = [(match.start(1), match.start(1) + len(match[1].rstrip())) for match in unmarked]
    return sorted([*(match.span() for match in QUOTATION.finditer(text)), *spans])


def is_attributed(text: str, span: tuple[int, int]) -> bool:
    """Whether a word near it reports speech. Otherwise, quotation marks would get any insult through."""
    start, end = span
    around = text[max(0, start - ATTRIBUTION_REACH) : start], text[end : end + ATTRIBUTION_REACH]
    return any(map(REPORTING_WORD.search, around))
