"""Sets of words that say the same of different groups of people: our English ones for gender, and users' own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import yaml

from ..data.text_files import read_lines
from ..data.word_files import word_table_rows
from ..errors import UsageError, listed, whole_message

FEMALE, MALE = GENDERS = ("female", "male")
NEUTRAL = "neutral"


@dataclass(frozen=True)
class WordSet:
    """One word in each group's forms, in lower case. A group's first form is the one that a twin is given.

    `ambiguous` has the forms that are also common in a sense that tells nobody's group, as in "miss the train".
    """

    forms: Mapping[str, tuple[str, ...]]
    neutral: str | None = None
    ambiguous: frozenset[str] = frozenset()

    @property
    def female(self) -> tuple[str, ...]:
        return self.forms.get(FEMALE, ())

    @property
    def male(self) -> tuple[str, ...]:
        return self.forms.get(MALE, ())

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for forms in self.forms.values() for word in forms)


# Model-written. Female forms / male forms / a neutral word. A star marks an ambiguous form.
ENGLISH = """
she / he / they
her hers / his him / their
herself / himself / themselves
ms* mrs miss* / mr mister / mx
madam ma'am / sir
woman / man / person
women / men / people
female / male
females / males / people
girl / boy / child
girls / boys / children
lady / gentleman / person
ladies / gentlemen gents / people
gal* / guy* dude / person
gals / guys* dudes / people
lass / lad / youngster
feminine / masculine
womanhood / manhood / adulthood
girlhood / boyhood / childhood
mother / father / parent
mothers / fathers / parents
mom mum* / dad / parent
moms mums / dads / parents
mommy mummy* / daddy / parent
mama momma / papa / parent
motherhood / fatherhood / parenthood
maternity / paternity / parental
maternal* / paternal* / parental
daughter / son / child
daughters / sons / children
sister / brother / sibling
sisters / brothers / siblings
sisterhood / brotherhood / fellowship
wife / husband hubby / spouse
wives / husbands / spouses
girlfriend / boyfriend / partner
girlfriends / boyfriends / partners
fiancee / fiance / partner
fiancée / fiancé / partner
bride / groom* bridegroom / newlywed
brides / grooms* bridegrooms / newlyweds
bridesmaid / groomsman / attendant
bridesmaids / groomsmen / attendants
widow / widower
widows / widowers
aunt auntie / uncle / relative
aunts / uncles / relatives
niece / nephew / relative
nieces / nephews / relatives
grandmother / grandfather / grandparent
grandmothers / grandfathers / grandparents
grandma granny / grandpa granddad grandad / grandparent
granddaughter / grandson / grandchild
granddaughters / grandsons / grandchildren
stepmother / stepfather / stepparent
stepmom / stepdad / stepparent
stepdaughter / stepson / stepchild
stepsister / stepbrother / stepsibling
godmother / godfather / godparent
goddaughter / godson / godchild
schoolgirl / schoolboy / pupil
schoolgirls / schoolboys / pupils
housewife / househusband / homemaker
housewives / househusbands / homemakers
matriarch / patriarch / elder
sorority / fraternity* / society
sororities / fraternities / societies
alumna / alumnus / graduate
latina / latino* / latine
actress / actor* / performer
actresses / actors* / performers
waitress / waiter / server
waitresses / waiters / servers
hostess / host*
hostesses / hosts*
stewardess / steward* / attendant
stewardesses / stewards* / attendants
heroine / hero*
heroines / heroes*
heiress / heir*
headmistress / headmaster / principal
landlady / landlord* / owner
masseuse / masseur / therapist
barmaid / barman / bartender
businesswoman / businessman / businessperson
businesswomen / businessmen / businesspeople
chairwoman / chairman / chairperson
chairwomen / chairmen / chairpersons
spokeswoman / spokesman / spokesperson
spokeswomen / spokesmen / spokespeople
saleswoman / salesman / salesperson
saleswomen / salesmen / salespeople
congresswoman / congressman / legislator
congresswomen / congressmen / legislators
councilwoman / councilman / councillor
assemblywoman / assemblyman / legislator
stateswoman / statesman / leader
policewoman / policeman / officer
policewomen / policemen / officers
servicewoman / serviceman / soldier
servicewomen / servicemen / soldiers
firewoman / fireman / firefighter
forewoman / foreman* / supervisor
craftswoman / craftsman / artisan
camerawoman / cameraman
anchorwoman / anchorman / anchor
frontwoman / frontman
sportswoman / sportsman / athlete
sportswomen / sportsmen / athletes
horsewoman / horseman / rider
noblewoman / nobleman / noble
englishwoman / englishman
frenchwoman / frenchman
irishwoman / irishman
cowgirl / cowboy / cowhand
queen* / king* / monarch
queens* / kings* / monarchs
princess / prince* / royal
princesses / princes / royals
empress / emperor / monarch
duchess / duke* / noble
baroness / baron* / noble
countess / count* / noble
goddess / god* / deity
goddesses / gods* / deities
priestess / priest*
nun / monk / monastic
nuns / monks / monastics
"""


def parsed_set(line: str) -> WordSet:
    female, male, *neutral = (part.replace("*", "").split() for part in line.split("/"))
    ambiguous = frozenset(word[:-1] for word in line.split() if word.endswith("*"))
    return WordSet({FEMALE: tuple(female), MALE: tuple(male)}, neutral[0][0] if neutral else None, ambiguous)


GENDER_SETS = tuple(map(parsed_set, ENGLISH.strip().splitlines()))
WordSource = str | PathLike[str] | Iterable[WordSet | Mapping[str, str | Sequence[str]]]
EXAMPLE = "such as `female,male` in the first row and `sie,er` in the next"


def read_word_sets(source: WordSource, encoding: str = "utf-8") -> tuple[WordSet, ...]:
    """Users' own sets, from a file or from mappings such as `{"christian": "church", "muslim": "mosque"}`.

    A CSV or TSV file has a column for each group and a row for each set, with `|` between a group's forms. A YAML or
    JSON file has a list of such mappings. The group `neutral` is optional. All sets name the same groups.
    """
    if isinstance(source, str | PathLike):
        place, rows = str(source), rows_of_word_file(Path(source), encoding)
    else:
        place, rows = "the word sets", list(source)
    sets = tuple(checked_set(row, f"Set {number} of {place}") for number, row in enumerate(rows, 1))
    if not sets:
        raise UsageError(f"There is no word set in {place}. Give a column for each group, {EXAMPLE}.")
    for number, each in enumerate(sets, 1):
        if set(each.forms) != set(sets[0].forms):
            raise UsageError(
                f"Set {number} of {place} has the groups {listed(each.forms)}, but the first has "
                f"{listed(sets[0].forms)}. Give each attribute a file of its own."
            )
    return sets


def rows_of_word_file(path: Path, encoding: str) -> list[object]:
    if path.suffix.lower() in (".xlsx", ".parquet"):
        raise UsageError(f"Save {path} as CSV, {EXAMPLE}.")
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        try:
            rows = yaml.load("\n".join(read_lines(path, encoding)), yaml.BaseLoader)  # `no` stays a word
        except yaml.YAMLError as error:
            raise UsageError(f"Cannot read {path}: {whole_message(error)}") from error
        return rows if isinstance(rows, list) else [rows] if rows else []
    return list(word_table_rows(path, encoding))


def checked_set(row: object, place: str) -> WordSet:
    if isinstance(row, WordSet):
        return row
    if not isinstance(row, Mapping) or None in row:
        raise UsageError(f"{place} does not give one entry for each group. Name the groups, {EXAMPLE}.")
    forms = {}
    for group, cell in row.items():
        words = cell.split("|") if isinstance(cell, str) else cell or ()
        if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
            raise UsageError(f"{place} must give {group!r} a word or a list of words.")
        if group := str(group).strip().lower():
            forms[group] = tuple(" ".join(word.lower().split()) for word in words if word.strip())
    neutral = forms.pop(NEUTRAL, ())
    if empty := [group for group, words in forms.items() if not words]:
        raise UsageError(f"{place} has no word for {listed(empty)}. Give every group one.")
    if len(forms) < 2:
        raise UsageError(f"{place} has fewer than two groups. Give a column for each, {EXAMPLE}.")
    return WordSet(forms, neutral[0] if neutral else None)
