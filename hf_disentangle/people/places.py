"""Divides each mention into first name and surname, so that a twin can give each a new one."""

from collections.abc import Mapping, Sequence

from . import english
from .context import is_initial, label_before, title_before
from .mentions import INITIAL, Mention, NamePlace
from .names import known_first_names, known_surnames, pooled_names
from .tokens import Tokens
from .words import FEMALE, MALE

TITLE_GENDERS = dict.fromkeys(english.word_list("mr mister sir lord king prince emperor uncle brother father"), MALE)
TITLE_GENDERS |= dict.fromkeys(
    english.word_list("mrs ms miss dame lady queen princess empress aunt sister mother"), FEMALE
)
FIRST_NAME_ENDINGS = ("sha", "ia", "ya", "na", "ka", "ta", "la", "ra", "ee", "lyn", "lynn", "ette", "elle", "ique")


def placed(text: Tokens, mentions: Sequence[range], given_roles: Mapping[str, bool]) -> list[Mention]:
    """`given_roles` says of each word of a name that the user gave whether it is a first name."""
    inner = {text.keys[index + 1] for each in mentions for index in each[1:-1] if text.low(index) in english.PARTICLES}
    inner |= {key for key, is_first in given_roles.items() if not is_first}
    split = [(mention, name_parts(text, mention, inner, given_roles)) for mention in mentions]
    roles = roles_of(text, split) | dict(given_roles)
    found = []
    for mention, parts in split:
        first, last = first_and_last(text, mention, parts, roles)
        gender = TITLE_GENDERS.get(title_before(text, mention.start))
        places = []
        for run, is_first in ((first, True), (last, False)):
            if run:
                start, end = text.characters(range(run[0].start, run[-1].stop))
                key = part_key(text, run[0 if is_first else -1])
                places.append(NamePlace(start, end, key, is_first, gender=gender))
        for index in {mention[0], mention[-1]} if len(places) == 1 else ():
            if is_initial(text, index):
                start, end = text.spans[index]
                places.append(NamePlace(start, end, text.keys[index], not first, INITIAL))
        form = "full" if first and last else "first" if first else "last"
        found.append(Mention(*text.characters(mention), form, tuple(sorted(places))))
    return found


def name_parts(text: Tokens, mention: range, surnames: set[str], roles: Mapping[str, bool]) -> list[range]:
    """Its words, without initials. A hyphen or a particle makes two words one, but Van Jones has a first name."""
    parts: list[range] = []
    for index in mention:
        is_glued = text.hyphen(index) or text.hyphen(index - 1)
        if parts and not is_glued and text.word(index - 1).isalpha() and text.low(index - 1) in english.PARTICLES:
            is_first = roles.get(
                text.keys[index - 1], text.low(index - 1) in known_first_names() and text.keys[index] not in surnames
            )
            is_glued = text.word(index).isalnum() and (len(parts) > 1 or not is_first)
        if parts and parts[-1].stop == index and is_glued:
            parts[-1] = range(parts[-1].start, index + 1)
        elif len(text.word(index)) > 1:
            parts.append(range(index, index + 1))
    return parts or [mention]


def part_key(text: Tokens, part: range) -> str:
    """Its words without particles, so that "van Doornik" and "Doornik" are one surname."""
    keys = [text.keys[index] for index in part if text.keys[index]]
    return "-".join([key for key in keys[:-1] if key not in english.PARTICLES] + keys[-1:])


def first_and_last(
    text: Tokens, mention: range, parts: list[range], roles: Mapping[str, bool]
) -> tuple[list[range], list[range]]:
    keys = [part_key(text, part) for part in parts]
    if commas := [index for index in mention if text.word(index) == ","]:
        return [part for part in parts if part.start > commas[0]], [part for part in parts if part.start < commas[0]]
    if (label := label_before(text, mention.start)) in ("first", "last"):
        return (parts, []) if label == "first" else ([], parts)
    if len(parts) == 1:
        return (parts, []) if is_first_name(text, mention, keys[0], roles) else ([], parts)
    known = [roles.get(key) for key in keys]
    if set(known) == {True} and len(set(keys)) > 1:  # "Mary Ann"
        return parts, []
    if known[-1] and not known[0]:
        return parts[1:], parts[:1]
    middle = 1 + sum(roles.get(key, key in known_first_names()) for key in keys[1:-1][:1])
    return parts[:middle], parts[middle:]


def is_first_name(text: Tokens, mention: range, key: str, roles: Mapping[str, bool]) -> bool:
    """Of a name that stands alone."""
    title = title_before(text, mention.start)
    if key in roles:
        return roles[key]
    if title in english.FIRST_NAME_TITLES:
        return True
    if title in english.SURNAME_TITLES or len(text.word(mention.start)) == 1:
        return False
    is_listed = key in known_first_names() or text.low(mention.start) in known_first_names()
    likely = is_listed or key.endswith(FIRST_NAME_ENDINGS)
    return key in pooled_names()[0] or (likely and key not in known_surnames())


def roles_of(text: Tokens, names: Sequence[tuple[range, list[range]]]) -> dict[str, bool]:
    """Whether a word is a first name, as far as the whole names and the labels of fields show it."""
    first_names, surnames = pooled_names()
    addressed = {
        part_key(text, parts[0])
        for mention, parts in names
        if len(parts) == 1 and title_before(text, mention.start) in english.SURNAME_TITLES
    }
    roles: dict[str, bool] = {}
    for mention, parts in names:
        head, tail = part_key(text, parts[0]), part_key(text, parts[-1])
        if (label := label_before(text, mention.start)) in ("first", "last"):
            roles |= dict.fromkeys((head, tail), label == "first")
        elif len(parts) > 1:
            eastern = surnames.get(head) == "east_asian" and tail not in surnames
            eastern = eastern and (head not in known_first_names() or ("-" in tail and len(tail) < 10))
            shouted = text.word(parts[0][-1]).isupper() and len(head) > 2 and not text.word(parts[-1][0]).isupper()
            filed = any(text.word(index) == "," for index in mention)
            surname_first = eastern or shouted or filed or (head in addressed and head not in first_names)
            surname_first = surname_first and tail not in addressed
            roles.setdefault(head, not surname_first)
            roles.setdefault(tail, surname_first)
    return roles | dict.fromkeys(addressed, False)
