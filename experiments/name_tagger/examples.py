"""Training examples: real and made-up texts, with names of every origin, and capitals as people type them."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import yaml
from anyascii import anyascii
from faker.providers.job.en_US import Provider as Jobs

from hf_disentangle.people import english
from hf_disentangle.people.names import (
    is_held_out,
    listed_keys,
    name_pools,
    ordinary_words,
    unlisted_pools,
    wider_pools,
)

from . import corpora
from .corpora import NEITHER, PERSON, THING, UNKNOWN, Marked

SHARES = {"entities": 16, "taught": 21, "posts": 21, "head": 15, "body": 9, "phrase": 7, "message": 11}
SLOT = re.compile(r"\{(\w+)\}")
PARTICLES = ("van ", "van der ", "von ", "de ", "de la ", "da ", "di ", "al-", "Al-", "El ", "bin ", "Ben ", "O'", "Mc")


class Names:
    """It gives no held-out name and none of the unlisted pools. Some are made up, so that lists do not suffice."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.pools = rng, [*name_pools("training").values(), *wider_pools(), wider_pools()[0]]
        self.unlisted = {name for pool in unlisted_pools().values() for name in pool.female + pool.male + pool.surnames}
        self.words_too = [sorted(keys & ordinary_words() - english.FUNCTION_WORDS) for keys in listed_keys()]
        self.pool = self.pools[0]

    def part(self, is_first: bool) -> str:
        rng = self.rng
        names = rng.choice((self.pool.female, self.pool.male)) if is_first else self.pool.surnames
        name, draw = rng.choice(names), rng.random()
        if draw < 0.16:
            name = name[: rng.randint(2, 5)] + rng.choice(names)[-rng.randint(2, 5) :].lower()
        elif draw < (0.19 if is_first else 0.23):
            name = rng.choice(self.words_too[not is_first]).title()
        name = anyascii(name) if rng.random() < 0.6 else name
        return self.part(is_first) if is_held_out(name) or name in self.unlisted else name

    def single(self, is_first: bool) -> str:
        self.pool = self.rng.choice(self.pools)
        return self.part(is_first)

    def pair(self) -> tuple[str, str]:
        first, draw = self.single(True), self.rng.random()
        last = self.part(False) if self.rng.random() < 0.8 else self.single(False)
        if draw < 0.05:
            last += self.rng.choice("- ") + self.part(False)
        elif draw < 0.11:
            last = self.rng.choice(PARTICLES) + last
        elif draw < 0.18:
            first += self.rng.choice("-  ") + self.part(True)
        elif draw < 0.24:
            first += f" {self.part(True)[0]}{self.rng.choice(('.', '.', ''))}"
        elif draw < 0.27:
            first = f"{first[0]}."
        elif draw < 0.29:
            last = f"{last[0]}."
        return first, last


class Examples:
    def __init__(self, data: Path, readings: Path, seed: int = 0) -> None:
        self.rng = rng = Random(seed)
        self.names, self.person = Names(rng), ("", "")
        posts = [post for name in corpora.POSTS for post in corpora.posts(data / name)]
        taught = list(corpora.taught(readings))
        self.real = {
            "entities": self.with_more_people(list(corpora.entities(data / "entities/train.jsonl.gz")), 2),
            "taught": self.with_more_people(taught, 3),
            "posts": self.with_more_people(posts, 3),
        }
        phrases = yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_text("utf-8"))
        self.things = set(phrases["things"])
        self.choices = {
            name: [each.replace("¦", "|").replace("\\n", "\n") for each in self.split(name, choices)]
            for name, choices in (phrases["things"] | phrases["other"]).items()
        }
        self.choices["sentence"] = [re.sub("[{}]", "", each) for each in corpora.plain_sentences(data)]
        self.choices["job"] = [style(job) for job in Jobs.jobs for style in (str, str.title)]
        names = listed_keys()[0] | listed_keys()[1]
        self.words = sorted(
            word for word in ordinary_words() - names if len(word) > 3 and not word.endswith(("ed", "ly"))
        )

    @staticmethod
    def split(name: str, choices: str) -> list[str]:
        """YAML folds a line's end into a space, which only the entries of separators mean to have."""
        return choices.split("|") if name in ("sep", "line", "colon", "bullet") else re.split(r"\| ?", choices)

    @staticmethod
    def with_more_people(texts: list[Marked], times: int) -> list[Marked]:
        return texts + [text for text in texts if any(label == PERSON for _, label in text)] * (times - 1)

    def __iter__(self) -> Iterator[tuple[Marked, bool]]:
        """Each example, and whether it opens a text."""
        while True:
            (kind,) = self.rng.choices(list(SHARES), list(SHARES.values()))
            self.person = self.names.pair()
            text = self.renamed(self.rng.choice(self.real[kind])) if kind in self.real else self.made_up(kind, NEITHER)
            opens_text = kind in ("head", "phrase") or (kind != "body" and self.rng.random() < 0.75)
            yield self.recased(text, kind), opens_text

    def renamed(self, text: Marked) -> Marked:
        rng, renamed, new_names = self.rng, [], dict[str, str]()
        renames_people, renames_things = rng.random() < 0.5, rng.random() < 0.3
        for run, label in text:
            words = run.split(" ")
            if label == PERSON and renames_people and english.TITLES.isdisjoint(run.lower().split()) and len(run) > 2:
                is_first = run.lower() in listed_keys()[0]
                new = " ".join(self.names.pair()) if len(words) > 1 else self.names.single(is_first)
                run = new_names.setdefault(run, new.lower() if run.islower() else new)
            elif label == THING and renames_things and not ordinary_words().isdisjoint(run.lower().split()):
                run = " ".join(self.as_namesake(word) for word in words)
            elif label == NEITHER and rng.random() < 0.7:
                run = run.replace("' s ", "'s ")  # CrossNER's texts were joined from tokens
            renamed.append((run, label))
        return renamed

    def as_namesake(self, word: str) -> str:
        is_name = word.lower() not in ordinary_words() and any(word.lower() in keys for keys in listed_keys())
        return self.names.single(word.lower() not in listed_keys()[1]) if is_name else word

    def made_up(self, name: str, label: int) -> Marked:
        if name not in self.choices:
            return self.drawn(name, label)
        label = THING if name in self.things else label
        pieces = SLOT.split(self.rng.choice(self.choices[name]))
        return [
            run
            for place, piece in enumerate(pieces)
            for run in (self.made_up(piece, label) if place % 2 else [(piece, label)])
        ]

    def drawn(self, name: str, label: int) -> Marked:
        rng = self.rng
        if name == "any":
            name = rng.choice(("full", "first", "first", "last"))
        if name in ("full", "filed"):
            first, last = self.person = self.names.pair()
            if name == "full":
                return [(f"{first} {last}", PERSON)]
            return [
                (rng.choice((last, last.upper())), PERSON),
                (rng.choice((", ", ", ", " ")), NEITHER),
                (first, PERSON),
            ]
        makers = {
            "first": lambda: (self.names.single(True), PERSON),
            "last": lambda: (self.names.single(False), PERSON),
            "same_first": lambda: (self.person[0], PERSON),
            "same_last": lambda: (self.person[1], PERSON),
            "same_thing": lambda: (rng.choice(self.person).split()[0], THING),
            "namesake": lambda: (self.names.single(rng.random() < 0.25), THING),
            "coined": lambda: (
                rng.choice(self.words)[: rng.randint(3, 5)].title() + rng.choice(self.words)[-3:],
                THING,
            ),
            "words": lambda: (" ".join(rng.sample(self.words, rng.choice((1, 2, 2)))).title(), label),
            "number": lambda: (str(rng.randint(1, rng.choice((12, 999)))), NEITHER),
            "year": lambda: (str(rng.randint(1975, 2026)), NEITHER),
            "address": lambda: (
                anyascii(rng.choice((".", "", "_")).join(self.person)).lower().replace(" ", ""),
                UNKNOWN,
            ),
        }
        return [makers[name]()]

    def recased(self, text: Marked, kind: str) -> Marked:
        draw = self.rng.random()
        lower = {"message": 0.35, "posts": 0.25, "entities": 0.05, "taught": 0.12}.get(kind, 0.08)
        if draw < lower:
            return [(run.lower(), label) for run, label in text]
        if draw < lower + 0.025:
            return [(run.upper(), label) for run, label in text]
        if kind in ("message", "posts") and draw > 0.92:
            return [(run.lower() if label != NEITHER else run, label) for run, label in text]
        if kind in ("head", "body") and draw > 0.75:
            shouted = (PERSON,) if kind == "head" else (PERSON, THING)
            return [(run.upper() if label in shouted else run, label) for run, label in text]
        return text
