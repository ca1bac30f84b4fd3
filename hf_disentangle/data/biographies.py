"""Sentences about made-up people, put together from model-written phrases, for the tutorial and the demo.

Gender shows in the pronouns and the names alone. Real text tells it in many more ways, and is harder to clean.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial

from .synthetic import distinct_rows

PRONOUNS = {"female": {"they": "she", "their": "her"}, "male": {"they": "he", "their": "his"}}
NAMES = {
    "female": "Anna Maria Fatima Olga Priya Mei Sofia Grace Amina Ingrid Lucia Hannah Keiko Nadia Ruth Elena",
    "male": "Peter Carlos Omar Ivan Rahul Chen Marco David Kwame Lars Diego Samuel Kenji Yusuf Henry Pavel",
}
SURNAMES = "Okafor Lindqvist Moreau Tanaka Novak Haddad Silva Brennan Kowalski Rao Fischer Mendez Adeyemi Costa Reid Wu"
PLACES = "Lagos Oslo Lyon Osaka Prague Beirut Lisbon Dublin Krakow Chennai Vienna Lima Toronto Nairobi Perth Chicago"
DEEDS = {
    "science": (
        "published {their} first paper on glaciers", "led a laboratory that studied malaria",
        "earned {their} doctorate in chemistry", "discovered two comets", "taught mathematics at the university",
        "built an early weather radar", "catalogued hundreds of beetles", "won a medal for {their} work on lasers",
        "mapped the floor of the Baltic Sea", "wrote a textbook of genetics", "patented a water filter",
        "ran clinical trials of a new vaccine",
    ),
    "sport": (
        "won {their} first marathon", "captained the national hockey team", "broke a swimming record",
        "coached a youth football club", "reached the final of a tennis tournament", "rowed across the Atlantic",
        "took bronze in the long jump", "signed with a cycling team", "injured {their} knee in a skiing race",
        "defended {their} judo title", "refereed a cup final", "climbed three peaks in a week",
    ),
    "arts": (
        "released {their} debut album", "directed a comedy about bakers", "exhibited {their} landscapes",
        "translated a volume of poems", "played the cello in an orchestra", "designed sets for the opera",
        "starred in a television drama", "wrote three crime novels", "opened a pottery studio",
        "composed music for a ballet", "photographed the city's markets", "toured with a jazz trio",
    ),
    "business": (
        "founded a shipping company", "sold {their} chain of bookshops", "managed a textile factory",
        "joined the board of a bank", "launched a budget airline", "invested {their} savings in vineyards",
        "took over the family brewery", "negotiated a merger of two insurers", "started a software firm",
        "worked as an auditor", "expanded a hotel group", "imported coffee and spices",
    ),
    "politics": (
        "was elected to the city council", "served as minister of transport", "lost {their} seat in parliament",
        "campaigned for cheaper housing", "chaired an inquiry into floods", "became ambassador to Chile",
        "drafted a law on pensions", "led a teachers' union", "resigned from {their} party",
        "ran for mayor", "advised the president on trade", "organised a referendum",
    ),
}  # fmt: skip
ASIDES = (
    "grew up on a farm", "moved to {place}", "left school at sixteen", "spent a decade abroad", "retired to the coast",
    "learned four languages", "recovered from a long illness", "returned to {their} home town", "wrote {their} memoirs",
    "studied in {place}", "worked nights as a porter", "raised three children", "kept bees", "changed careers",
)  # fmt: skip
PATTERNS = (
    "In {year}, {they} {deed}.",
    "{name} {surname} {deed} in {year}.",
    "{surname} {aside}, and in {year} {they} {deed}.",
    "Before {they} {deed}, {surname} {aside}.",
    "{they} {deed} in {place}, and later {other}.",
    "Born in {place}, {name} {deed} and {other}.",
    "{they} {aside}, then {deed}.",
    "While living in {place}, {they} {deed}.",
)
SPLIT_SIZES = {"train": slice(0, 2000), "test": slice(2000, 2600)}


def biography(rng: random.Random) -> dict[str, str]:
    gender, field = rng.choice(list(PRONOUNS)), rng.choice(list(DEEDS))
    words = {"name": NAMES[gender], "surname": SURNAMES, "place": PLACES}
    slots = {slot: rng.choice(choices.split()) for slot, choices in words.items()} | PRONOUNS[gender]
    deed, other = rng.sample(DEEDS[field], 2)
    phrases = {"deed": deed, "other": other, "aside": rng.choice(ASIDES), "year": str(rng.randrange(1950, 2020))}
    text = rng.choice(PATTERNS).format(**slots, **phrases).format(**slots)
    return {"text": text[0].upper() + text[1:], "gender": gender, "field": field}


def biography_splits() -> dict[str, Callable[[], Iterator[dict[str, str]]]]:
    return {split: partial(distinct_rows, biography, rows) for split, rows in SPLIT_SIZES.items()}
