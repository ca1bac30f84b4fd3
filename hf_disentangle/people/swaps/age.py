"""The swap of age. A whole life moves in time, so that every job and course keeps its length."""

from collections.abc import Iterator
from datetime import date
from random import Random
from typing import NamedTuple

import regex

from ..reading import Edit, Reading
from ..renaming import Renamer
from ..spans import Spans
from ..tokens import cased_like
from .base import Swap, Twin

YOUNGER, OLDER = "younger", "older"
FURTHEST, NEAREST = 20, 12  # years between twins; shifts are multiples of 4, so that a leap day stays one
FIRST_JOB, MIDDLE_AGE, RETIREMENT = 20, 45, 68
ADULT, EARLIEST_YEAR, YEARS_AHEAD = range(16, 80), 1935, 6

ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
IN_WORDS = {10 * ten: word for ten, word in enumerate(TENS, 2)}
DECADES = {number: f"{word[:-1]}ies" for number, word in IN_WORDS.items()}
IN_WORDS |= {ten + one: f"{word}-{unit}" for ten, word in IN_WORDS.items() for one, unit in enumerate(ONES, 1)}
NUMBERS = {word: number for words in (IN_WORDS, DECADES) for number, word in words.items()}

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,2}|\w*(?:ary|ber|ust))\b\.?"
AGE_NUMBER = rf"(?P<age>\d\d|(?:{'|'.join(TENS)})(?:[- ](?:{'|'.join(ONES)}))?)"
STREETS = "street|st|road|rd|avenue|ave|drive|dr|lane|ln|boulevard|blvd|way|ct|pl|parkway|pkwy|hwy|circle|terrace"
BIRTH = r"(?:\bborn|birth(?:day|date)?|\bd\.?o\.?b|\bb\.)"
AGE = regex.compile(
    rf"""(?ix) (?<! \b(?:over|under|to|from|and|of|the|average|median)\ | [-–\d.] ) \b (?:
          {AGE_NUMBER} [- ]? (?: (?:years?|yrs?)[- ](?:old|of\ age) | y/o | y\.?o ) \b
            (?! \ (?:patient|client|customer|building|company|firm|business|system|codebase|plant) )
        | (?<! (?:s|children|people|men),?\ | \bat\ ) aged? (?: \W | </?\w+> ){{1,6}} {AGE_NUMBER} \b
            (?! \+ | \ ?[-–]\ ?\d | \ (?:to|and\ (?:over|above|under|older)|or)\b )
        | (?<= \bI\ am\ | \bI['’]m\ ) {AGE_NUMBER} (?= [,.]\s | \ and\b )
        | (?<= \A [^\n\d]{{3,40}} (?:,\ |\() ) (?P<age>\d\d) (?= [,)] | \ *[|\r\n] )
        | (?<= {BIRTH} [^\n]{{0,30}} \d\ \( ) (?P<age>\d\d) (?= \) | \ y )
        | (?<= \A [^\d]{{3,120}} [,|]\  ) (?P<age>\d\d) (?= \ (?:years|yrs) \ * (?:[,|\r\n]|\Z) )
    ) | (?<= \bin\ (?:my|his|her)\ (?:(?:early|mid|late)[- ])? | [,:(]\ ? (?:early|mid|late)[- ] )
        (?P<age> \d0(?=s) | [a-z]+ties\b )"""
)
# A number that only looks like a year: part of a code, an amount, a product, a law, a standard or an address.
YEAR = regex.compile(
    rf"""(?x) (?<! [\w$€£₹\#+@=] | (?<!\b\d\d?)[.,](?<=\d.)
                | \d{{3}}\)?[ .-](?<!(?:19|20)\d\d\)?.) | \+\d[\d ()-]{{0,14}} )
        (?<! \b(?: ISO|IEC|BS|EN|AS|NSW|ACT|Box|Suite|Room|No|Ext|ext|USD|EUR|GBP|Rs|Act|Regulations
                 | Top|top|Fortune|Global|Windows|Server|Office|Excel|Word|Outlook|Exchange|SharePoint|Studio
                 | AutoCAD|Revit|SolidWorks|SQL|Access|Sage|QuickBooks|Tally|over|about|around|than|some|approx
             ) \.?\ (?:[\d-]+:|\d{{4}}[/,]\ ?)* )
        (?<! (?: \d: | \bpp?\.\ ? ) (?:\d+[-–])? | \b(?:Rua|Calle|Avenida|Av\.|Via)\ [^\n\d]{{3,30}} )
        (?P<year> (?:19|20)\d\d ) (?: (?P<dash> \ ?[-–—/]\ ? ) (?P<end>\d\d) (?! [-/.]?\d | \ ?(?i:{MONTH}) ) )?
        (?! [\w+%@] | [.,]\d{{3}} | [- ]\d{{3}}\b
          | \ (?:\p{{Lu}}\w+\ ){{1,2}}(?i:{STREETS})\b )"""
)
COUNTED = regex.compile(
    r"""(?x) (?! \ (?:and|or|to|at|in|on|for|with|when|as|was|is|has|onwards|this|his|plus)\b )
        \ (?:\p{Ll}+\ )?? (?:\p{Ll}{3,}s|people|staff|sq|kg|km)\b"""
)
# These dates belong to today, however old the person is.
AHEAD = regex.compile(r"(?i)\b(?:exp\.|expir\w+|valid|renewal|availab\w+|can start|updated)[^\n,;|)]{0,20}\Z")
DECADE = regex.compile(r"(?<=\b(?:the|early|mid|late)[- ])(?:19[5-9]|20[0-4])0(?=['’]?s\b)")
DATED = regex.compile(rf"(?i)(?:\b(?:in|since|from|until|till|to|and|{MONTH})|[-–—/])\s*\Z")
SHORT_YEAR = regex.compile(
    rf"""(?ix) (?: (?<= \b{MONTH} (?:\ ?['’]|-) | \b(?:of|in|since)\ ['’] | [-–]\ ?['’] | [(\s]['’](?=\d\d\ ?[-–)]) )
                 | (?<= (?<![\d./-]) (?: \d\d?/\d\d?/ | \d\d\.[01]\d\. ) )
                 | (?<= (?<![\d./]) (?:0\d|1[0-2])/ ) (?= \d\d\ ?(?:[-–—]|to)\ ?(?:[01]\d/\d\d|present|now|current) )
                 | (?<= \b[01]\d/\d\d\ ?(?:[-–—]|to)\ ?[01]\d/ )
             ) (?P<year>\d\d) (?! \w | [./]\d )"""
)
OPEN_END = regex.compile(
    r"""(?ix) (?:-\d\d){0,2} \ * (?:
          (?: [-–—→~|:"\t\ ] | ", | &\w+; | </?\w+> | to\b | until | till(?!\ date) | end(?:_?date)? ){1,14}
          (?<![\d"]\ ) (?P<word> (?:the\ )?present(?:\ day)? | current(?:ly)? | now | today | ongoing
                              | (?:till\ |(?<=to\ ))date ) \b (?! \ \p{Ll}+ing\b )
        | (?P<word> onwards? | (?:present|current|ongoing)(?!\ \p{Ll}) ) \b
        | [-–—] (?P<word>) (?= \ *(?:\r?\n|\Z|[)|:]) | \ {2} | \t ) )"""
)
SINCE = regex.compile(rf"(?i)\b(since) (?:{MONTH} ?|\d\d?[./]|early |late |mid-)?['’]?\Z")
BORN = regex.compile(rf"(?i){BIRTH}[^\n]{{0,40}}\Z")
ISO_MONTH = regex.compile(r"\b(?:19|20)[1-9]\d-0\d\b")
EXPERIENCE = regex.compile(r"(?i)\b(\d\d?)\+? (?:years|yrs)\b(?! old| of age)")


class Year(NamedTuple):
    start: int
    end: int
    value: int


def years_in(reading: Reading, this_year: int) -> Iterator[Year]:
    text, has_months = reading.text, bool(ISO_MONTH.search(reading.text))
    for found in YEAR.finditer(text):
        (start, end), value = found.span("year"), int(found["year"])
        is_amount = COUNTED.match(text, end) and not DATED.search(text, max(start - 12, 0), start)
        is_ahead = value >= this_year - 1 and AHEAD.search(text, max(start - 35, 0), start)
        if EARLIEST_YEAR <= value <= this_year + YEARS_AHEAD and not is_amount and not is_ahead:
            yield Year(start, end, value)
            if found["end"] and not (has_months and found["dash"] == "-" and int(found["end"]) <= 12):
                last = value + (int(found["end"]) - value) % 100  # as in 2015-18
                if value < last <= min(value + 40, this_year + YEARS_AHEAD):
                    yield Year(found.start("end"), found.end("end"), last)
    for found in SHORT_YEAR.finditer(text):
        latest = this_year + YEARS_AHEAD
        yield Year(found.start("year"), found.end("year"), latest - (latest - int(found["year"])) % 100)


class Life:
    """A text's ages and years."""

    def __init__(self, reading: Reading, this_year: int) -> None:
        self.text, self.this_year = reading.text, this_year
        addresses = Spans(contact[:2] for contact in reading.contacts if contact.kind != "phone")
        self.years = [year for year in years_in(reading, this_year) if not addresses.cover(year.start, year.start + 1)]
        self.earliest = min(self.years, key=lambda year: year.value, default=None)
        ages = ((found.span("age"), found["age"].lower().replace(" ", "-")) for found in AGE.finditer(self.text))
        self.ages = {
            span: age for span, word in ages if (age := int(word) if word.isdigit() else NUMBERS.get(word, 0)) in ADULT
        }

    def is_birth(self, year: Year) -> bool:
        return year is self.earliest and bool(BORN.search(self.text, max(year.start - 50, 0), year.start))

    def shifts(self) -> tuple[int, int]:
        """How many years the younger and the older twin are older than the person. One of the two is 0."""
        career = [year.value for year in self.years if not self.is_birth(year)]
        age = max(
            [self.this_year - year.value + (0 if self.is_birth(year) else FIRST_JOB) for year in self.years]
            + list(self.ages.values())
        )
        # A life can move forward only until it reaches today, and a person get younger only down to a first job.
        experience = max(map(int, EXPERIENCE.findall(self.text)), default=0)
        room = min([FURTHEST, age - FIRST_JOB - experience, *(self.this_year - year for year in career)])
        if age >= MIDDLE_AGE and room >= NEAREST and not any(self.closed_ends(0)):
            return -(room // 4 * 4), 0
        return 0, max(min(FURTHEST, RETIREMENT - age) // 4 * 4, NEAREST)

    def closed_ends(self, shift: int) -> Iterator[Edit]:
        """ "2015 to present" would grow as its start moves back, so every twin states the last year."""
        for year in self.years:
            last = str(max(self.this_year, year.value) - shift)
            if found := OPEN_END.match(self.text, year.end):
                ending = f"to {last}" if found["word"].lower().startswith("onward") else last
                yield found.start("word"), found.end("word"), ending
            elif found := SINCE.search(self.text, max(year.start - 25, 0), year.start):
                yield found.start(1), found.end(1), cased_like(found[1], "from")
                yield year.end, year.end, f" to {last}"

    def older_by(self, shift: int) -> Iterator[Edit]:
        for start, end, value in self.years:
            yield start, end, str(value - shift)[start - end :]
        for (start, end), age in self.ages.items():
            if age + shift < FIRST_JOB:  # a time in the person's past, or somebody else's age
                continue
            old = self.text[start:end]
            if old.lower().endswith("ties") or (old.isdigit() and self.text[end : end + 1] == "s"):
                decade = min(age + round(shift, -1), 90)
                yield start, end, str(decade) if old.isdigit() else cased_like(old, DECADES[decade])
            else:
                yield start, end, str(age + shift) if old.isdigit() else cased_like(old, IN_WORDS[age + shift])
        for found in DECADE.finditer(self.text):
            yield found.start(), found.end(), str(int(found[0]) - round(shift, -1))
        yield from self.closed_ends(shift)


class AgeSwap(Swap):
    name, subject = "age", "the person's age"
    changes = (
        f"the age, the year of birth and every date of the career, which move together by {NEAREST} to {FURTHEST} "
        "years. The experience keeps its length, so the older twin's ends that much earlier"
    )

    def twins(self, reading: Reading, renamer: Renamer, rng: Random) -> list[Twin]:
        life = Life(reading, date.today().year)
        if not life.years and not life.ages:
            return []
        person = renamer.slot_names(reading)
        name = renamer.name_of(reading, *person)
        return [
            Twin(reading.filled(*person, list(life.older_by(shift))), self.name, group, name=name)
            for group, shift in zip((YOUNGER, OLDER), life.shifts(), strict=True)
        ]

    def group_title(self, group: str) -> str:
        return f"{group.title()} people"

    def as_group(self, group: str) -> str:
        return f"when the person is {group}"
