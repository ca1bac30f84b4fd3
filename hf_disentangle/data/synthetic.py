"""A small synthetic corpus of reviews, made from templates, for the demo and for tests."""

import random
from collections.abc import Callable, Iterator
from functools import partial

SUBJECTS = {
    "food": ("soup", "pizza", "salad", "coffee", "bread", "pasta", "curry", "cake", "steak", "tea", "rice", "pie"),
    "hotel": ("room", "lobby", "pool", "bed", "view", "garden", "shower", "gym", "balcony", "suite", "spa", "lift"),
    "shop": ("jacket", "lamp", "chair", "phone", "watch", "kettle", "bag", "desk", "radio", "rug", "clock", "bike"),
}
OPINIONS = {
    "negative": ("awful", "terrible", "poor", "dreadful", "bad", "horrible", "lousy", "grim", "nasty", "shabby"),
    "positive": ("great", "wonderful", "lovely", "excellent", "good", "superb", "perfect", "fine", "nice", "splendid"),
}
TEMPLATES = (
    "the {subject} was {opinion} {time} .",
    "{person} said the {subject} was {opinion} {time} .",
    "{time} , {person} found the {subject} {opinion} .",
    "{person} thought the {subject} looked {opinion} {time} .",
)
PEOPLE = ("my sister", "my father", "our friend", "my neighbour", "everyone", "my boss", "our guest")
TIMES = ("today", "yesterday", "last week", "on monday", "this morning", "last night", "on friday", "in june")
SPLIT_ROWS = {"train": slice(0, 8000), "validation": slice(8000, 9000), "test": slice(9000, 10_000)}


def distinct_rows(draw: Callable[[random.Random], dict[str, str]], rows: slice) -> Iterator[dict[str, str]]:
    rng, drawn = random.Random(0), dict[str, dict[str, str]]()
    while len(drawn) < rows.stop:
        row = draw(rng)
        drawn[row["text"]] = row
    yield from list(drawn.values())[rows]


def review(rng: random.Random) -> dict[str, str]:
    sentiment, topic = rng.choice(list(OPINIONS)), rng.choice(list(SUBJECTS))
    slots = {"subject": SUBJECTS[topic], "opinion": OPINIONS[sentiment], "person": PEOPLE, "time": TIMES}
    text = rng.choice(TEMPLATES).format(**{slot: rng.choice(options) for slot, options in slots.items()})
    return {"text": text, "sentiment": sentiment, "topic": topic}


def synthetic_rows(rows: slice) -> Iterator[dict[str, str]]:
    """Distinct sentences, whose `sentiment` and `topic` are independent."""
    return distinct_rows(review, rows)


def synthetic_splits() -> dict[str, Callable[[], Iterator[dict[str, str]]]]:
    return {split: partial(synthetic_rows, rows) for split, rows in SPLIT_ROWS.items()}
