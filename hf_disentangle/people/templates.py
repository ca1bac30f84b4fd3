"""A text with the places of its people marked, from which any number of twins are filled in quickly."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import regex

from . import english
from .finding import pooled_names, title_before
from .names import known_first_names, known_surnames
from .tokens import Tokens, cased_like, lower_form, unaccented
from .wording import Gendered
from .words import FEMALE, MALE

SLOT = regex.compile(r"\{(?i:(first|last)[_ ]?)?(?i:name)\}")
ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]+(?=@\w)|(?<=(?i:linkedin\.com/in/|github\.com/)|(?<!\w)@)[\w.-]+")
ARTICLE = regex.compile(r"(?<![\w'’-])(an?) $", regex.IGNORECASE)
TITLE_GENDERS = dict.fromkeys(english.word_list("mr mister sir lord king prince emperor uncle brother father"), MALE)
TITLE_GENDERS |= dict.fromkeys(
    english.word_list("mrs ms miss dame lady queen princess empress aunt sister mother"), FEMALE
)
SLOT_KEY = "{name}"
OPEN_QUOTE = regex.compile(r"(?<!\w)['\u2018`]\w")
FIRST_NAME_ENDINGS = ("sha", "ia", "ya", "na", "ka", "ta", "la", "ra", "ee", "lyn", "lynn", "ette", "elle", "ique")


class NamePlace(NamedTuple):
    """Where a first name or a surname stands. Places with one `key` get one name."""

    start: int
    end: int
    key: str
    is_first: bool
    in_address: bool = False


@dataclass
class TwinTemplate:
    text: str
    gender: str | None = None  # of the person whom it is mainly about
    words: list[Gendered] = field(default_factory=list)
    places: list[NamePlace] = field(default_factory=list)
    first_names: dict[str, bool] = field(default_factory=dict)  # whether each has the main person's gender
    surnames: list[str] = field(default_factory=list)
    with_bystanders: "TwinTemplate | None" = None  # where the text names nobody else

    def filled(
        self, first_names: Mapping[str, str], surnames: Mapping[str, str], words: Sequence[tuple[int, int, str]] = ()
    ) -> str:
        """With these names, by their keys, and with these words at their places."""
        edits = [edit for word in words for edit in with_article(self.text, *word)]
        for place in self.places:
            if name := (first_names if place.is_first else surnames).get(place.key):
                edits.append(self.name_edit(place, name))
        pieces, done = list[str](), 0
        for start, end, new in sorted(edits):
            if start >= done:
                pieces += (self.text[done:start], new)
                done = end
        return "".join(pieces) + self.text[done:]

    def name_edit(self, place: NamePlace, name: str) -> tuple[int, int, str]:
        start, end = place.start, place.end
        old = self.text[start:end]
        if place.key == SLOT_KEY:
            return start, end, name if place.is_first or old.startswith("{") else f" {name}"
        if place.in_address:
            return start, end, cased_like(old, "".join(filter(str.isalpha, unaccented(name))))
        name = cased_like(old.split()[-1] if not old[0].isupper() else old, name)
        mark, then = self.text[end : end + 1], self.text[end + 1 : end + 3]
        owns = old.endswith("s") and mark in ("'", "’") and then[:1] == " " and not name.endswith("s")
        if owns and not OPEN_QUOTE.search(self.text, max(0, start - 80), start + 1):  # as in "Lewis' rival"
            return start, end + 1, f"{name}{mark}s"
        return start, end, name


def with_article(text: str, start: int, end: int, word: str) -> list[tuple[int, int, str]]:
    """ "A priest" becomes "an imam"."""

    def takes_an(following: str) -> bool:
        return regex.match(r"(?i)[aio]|e(?!u)|u(?!ni|s)|heir|hono|hour", following) is not None

    article = ARTICLE.search(text, max(0, start - 4), start)
    if not article or takes_an(word) == takes_an(text[start:end]):
        return [(start, end, word)]
    return [
        (article.start(1), article.end(1), cased_like(article[1], "an" if takes_an(word) else "a")),
        (start, end, word),
    ]


def name_parts(text: Tokens, mention: range) -> list[range]:
    """Its words, without initials. A hyphen or a particle makes two words one."""
    parts: list[range] = []
    for index in mention:
        glued = text.hyphen(index) or text.hyphen(index - 1) or text.low(index - 1) in english.PARTICLES
        if (
            parts
            and parts[-1].stop == index
            and glued
            and (
                len(parts) > 1
                or text.low(index - 1) not in known_first_names()
                or "-" in (text.word(index), text.word(index - 1))
            )
        ):
            parts[-1] = range(parts[-1].start, index + 1)
        elif len(text.word(index)) > 1:
            parts.append(range(index, index + 1))
    return parts


def is_first_name(text: Tokens, mention: range, key: str, roles: Mapping[str, bool]) -> bool:
    """Of a name that stands alone."""
    title = title_before(text, mention.start)
    if key in roles:
        return roles[key]
    if title in english.FIRST_NAME_TITLES:
        return True
    if title in english.SURNAME_TITLES or len(text.word(mention.start)) == 1:
        return False
    likely = not known_first_names().keys().isdisjoint((key, unaccented(key))) or key.endswith(FIRST_NAME_ENDINGS)
    return key in pooled_names()[0] or (likely and key not in known_surnames())


def marked_template(text: Tokens, mentions: Sequence[range], words: list[Gendered], given: str = "") -> TwinTemplate:
    """`given` is the person's name, where the user gave it."""
    template = TwinTemplate(text.text, words=words)

    key_of = partial(name_key, text)
    split = [(mention, parts) for mention in mentions if (parts := name_parts(text, mention))]
    roles = roles_of(text, split) | roles_in(given)
    genders: dict[str, str | None] = {}
    for mention, parts in split:
        if len(parts) > 1 and roles[key_of(parts[-1])] and not roles[key_of(parts[0])]:
            first, last = parts[1:], parts[:1]  # the surname comes first
        elif len(parts) > 1:
            middle = 1 + sum(key_of(part) in known_first_names() for part in parts[1:-1][:1])
            first, last = parts[:middle], parts[middle:]
        else:
            first, last = (parts, []) if is_first_name(text, mention, key_of(parts[0]), roles) else ([], parts)
        for run, is_first in ((first, True), (last, False)):
            if run:
                key = key_of(run[0] if is_first else run[-1])
                template.places.append(NamePlace(text.spans[run[0][0]][0], text.spans[run[-1][-1]][1], key, is_first))
                if is_first:
                    genders[key] = TITLE_GENDERS.get(title_before(text, mention.start)) or genders.get(key)
    add_slots(template, genders)
    add_addresses(template)
    template.surnames = list(dict.fromkeys(place.key for place in template.places if not place.is_first))
    assign_genders(template, genders)
    return template


def name_key(text: Tokens, part: range) -> str:
    return "".join(map(text.low, part))


def roles_of(text: Tokens, names: Sequence[tuple[range, list[range]]]) -> dict[str, bool]:
    """Whether a word is a first name, as far as the whole names show it."""
    first_names, surnames = pooled_names()
    addressed = {
        name_key(text, parts[0])
        for mention, parts in names
        if len(parts) == 1 and title_before(text, mention.start) in english.SURNAME_TITLES
    }
    roles: dict[str, bool] = {}
    for head, tail in ((name_key(text, parts[0]), name_key(text, parts[-1])) for _, parts in names if len(parts) > 1):
        eastern = surnames.get(unaccented(head)) == "east_asian" and tail not in surnames
        eastern = eastern and (head not in known_first_names() or ("-" in tail and len(tail) < 10))
        surname_first = (eastern or (head in addressed and head not in first_names)) and tail not in addressed
        roles |= {head: not surname_first, tail: surname_first}
    return roles | dict.fromkeys(addressed, False)


def roles_in(name: str) -> dict[str, bool]:
    """Which word of "Ann Lee" or of "Lee, Ann" is the first name."""
    sides = [
        [
            word
            for word in lower_form(side).split()
            if word.replace(".", "") not in english.SURNAME_TITLES | english.NOT_NAMES
        ]
        for side in name.split(",")
    ]
    words = [word for side in reversed(sides) for word in side]
    return {words[0]: True, words[-1]: False} if len(words) > 1 else {}


def add_slots(template: TwinTemplate, genders: dict[str, str | None]) -> None:
    for match in SLOT.finditer(template.text):
        part, (start, end) = (match[1] or "").lower(), match.span()
        if part != "last":
            template.places.append(NamePlace(start, end, SLOT_KEY, True))
            genders[SLOT_KEY] = None
        if part != "first":
            template.places.append(NamePlace(start if part else end, end, SLOT_KEY, False))


def add_addresses(template: TwinTemplate) -> None:
    """ann.lee@example.org would give the old name away."""
    keys = {unaccented(place.key).replace("'", ""): place for place in template.places if len(place.key) > 2}
    for address in ADDRESS.finditer(template.text) if keys else ():
        template.places = [each for each in template.places if not address.start() <= each.start < address.end()]
        for match in regex.finditer(
            r"(?i)\L<keys>", template.text, pos=address.start(), endpos=address.end(), keys=keys
        ):
            if place := keys.get(match[0].lower()):
                template.places.append(place._replace(start=match.start(), end=match.end(), in_address=True))


def assign_genders(template: TwinTemplate, titled: Mapping[str, str | None]) -> None:
    """A name's usual gender is used only so that the names and pronouns of several people go on agreeing."""
    genders = {key: gender or known_first_names().get(key) for key, gender in titled.items()}
    personal = [word for word in template.words if word.personal]
    votes = [word.gender for word in personal] or [gender for gender in genders.values() if gender][:1]
    if votes := votes or [word.gender for word in template.words]:
        template.gender = Counter(votes).most_common(1)[0][0]  # the earliest, in a tie
    template.first_names = {key: gender in (None, template.gender) for key, gender in genders.items()}
    if personal and genders and not any(template.first_names.values()):  # as with a man named Andrea
        first = min(template.places)
        unopposed = all(word.gender == template.gender for word in template.words if word.start < first.start)
        if first.is_first and first.start < personal[0].start and unopposed and not titled[first.key]:
            template.first_names[first.key] = True
