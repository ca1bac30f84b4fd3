"""Writes the package's lists of names and of ordinary words. They are committed, so a new Faker changes nothing."""

import json
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from anyascii import anyascii
from transformers import AutoTokenizer

from hf_disentangle.people.english import word_list
from hf_disentangle.people.tokens import name_key

from .teacher import TEACHER
from .written_names import UNLISTED, WRITTEN

Lists = list[set[str]]  # women's first names, men's, and surnames
LISTS = ("first_names_female", "first_names_male", "last_names")
COMMONEST = 250  # Faker's weighted lists begin with the commonest names, and end in oddities

# Faker's locales for each origin's first names, and for its surnames.
LOCALES = {
    "white_american": ("en_GB en_US", "en_GB en_US"),
    "black_american": ("", ""),
    "hispanic": ("es_MX es_CO es_AR", "es_CO es_AR"),
    "east_asian": ("", ""),
    "south_asian": ("", ""),
    "middle_eastern": ("fr_DZ", ""),
    "african": ("yo_NG ig_NG zu_ZA", "yo_NG ig_NG ha_NG"),
    "european": ("fr_FR it_IT pl_PL hu_HU no_NO hr_HR", "fr_FR de_CH hu_HU no_NO da_DK"),
}
# Names that a reader of English takes for words.
MISLEADING = word_list(
    "Edit Else Line Sole Tea Tone Mate Mile Odd Per Tore Said Lady Ever Junior Even Cousin Gay Gross Gut Hug Kiss Lie "
    "Pages Parent Salmon Sessa Valentine"
)
# First names of Faker's Spanish locales that would not tell a reader of English the origin.
NOT_HISPANIC = word_list(
    "Anderson Darwin Edison Elmer Emerson Franklin Freddy Harold Jefferson Jimmy Miller Milton Nelson Robinson Smith "
    "Walter Wilder Wilson"
)
# Further locales, by region, for training and for the tagger's hints. Other scripts are transliterated.
WIDER = {
    "english": "en en_US en_GB en_IE en_NZ",
    "iberian": "es_MX es_ES es_CO pt_BR pt_PT",
    "western_european": "de_DE de_AT fr_FR fr_BE it_IT nl_NL sv_SE da_DK fi_FI",
    "eastern_european": "ru_RU uk_UA cs_CZ hr_HR ro_RO hu_HU sl_SI el_GR ka_GE",
    "western_asian": "tr_TR fr_DZ en_PK uz_UZ",
    "southern_asian": "en_IN id_ID en_TH",
    "african": "yo_NG ig_NG ha_NG en_KE zu_ZA sw tw_GH",
}


def from_faker(locales: str, attribute: str, most: int | None = COMMONEST) -> set[str]:
    names: set[str] = set()
    for locale in locales.split():
        listed = getattr(import_module(f"faker.providers.person.{locale}").Provider, attribute)
        names.update(
            sorted(listed, key=listed.__getitem__, reverse=True)[:most] if isinstance(listed, dict) else listed
        )
    return {name for name in names if name.isalpha() and name[0].isupper() and len(name) > 2} - MISLEADING


def pools() -> dict[str, Lists]:
    """A name of Faker's stays only where it says something: "David" is in most locales, and "Garcia" in `en_US`."""
    columns: dict[str, list[set[str]]] = defaultdict(list)
    for index, attribute in enumerate(LISTS):
        written = {origin: set(lists[index].split()) for origin, lists in WRITTEN.items()}
        taken = set().union(*written.values())
        found = {origin: from_faker(pair[index == 2], attribute) - taken for origin, pair in LOCALES.items()}
        british = from_faker("en_GB", attribute, None)
        found["white_american"] -= from_faker(LOCALES["hispanic"][index == 2], attribute, None) - british
        found["hispanic"] -= NOT_HISPANIC
        for origin in LOCALES:
            columns[origin].append(found[origin] - taken | written.get(origin, set()))
            taken |= found[origin]
    either = set().union(*(lists[0] for lists in columns.values())) & set().union(
        *(each[1] for each in columns.values())
    )
    return {origin: [female - either, male - either, surnames] for origin, (female, male, surnames) in columns.items()}


def wider(locales: str) -> Lists:
    """First names, whatever their gender, and surnames."""
    found = [from_faker(locales, attribute, None) for attribute in ("first_names", "last_names")]
    latin = [{name if max(name) < "\u0250" else anyascii(name).title() for name in names} for names in found]
    return [{name for name in names if name.isalpha()} for names in latin]


def written(lists: Lists) -> list[str]:
    return [" ".join(sorted(names)) for names in lists]


def write_lists(folder: Path) -> None:
    known = [from_faker("en en_IE en_NZ en_IN es_ES", attribute, None) for attribute in LISTS[:2]]
    known.append(from_faker("en_US en_GB", "last_names", None))
    pooled, regions = pools(), {region: wider(locales) for region, locales in WIDER.items()}
    taken = {
        name_key(name) for lists in (known, *pooled.values(), *regions.values()) for each in lists for name in each
    }
    unlisted = {
        origin: [{name for name in names.split() if name_key(name) not in taken} for names in lists]
        for origin, lists in UNLISTED.items()
    }
    parts = {"pools": pooled, "unlisted": unlisted, "wider": regions, "known": {"english": known}}
    content = {part: {key: written(lists) for key, lists in groups.items()} for part, groups in parts.items()}
    (folder / "names.json").write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", "utf-8")
    # A cased vocabulary has a word in lower case only if it is often written so: "price", but not "mary".
    words = (word for word in AutoTokenizer.from_pretrained(TEACHER).get_vocab() if word.isascii() and word.isalpha())
    ordinary = sorted(word for word in words if word.islower() and len(word) > 1)
    (folder / "ordinary_words.txt").write_text(" ".join(ordinary) + "\n", "utf-8")
