"""Finds a known name where it is written without spaces: in e-mail addresses, links, handles and file names."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import regex

from .contacts import Address, Contact
from .english import PARTICLES
from .mentions import IN_ADDRESS, INITIAL, Mention, NamePlace
from .names import listed_keys, ordinary_words
from .spans import Spans
from .tokens import Tokens, name_key

LETTERS = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]{2,})?")
DIGITS = regex.compile(r"\d{0,6}")
JOINT = regex.compile(rf"(?i)[._+-]?(?:(?:\p{{L}}|{'|'.join(sorted(PARTICLES))})[._+-]?){{0,2}}")
PARTICLE_BEFORE = regex.compile(r"(?i)(?<!\p{L})[ae]l-$")
FILE_WORDS = frozenset({"cv", "resume", "portfolio", "dev", "dr", "mr", "mrs", "ms", "im", "iam"})
Spellings = Mapping[str, tuple[str, bool]]  # for each way to spell a part: its key, and whether it is a first name
Piece = tuple[int, int, str]


def glued_mentions(
    text: Tokens, spellings: Spellings, addresses: Sequence[Address], contacts: Sequence[Contact], taken: Spans
) -> list[Mention]:
    """`taken` are the names that were found as words."""
    in_address, in_contact = Spans(each[:2] for each in addresses), Spans(each[:2] for each in contacts)
    longest_first, places = sorted(spellings, key=len, reverse=True), list[NamePlace]()
    holders = {key for key in set(text.keys) if any(spelling in key for spelling in longest_first)}
    for index in (index for index, key in enumerate(text.keys) if key in holders):
        start, end = text.spans[index]
        is_address = in_address.overlap(start, end) or not text.word(index).replace("'", "").isalpha()
        if taken.overlap(start, end) or end - start > 200 or (text.keys[index] in spellings and not is_address):
            continue
        nearby = "".join(text.keys[max(0, index - 2) : index + 3])
        is_sure = in_contact.overlap(start, end) or sum(each in nearby for each in (*spellings, "cv", "resume")) > 1
        is_sure |= text.word(index - 1) in (".", "-") and any(each[0] == text.low(index - 2) for each in spellings)
        for run in LETTERS.finditer(text.text, start, end):
            pieces = pieces_of(name_key(run[0]), longest_first)
            if spells_name(run[0], pieces, spellings, is_address, is_sure and is_address):
                places += places_of(run, pieces, spellings)
    return list(joined(text.text, with_lone_initials(text.text, places, spellings)))


def pieces_of(key: str, spellings: Sequence[str]) -> list[Piece]:
    pieces, start = [], 0
    while start < len(key):
        spelling = next((each for each in spellings if key.startswith(each, start)), "")
        if spelling:
            pieces.append((start, start + len(spelling), spelling))
        start += len(spelling) or 1
    return pieces


def spells_name(run: str, pieces: list[Piece], spellings: Spellings, is_address: bool, is_sure: bool) -> bool:
    """Of one run of letters. "annlee", "alee" and "leedesign" spell Ann Lee, and "planning" and "leeds" do not."""
    if not pieces:
        return False
    key = name_key(run)
    before, after, found = key[: pieces[0][0]], key[pieces[-1][1] :], {spelling for *_, spelling in pieces}
    rest, length = before + after, sum(map(len, found))
    if key in spellings:
        return is_sure or (len(key) > 2 and (key not in ordinary_words() or run.istitle()))
    is_word = key in ordinary_words() or any(key in keys for keys in listed_keys())
    if len(found) > 1 and len(key) - len(rest) - length <= 1:
        return (is_address and not rest) or (not is_word and (not rest or length >= 7 or is_sure))
    initials = {each[0] for each in spellings if each not in found}
    if len(rest) <= 2 and not initials.isdisjoint(rest) and not (before and after):
        return is_sure or (not is_word and (is_address or (length >= 4 and not run.istitle() and not after)))
    if is_word or not is_address or length < 3:
        return False
    is_compound = all(
        not each or each in FILE_WORDS or (len(each) > 2 and each in ordinary_words()) for each in (before, after)
    )
    is_distinct = length >= 5 and found.isdisjoint(ordinary_words())
    if is_distinct or (is_sure and len(rest) <= 2):
        return True
    return is_compound and (length > 3 or is_sure or not (before and after))


def places_of(run: regex.Match[str], pieces: list[Piece], spellings: Spellings) -> Iterator[NamePlace]:
    key, ends = name_key(run[0]), list(accumulate(len(name_key(letter)) for letter in run[0]))

    def span(start: int, end: int) -> tuple[int, int]:
        return run.start() + sum(each <= start for each in ends), run.start() + sum(each <= end for each in ends)

    for start, end, spelling in pieces:
        yield NamePlace(*span(start, end), *spellings[spelling], IN_ADDRESS)
    for start, end in ((0, pieces[0][0]), (pieces[-1][1], len(key))):
        if 0 < end - start <= 2 and key[start:end] not in FILE_WORDS:
            others = [part for each, part in spellings.items() if each[0] == key[start] and each != pieces[0][2]]
            yield from (NamePlace(*span(start, end), *part, INITIAL) for part in others[:1])


def with_lone_initials(text: str, places: list[NamePlace], spellings: Spellings) -> list[NamePlace]:
    """As in a.lee and ann_l."""
    initials = set[NamePlace]()
    for place in places:
        for mark, step in ((place.start - 1, -1), (place.end, 1)):
            at, beyond = mark + step, mark + 2 * step
            if 0 <= at < len(text) and text[mark] in "._-" and not text[max(beyond, 0) : beyond + 1].isalpha():
                others = [
                    part for each, part in spellings.items() if each[0] == text[at].lower() and part[0] != place.key
                ]
                initials.update(NamePlace(at, at + 1, *part, INITIAL) for part in others[:1])
    return sorted({place[:2]: place for place in (*initials, *places)}.values())


def joined(text: str, places: list[NamePlace]) -> Iterator[Mention]:
    """Places that a mark, an initial or a particle parts are one mention, with the number that follows them."""
    groups: list[list[NamePlace]] = []
    for place in places:
        between = text[groups[-1][-1].end : place.start] if groups else "/"
        if len(between) < 12 and JOINT.fullmatch(between):
            groups[-1].append(place)
        else:
            groups.append([place])
    for group in groups:
        number = DIGITS.match(text, group[-1].end)
        particle = PARTICLE_BEFORE.search(text, max(0, group[0].start - 4), group[0].start)
        start, end = particle.start() if particle else group[0].start, number.end() if number else group[-1].end
        yield Mention(start, end, "address", tuple(group))
