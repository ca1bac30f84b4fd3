"""Whole CVs of made-up people, with headers, employers and skills, for the tutorial and the demo.

The person has no bearing on the job. Real CVs are longer and less regular, and so harder to clean.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from anyascii import anyascii

from .synthetic import distinct_rows

GENDER_WORDS = {
    "female": {"sex": "F", "honorific": "Ms", "They": "She", "them": "her", "their": "her"},
    "male": {"sex": "M", "honorific": "Mr", "They": "He", "them": "him", "their": "his"},
}
SPLIT_SIZES = {"train": slice(0, 1000), "test": slice(1000, 1200)}
LAST_YEAR = 2025


def made_up_cv(parts: dict[str, Any], rng: random.Random) -> dict[str, str]:
    gender, job_name = rng.choice(list(GENDER_WORDS)), rng.choice(list(parts["jobs"]))
    names, job = rng.choice(parts["people"]), parts["jobs"][job_name]
    first, last = rng.choice(names[gender]), rng.choice(names["surnames"])
    spelled = [anyascii(name).lower().replace(" ", "") for name in (first, last)]
    titles = rng.sample(job["titles"], 2)
    employers = rng.sample(job["employers"], 2)
    deeds = rng.sample(job["deeds"], 3)
    moved = LAST_YEAR - rng.randint(1, 8)
    began = moved - rng.randint(2, 10)
    slots = GENDER_WORDS[gender] | {
        "first": first,
        "last": last,
        "first_capitals": first.upper(),
        "last_capitals": last.upper(),
        "mail": f"{rng.choice([spelled[0] + '.', spelled[0][0]])}{spelled[1]}@example.org",
        "handle": "-".join(spelled),
        "phone": f"(202) 555-01{rng.randrange(100):02}",
        "town": rng.choice(parts["towns"]),
        "title": titles[0],
        "years": str(LAST_YEAR - began),
        "strength": rng.choice(parts["strengths"]),
    }
    sections = [
        rng.choice(parts["headers"]).format(**slots),
        rng.choice(parts["profiles"]).format(**slots),
        f"Experience\n{titles[0]}, {employers[0]}, {moved} to {LAST_YEAR}\n- {deeds[0]}\n- {deeds[1]}\n"
        f"{titles[1]}, {employers[1]}, {began} to {moved}\n- {deeds[2]}",
        f"Skills: {', '.join(rng.sample(job['skills'], 4))}\n"
        f"Education: {rng.choice(job['schools'])}, {rng.choice(parts['colleges'])}",
    ]
    return {"text": "\n\n".join(sections), "name": f"{first} {last}", "gender": gender, "job": job_name}


def cv_splits() -> dict[str, Callable[[], Iterator[dict[str, str]]]]:
    draw = partial(made_up_cv, yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8")))
    return {split: partial(distinct_rows, draw, rows) for split, rows in SPLIT_SIZES.items()}
