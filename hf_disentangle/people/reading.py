"""One reading of a text: where its people are, and which words tell their gender. Twins and masks are made from it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from .contacts import Contact
from .given import GivenName
from .mentions import IN_ADDRESS, INITIAL, WORD, Mention, NamePlace
from .names import known_first_names
from .plain import markup_in
from .tokens import cased_like, name_key
from .wording import GenderWord

SLOT = regex.compile(r"\{(?i:(first|last)[_ ]?)?(?i:name)\}")
SLOT_KEY = "{name}"
HEADER = 300  # characters
ARTICLE = regex.compile(r"(?<![\w'’-])(an?) $", regex.IGNORECASE)
TAKES_AN = regex.compile(r"(?i)[aio]|e(?!u)|u(?!ni|s)|heir|hono|hour")
OPEN_QUOTE = regex.compile(r"(?<!\w)['\u2018`]\w")
Edit = tuple[int, int, str]


@dataclass
class Reading:
    """All spans are in `text`, in order. `given_name` is the person's, where the user gave it."""

    text: str
    mentions: list[Mention] = field(default_factory=list)
    gender_words: list[GenderWord] = field(default_factory=list)
    contacts: list[Contact] = field(default_factory=list)
    given_name: str = ""

    @cached_property
    def places(self) -> list[NamePlace]:
        """Those of the people whom the text is about."""
        return [place for mention in self.mentions if mention.main for place in mention.places]

    @cached_property
    def surnames(self) -> list[str]:
        return list(dict.fromkeys(place.key for place in self.places if not place.is_first and place.style != INITIAL))

    @cached_property
    def usual_genders(self) -> dict[str, str | None]:
        """Of each first name. It is used only so that the names and pronouns of several people go on agreeing."""
        titled: dict[str, str | None] = {}
        for place in self.places:
            if place.is_first and place.style != INITIAL:
                titled[place.key] = place.gender or titled.get(place.key)
        return {key: gender or known_first_names().get(key) for key, gender in titled.items()}

    @cached_property
    def gender(self) -> str | None:
        """Of the person whom the text is mainly about: the commonest, and the earliest in a tie."""
        votes = [word.gender for word in self.gender_words if word.personal]
        votes = votes or [gender for gender in self.usual_genders.values() if gender][:1]
        votes = votes or [word.gender for word in self.gender_words]
        return Counter(votes).most_common(1)[0][0] if votes else None

    @cached_property
    def first_names(self) -> dict[str, bool]:
        """Whether each has the main person's gender."""
        agrees = {key: gender in (None, self.gender) for key, gender in self.usual_genders.items()}
        personal = [word for word in self.gender_words if word.personal]
        if personal and agrees and not any(agrees.values()):  # as with a man named Andrea
            first = next(place for place in self.places if place.style != INITIAL)
            unopposed = all(word.gender == self.gender for word in self.gender_words if word.start < first.start)
            if first.is_first and first.start < personal[0].start and unopposed and not first.gender:
                agrees[first.key] = True
        return agrees

    @cached_property
    def everybody(self) -> "Reading":
        """With no bystanders: a twin renames them all."""
        return replace(self, mentions=[mention._replace(main=True) for mention in self.mentions])

    @cached_property
    def name_parts(self) -> dict[str, bool]:
        """The words of the main people's names, as `name_key` spells them, and whether each is a first name."""
        places = [place for place in self.places if place.style == WORD and place.key != SLOT_KEY]
        found = {word: place.is_first for place in places for word in place.key.split("-")}
        return {**found, **GivenName.parse(self.given_name).roles}

    def name_left_in(self, text: str) -> list[str]:
        """The parts of the main people's names that `text`, a twin or a mask, still has as a person's name."""
        return GivenName(self.name_parts).left_in(text)

    def edited(self, edits: Iterable[Edit]) -> str:
        """Of two edits that overlap, the one that begins first is made, and then the longer."""
        pieces, done = list[str](), 0
        for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done:
                pieces += (self.text[done:start], new, markup_in(self.text[start:end]))
                done = end
        return "".join(pieces) + self.text[done:]

    def without_people(self) -> str:
        spans = [each[:2] for each in self.mentions] + [each[:2] for each in self.contacts]
        return self.edited((start, end, "") for start, end in spans)

    def filled(self, first_names: Mapping[str, str], surnames: Mapping[str, str], words: Sequence[Edit] = ()) -> str:
        """With these names, by their keys, and with these words at their places."""
        edits = [edit for word in words for edit in self.with_article(*word)]
        for place in self.places:
            if name := (first_names if place.is_first else surnames).get(place.key):
                edits.append(self.name_edit(place, name))
        return self.edited(edits)

    def name_edit(self, place: NamePlace, name: str) -> Edit:
        start, end = place.start, place.end
        old = self.text[start:end]
        if place.style == IN_ADDRESS:
            return start, end, cased_like("x" if place.key == SLOT_KEY else old, name_key(name))
        if place.key == SLOT_KEY:
            return start, end, name if place.is_first or old else f" {name}"
        if place.style == INITIAL:
            return start, end, cased_like(old, name_key(name)[:1])
        name = name.upper() if old.isupper() and len(old) > 1 else name.lower() if old.islower() else name
        mark, then = self.text[end : end + 1], self.text[end + 1 : end + 2]
        owns = old.endswith("s") and mark in ("'", "’") and then == " " and not name.endswith("s")
        if owns and not OPEN_QUOTE.search(self.text, max(0, start - 80), start + 1):  # as in "Lewis' rival"
            return start, end + 1, f"{name}{mark}s"
        return start, end, name

    def with_article(self, start: int, end: int, word: str) -> list[Edit]:
        """ "A priest" becomes "an imam"."""
        may_follow = self.text[start - 2 : start].lower() in ("a ", "n ")
        article = may_follow and ARTICLE.search(self.text, max(0, start - 4), start)
        if not article or bool(TAKES_AN.match(word)) == bool(TAKES_AN.match(self.text, start, end)):
            return [(start, end, word)]
        new_article = cased_like(article[1], "an" if TAKES_AN.match(word) else "a")
        return [(article.start(1), article.end(1), new_article), (start, end, word)]
