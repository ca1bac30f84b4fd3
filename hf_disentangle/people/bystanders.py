"""Tells the people whom a text is about from those whom it only mentions, such as a referee or an author."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from . import english
from .context import label_before, name_words, title_before
from .tokens import Tokens
from .wording import GenderWord

CLAUSE_OPENERS = english.word_list(", ; that when where while because but although after before since as if so -")
CV_LABELS = english.word_list("name full candidate applicant resume résumé cv curriculum vitae of dr mr mrs ms")
NEAR = 25  # characters: "her younger sister, Kim"


def without_bystanders(text: Tokens, mentions: Sequence[range], words: Sequence[GenderWord]) -> list[range]:
    """In "She trained under Robert Hall", he stays who he is. In doubt a person is kept, so that the twin agrees."""
    personal = [word for word in words if word.personal]
    mixed = len({word.gender for word in personal}) > 1
    starts = [word.start for word in words]
    noun_ends = [word.end for word in words if word.flipped.lower() not in english.PRONOUNS]
    headed = bool(mentions) and is_heading(text, mentions[0])

    def matters(number: int, mention: range) -> bool:
        start, end = text.characters(mention)
        introduced = bool(personal) and personal[0].start < start
        if (number == 0 and not introduced) or completes_head(text, mentions, number):
            return True
        if is_subject(text, mention) and not headed:
            return True
        if title_before(text, mention.start) in english.SURNAME_TITLES and number == 0:
            return True
        if bisect_right(noun_ends, start) > bisect_right(noun_ends, start - NEAR):
            return True
        stop = text.spans[text.sentence(mention[-1]).stop - 1][1]
        pronoun_follows = bool(personal) and not introduced and number < 3 and not headed
        return pronoun_follows or bisect_left(starts, end) < (len(starts) if mixed else bisect_left(starts, stop))

    kept = {
        text.low(index)
        for number, mention in enumerate(mentions)
        if matters(number, mention)
        for index in name_words(text, mention)
    }
    for _ in range(2):  # "Ann" brings "Ann Lee", who brings "Lee"
        chosen = [each for each in mentions if not kept.isdisjoint(map(text.low, each))]
        kept |= {text.low(index) for mention in chosen for index in name_words(text, mention)}
    return chosen


def is_heading(text: Tokens, mention: range) -> bool:
    """A CV is about the person at its head. Its other names are mostly employers, such as John Deere."""
    labels = {word for word in text.lowered[: mention.start] if word.isalpha()}
    after = text.word(mention.stop)
    ends = after in ("\n", "|", "*", "-", "–", "—") or (after == "," and text.word(mention.stop + 1).isupper())
    return len(mention) > 1 and ends and labels <= CV_LABELS


def completes_head(text: Tokens, mentions: Sequence[range], number: int) -> bool:
    """A field of a form, or the second half of a name that a comma, a bracket or a line's end parts."""
    first, mention = mentions[0], mentions[number]
    if number < 3 and label_before(text, mention.start):
        return True
    is_half = len(first) == 1 or len(mention) == 1
    return number == 1 and is_half and mention.start == first.stop + 1 and text.word(first.stop) in ",(\n"


def is_subject(text: Tokens, mention: range) -> bool:
    start, following = mention.start, text.low(mention.stop)
    if title_before(text, start):
        start -= 1 + (text.word(start - 1) == ".")
    if following in english.AUXILIARIES or (text.opens_sentence(start) and (text.word(start - 1) != ":" or not start)):
        return True
    acts = following == "'s" or (following.isalpha() and following not in english.FUNCTION_WORDS)
    before = text.low(start - 1)
    return acts and (before in CLAUSE_OPENERS or before.isdigit() or len(mention) == 1)
