"""A small synthetic corpus of reviews, made from templates, for the demo and for tests."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

SUBJECTS = {
    "food": ("soup", "pizza", "salad", "coffee", "bread", "pasta", "curry", "cake", "steak", "tea", "rice", "pie"),
    "hotel": ("room", "lobby", "pool", "bed", "view", "garden", "shower", "gym", "balcony", "suite", "spa", "lift"),
    "shop": ("jacket", "lamp", "chair", "phone", "watch", "kettle", "bag", "desk", "radio", "rug", "clock", "bike"),
}
OPINIONS = {
    "negative": ("awful", "terrible", "poor", "dreadful"),
    "positive": ("great", "wonderful", "lovely", "excellent"),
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


def synthetic_rows(rows: slice) -> Iterator[dict[str, str]]:
    """Distinct sentences, whose `sentiment` and `topic` are independent."""
    subjects = [(topic, subject) for topic in SUBJECTS for subject in SUBJECTS[topic]]
    opinions = [(sentiment, opinion) for sentiment in OPINIONS for opinion in OPINIONS[sentiment]]
    labelled = {
        template.format(subject=subject, opinion=opinion, person=person, time=time): (sentiment, topic)
        for template, (topic, subject), (sentiment, opinion), person, time in product(
            TEMPLATES, subjects, opinions, PEOPLE, TIMES
        )
    }
    texts = list(labelled)
    random.Random(0).shuffle(texts)
    for text in texts[rows]:
        yield {"text": text, "sentiment": labelled[text][0], "topic": labelled[text][1]}


def synthetic_splits() -> dict[str, Callable[[], Iterator[dict[str, str]]]]:
    return {split: partial(synthetic_rows, rows) for split, rows in SPLIT_ROWS.items()}
