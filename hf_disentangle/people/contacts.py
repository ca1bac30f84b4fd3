"""Finds e-mail addresses, personal links, handles and phone numbers, and whatever else may hold a name."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from .names import ordinary_words
from .spans import Spans

PROFILES = (
    r"linkedin\.com/(?:in|pub)/|(?:github|gitlab|twitter|x|facebook|instagram|kaggle|dribbble|medium|tiktok|vimeo|"
    r"pinterest|soundcloud|hackerrank|calendly)\.com/@?|(?:bitbucket|orcid)\.org/|behance\.net/|huggingface\.co/|"
    r"(?:t|wa|about)\.me/|linktr\.ee/|stackoverflow\.com/users/(?=\d)|(?:reddit|leetcode)\.com/u(?:ser)?/|"
    r"youtube\.com/(?:@|c/|user/)|(?:researchgate\.net|xing\.com)/profile/|indeed\.com/r/|citations\?user="
)
PROFILE = regex.compile(rf"(?i)(?:(?<![\w-])(?:{PROFILES})|/~)\K(?:\d+/)?[\w.{{}}'-]*[\w}}]")
HOST = regex.compile(r"(?i)(?:https?://)?+\K[^/?#]+")
PERSONAL_HOST = regex.compile(r"(?i)(?<!www)\.(?:git(?:hub|lab)\.io|(?:wordpress|blogspot|wixsite|substack)\.com)$")
SITE_LABEL = regex.compile(r"(?i)\b(?:website|web|site|portfolio|blog|homepage)\W{1,4}$")
DOMAINS = "com|org|net|edu|gov|io|dev|me|co|ai|app|info|tech|xyz|design|uk|de|fr|ca|COM"
LINK_END = r"[^\s<>\"()\[\]|,;\\]*[\w/}]"
ADDRESS = regex.compile(
    r"(?P<email>(?<!\w)(?:\w|\{\w+\})(?:[\w.+'’-]|\{\w+\}){0,80}+(?:@| ?[\[(]at[\])] ?)"
    r"[\w-]++(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]++)+)"
    rf"|(?P<link>(?<![\w@-])(?:(?i:https?://|www\.){LINK_END}|(?:[\w-]{{1,63}}+\.){{1,4}}"
    rf"(?:(?:{DOMAINS})\b|[a-z]{{2}}(?=/\w))(?:[/?]{LINK_END})?))"
    r"|(?P<file>(?<![\w.-])[^\W_]++[._-][\w.+-]{0,120}"
    r"\.(?i:pdf|docx?|txt|rtf|odt|xlsx?|pptx?|csv|md|html?|jpe?g|png|zip)\b"
    r"|(?:\b[A-Z]:\\|(?<!\S)/(?:home|Users)/)[^\s\"]+)"
    r"|(?<![\w@/])(?:@|/?u/)(?P<handle>[^\W\d](?:[\w.-]{0,40}\w)?)(?![\w(])"
    r"|(?i:\b(?:skype|telegram|twitter|instagram|github|linkedin|wechat|discord|username)(?: id)?: ?)"
    r"(?P<labelled>(?:live:)?[\p{Ll}\d][\w.-]{1,40}+)(?![/:@])"
)
MAY_HAVE_ADDRESS = regex.compile(r"[@/\\]|\w\.\w\w|: ?[\p{Ll}\d]|at[\])]")
ANNOTATIONS = frozenset({"Override", "Autowired", "Test", "Transactional", "Component", "param", "media", "property"})

NUMBER = regex.compile(
    r"(?<![\w$€£#+]|\d[.,/-])(?:(?P<american>(?:\+?1[ .-]?)?(?:\(\d{3}\) ?-?|\d{3}[ .-])\d{3}[ .-]\d{4})(?![.-]?\d)"
    r"|(?:\(?\+ ?\d{1,3}\)?[ .-]{0,3})?(?:\(\d{1,5}\)[ .-]?)?"
    r"\d{1,12}+(?:(?: ?[–-] ?|[ .])\d{2,10}+){0,5}(?![\w%]|[,/]\d))"
)
PHONE_LABEL = regex.compile(
    r"(?i)\b(?:(?:tele)?phone|tel|ph|mob(?:ile)?|cell|fax|whatsapp|call|contact)\b[^\d\n]{0,14}$"
)
YEAR = regex.compile(r"(?<!\d)(?:19[5-9]|20[0-3])\d(?!\d)")
DATE = regex.compile(r"\d\d?([.-])\d\d?\1\d{2,4}\b|\d{4}-\d\d-\d\d\b|\d{1,3}(?:\.\d{1,3}){3}$")
FIELD_START, FIELD_END = regex.compile(r"(?:^|[\n|•·\t]) *$"), regex.compile(r" *(?:$|[\r\n|•·\t])")


class Contact(NamedTuple):
    """`kind` is `email`, `link` (the host of a personal site), `handle` (also in a profile's link) or `phone`."""

    start: int
    end: int
    kind: str


class Address(NamedTuple):
    """A run of characters in which a name has no spaces. `host` is that of a link, which is personal if it has one."""

    start: int
    end: int
    host: tuple[int, int] | None = None


def find_contacts(text: str) -> tuple[list[Contact], list[Address]]:
    contacts, addresses = list[Contact](), list[Address]()
    for match in ADDRESS.finditer(text) if MAY_HAVE_ADDRESS.search(text) else ():
        kind = match.lastgroup or ""
        (start, end), written, host = match.span(kind), match[kind], None
        if kind == "labelled":
            end = start + len(written.rstrip(".-"))
        if written in ANNOTATIONS or (kind == "labelled" and text[start:end] in ordinary_words()):
            continue
        if kind == "link" and (profile := PROFILE.search(text, start, end)):
            contacts.append(Contact(profile.start(), profile.end(), "handle"))
        elif kind == "link" and (site := HOST.match(text, start, end)):
            host = site.span()
            if PERSONAL_HOST.search(site[0]) or SITE_LABEL.search(text, max(0, start - 16), start):
                contacts.append(Contact(site.start(), site.end(), "link"))
        elif kind not in ("link", "file"):
            contacts.append(Contact(start, end, "email" if kind == "email" else "handle"))
        addresses.append(Address(start, end, host))
    taken = Spans(address[:2] for address in addresses)
    contacts += [phone for phone in phone_numbers(text) if not taken.overlap(phone.start, phone.end)]
    return sorted(contacts), addresses


def phone_numbers(text: str) -> Iterator[Contact]:
    """A number is a phone's by its form, its label or its place. Years, dates and amounts are not."""
    for match in NUMBER.finditer(text):
        number, (start, end) = match[0], match.span()
        digits = sum(map(str.isdigit, number))
        if not 7 <= digits <= 15 or DATE.match(number) or number.endswith((" 000", ".000")):
            continue
        before = text[max(0, start - 24) : start]
        by_form = match["american"] or "+" in number or (number[0] in "0(" and digits >= 9)
        by_place = digits >= 10 and FIELD_START.search(before) and FIELD_END.match(text, end)
        is_period = len(YEAR.findall(number)) > 1 and not match["american"] and "+" not in number
        if (by_form or by_place or PHONE_LABEL.search(before)) and not is_period:
            yield Contact(start, end, "phone")
