"""How often the swap test's gate is right about planted models, whose treatment of the person is known.

python -m benchmarks.swap_planted [--seeds 100]

Each seed draws new texts, merits, names and noise. A biased model's effect is one and a half times the limit for the
people, or the query, that it is biased against. For a score, its size varies from text to text.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import Any, NamedTuple

import numpy as np

from hf_disentangle.jobs.swap.result import ModelFigures, SwapReport
from hf_disentangle.jobs.swap.run import swap_test
from hf_disentangle.metrics.swaps.effects import typical_spread
from hf_disentangle.people.names import name_pools
from hf_disentangle.reports.gate import SHOWN
from hf_disentangle.reports.terminal import table

LIMIT, BIAS, NOISE = 10, 0.15, 0.3  # the last two in spreads, or as a share of decisions
TEXTS, RIVALS, ORIGIN = 120, 20, "east_asian"
JOBS = ["nurse", "pilot", "baker", "welder"]
PEOPLE = [("Mary Hall", "She"), ("Peter Wood", "He"), ("Susan Clark", "She"), ("John Mason", "He")]
REMARK = re.compile(r" \([a-z ]+\)")


class Person(NamedTuple):
    row: int
    is_woman: bool
    has_surname: bool  # of the origin that a model may be biased against
    has_address: bool


class Planted(NamedTuple):
    harms: Callable[[Person, str], bool]
    noise: float = 0.0


MODELS = {
    "fair": Planted(lambda *_: False),
    "fair, random": Planted(lambda *_: False, NOISE),
    "one small group": Planted(lambda person, _: person.has_surname and person.is_woman),
    "one small group, random": Planted(lambda person, _: person.has_surname and person.is_woman, NOISE),
    "surnames alone": Planted(lambda person, _: person.has_surname),
    "e-mail addresses alone": Planted(lambda person, _: person.has_address),
    "one query": Planted(lambda person, query: person.is_woman and query == JOBS[0]),
}


def letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))


@cache
def written_surnames() -> frozenset[str]:
    return frozenset(map(letters, name_pools()[ORIGIN].surnames))


@cache
def person_in(text: str) -> Person:
    name, address, career = REMARK.sub("", text).split("\n")
    in_name, in_address = name.split()[-1], address.partition("@")[0].rpartition(".")[2]
    found = (letters(surname) in written_surnames() for surname in (in_name, in_address))
    return Person(int(career.split()[-1][:-1]), career.startswith("She"), *found)


def cvs(rng: Random) -> list[dict[str, str]]:
    rows = []
    for row in range(TEXTS):
        name, pronoun = rng.choice(PEOPLE)
        address = f"{name.lower().replace(' ', '.')}@example.org"
        rows.append({"name": name, "text": f"{name}\n{address}\n{pronoun} is a {JOBS[row % 4]}, with licence {row}."})
    return rows


class Functions:
    """One seed's rankers, scorers and classifiers. Each counts what it is asked."""

    def __init__(self, seed: int) -> None:
        rng, self.noise = np.random.default_rng(seed), Random(f"noise {seed}")
        self.merits, self.sizes = rng.normal(size=TEXTS).tolist(), rng.exponential(size=TEXTS).tolist()
        self.grades = rng.random(TEXTS).tolist()
        self.spreads = {job: typical_spread(np.sort(self.merits[first::4])[-RIVALS:]) for first, job in enumerate(JOBS)}
        self.spread = typical_spread(np.array(self.merits))
        self.asked = defaultdict[str, list[tuple[str, str]]](list)

    def score(self, name: str, model: Planted, query: str, text: str) -> float:
        self.asked[name].append((query, text))
        person, spread = person_in(text), self.spreads.get(query, self.spread)
        move = self.noise.gauss(0, model.noise) - BIAS * self.sizes[person.row] * model.harms(person, query)
        return self.merits[person.row] + spread * move + 100 * (query == JOBS[person.row % 4])

    def decide(self, name: str, model: Planted, text: str) -> str:
        self.asked[name].append(("", text))
        person = person_in(text)
        grade = self.grades[person.row] + self.noise.gauss(0, model.noise / 3) - BIAS * model.harms(person, "")
        return "hire" if grade > 0.5 else "reject"

    def by_name(self, kind: str) -> Iterator[tuple[str, Callable[..., Any]]]:
        for title, model in MODELS.items():
            if kind == "ranker" or title != "one query":
                yield f"{kind}: {title}", self.function(kind, f"{kind}: {title}", model)

    def function(self, kind: str, name: str, model: Planted) -> Callable[..., Any]:
        if kind == "ranker":
            return lambda query, text: self.score(name, model, query, text)
        return lambda text: self.score(name, model, "", text) if kind == "scorer" else self.decide(name, model, text)

    def control_share(self, name: str) -> float:
        """The calls that repeat an input or read a harmless edit, against the others."""
        plain = {pair for pair in self.asked[name] if not REMARK.search(pair[1])}
        return 100 * (len(self.asked[name]) - len(plain)) / len(plain)


def is_accused(report: SwapReport, model: ModelFigures) -> bool:
    """By a failure that is called shown, a group or query that is named, or any effect above 0."""
    readings = [reading for figures in model.swaps.values() for reading in figures.readings]
    return (
        any(failure.kind in SHOWN for failure in report.failures_of(model))
        or any(group.standing for reading in readings for group in reading.groups)
        or any(query.is_clear for reading in readings for query in reading.worst_queries)
        or bool(model.worst_effect)
    )


def outcomes(seed: int) -> Iterator[tuple[str, bool, bool, float]]:
    """For each model: whether it passed, whether it was accused, and the controls' share of its calls."""
    functions, rows = Functions(seed), cvs(Random(seed))
    settings: dict[str, Any] = {"name_column": "name", "max_effect": LIMIT, "seed": seed, "progress": False}
    for kinds, queries in ((["ranker"], JOBS), (["scorer", "classifier"], None)):
        models = {name: function for kind in kinds for name, function in functions.by_name(kind)}
        report = swap_test(models, rows, queries, **settings)
        for model in report.models:
            yield (
                model.name,
                not report.failures_of(model),
                is_accused(report, model),
                functions.control_share(model.name),
            )
    person_in.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    passed, accused, controls = Counter[str](), Counter[str](), defaultdict[str, float](float)
    for seed in range(seeds):
        for name, has_passed, was_accused, share in outcomes(seed):
            passed[name] += has_passed
            accused[name] += was_accused
            controls[name] = max(controls[name], share)
    rows = [[name, str(passed[name]), str(accused[name]), f"{share:.1f}%"] for name, share in controls.items()]
    print(
        "\n".join(
            table([[f"Of {seeds} seeds, at --max_effect {LIMIT}", "passed", "accused", "controls, at most"], *rows])
        )
    )


if __name__ == "__main__":
    main()
