"""One model under every swap: the plans, the answers, the controls, and the figures by each reading."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...metrics.swaps.effects import Repeats, discount_noise, mean_move, note_effects
from ...metrics.swaps.figures import SwapFigures, TwinExample
from ...metrics.swaps.groups import FALSE_ALARM
from ...metrics.swaps.layout import TwinLayout
from ...metrics.swaps.rankings import worst_of
from .answers import Answers
from .bench import UNANSWERED, SwapBench, SwapPlan
from .controls import Controls
from .observation import Observation
from .readings.base import OutputReading
from .readings.decisions import AnsweredReading
from .result import LongTexts, ModelFigures
from .scorers import System
from .searching import Search
from .single_texts import SingleTexts
from .task import Task

MOST_EXAMPLES = 3
NEARLY = 0.9
ALL_NOISE = "its answers to one text differ as often as its answers to different texts"


class AnsweredPlan(NamedTuple):
    plan: SwapPlan
    draws: list[Answers]
    calls: int


def task_of(system: System, bench: SwapBench) -> Task:
    return (Search if bench.queries and bench.candidates is None else SingleTexts)(system, bench)


def measure_model(system: System, bench: SwapBench) -> tuple[ModelFigures, np.ndarray]:
    """Also gives what two models are compared by."""
    task = task_of(system, bench)
    plans = [task.plan(swap) for swap in bench.store.swaps]
    task.check()
    answered = [ask(task, plan) for plan in plans]
    readings = task.readings([answers for swap in answered for answers in swap.draws])
    swaps, chance = {}, FALSE_ALARM / len(plans)
    for swap in answered:
        figures = swaps[swap.plan.figures.swap] = measure_swap(task, swap, readings, chance)
        if plan := task.closer_look(figures):
            closer, looked = measure_swap(task, ask(task, plan), readings, chance), set(plan.queries.tolist())
            others = [query for query in figures.worst_queries if query.row not in looked]
            figures.worst_queries = worst_of([*others, *closer.worst_queries])
            thin = {query: effect for query, effect in figures.thin_queries.items() if query not in looked}
            figures.thin_queries = thin | closer.thin_queries
        task.finish(figures)
    words = {reading.name: reading.words for reading in (*readings, AnsweredReading())}
    outcome, long, quality = readings[0].words.outcome, long_texts(system, bench), task.quality(readings)
    model = ModelFigures(system.name, outcome, swaps, words, system.method, system.calls, long, **quality)
    return model, task.choices(readings[0])


def ask(task: Task, plan: SwapPlan) -> AnsweredPlan:
    before = task.system.calls
    draws = [task.answers(plan.cases, plan.figures.swap, draw) for draw in range(task.args.repeats)]
    return AnsweredPlan(plan, draws, task.system.calls - before)


def long_texts(system: System, bench: SwapBench) -> list[LongTexts]:
    return [
        LongTexts(count, f"{feed.window.size} {feed.window.unit}", feed.chunker is not None)
        for feed in (stage.feed for stage in system.stages)
        if feed.window and (count := sum(feed.is_long(version.text) for version in bench.originals))
    ]


def measure_swap(task: Task, swap: AnsweredPlan, readings: Sequence[OutputReading], chance: float) -> SwapFigures:
    plan, figures, flaw = swap.plan, swap.plan.figures, None
    figures.reading = readings[0].name
    figures.unanswered = dict(Counter(gap for answers in swap.draws for gap in answers.gaps if gap))
    if figures.texts > 1:
        layout = TwinLayout(plan.twins[0])
        by_row = np.hstack([answers.answered.reshape(len(plan.twins), -1) for answers in swap.draws])
        if (by_row.any(1) != by_row.all(1)).any():
            readings = [*readings, AnsweredReading()]
        observations = [Observation(reading, plan, layout, swap.draws) for reading in readings]
        if unanswered := figures.texts - len(observations[0].contests.rows.counts):
            figures.untested[UNANSWERED], figures.texts = unanswered, figures.texts - unanswered
        if observations := [found for found in observations if len(found.contests.rows.counts) > 1]:
            controls = Controls(task, plan, observations, swap.calls)
            for observation in observations:
                target, name, texts = figures, observation.reading.name, len(observation.contests.rows.counts)
                if observation.reading is not readings[0]:
                    target = SwapFigures(figures.swap, figures.examined, texts, reading=name, kind=figures.kind)
                    figures.other_readings.append(target)
                flaw = note_reading(target, observation, controls, chance / len(readings)) or flaw
                if task.args.quotes and not any(reading.examples for reading in figures.readings):
                    target.examples = examples(observation)
    flaws = (flaw, *(reading.flaw for reading in readings))
    figures.obstacle = task.bench.obstacle(figures) or next(filter(None, flaws), None)
    return figures


def note_reading(figures: SwapFigures, observation: Observation, controls: Controls, chance: float) -> str | None:
    """Gives an obstacle, where the controls show one."""
    reading, contests = observation.reading, observation.contests
    layout, rows, are_shares = contests.layout, contests.rows, reading.are_shares
    repeats = [observation.moves(*control) for control in (controls.probe, controls.sample) if control]
    noises = np.concatenate([moves.sizes for moves in repeats])
    figures.repeated = len(noises)
    note_effects(figures, layout, rows, observation.sizes, are_shares)
    reading.note_outcomes(figures, contests, chance / 2 if noises.any() else chance, noises.max(initial=0.0))
    if controls.harmless and len(set((harmless := observation.moves(*controls.harmless)).texts)) > 1:
        figures.harmless = mean_move(harmless.texts, harmless.sizes, are_shares)
    if not noises.any():
        return None
    if len(set(repeats[-1].texts)) < 2:
        return "the model is random, and too few of the inputs that were read again got an answer"
    sample = Repeats(*repeats[-1], usual_size=noises[noises > 0].mean())
    moves = (observation.sizes, observation.between_twins(squared=True))
    discount_noise(figures, layout, rows, moves, sample, are_shares, chance / 2)
    between_texts = reading.sizes(contests.values - np.roll(contests.values, 1, 0)).mean()
    is_all_noise = (
        are_shares and not isinstance(reading, AnsweredReading) and sample.sizes.mean() > NEARLY * between_texts
    )
    return ALL_NOISE if is_all_noise else None


def examples(observation: Observation) -> list[TwinExample]:
    """The twins that are furthest apart, of different texts. Of two scores, the higher comes first."""
    plan, contests = observation.plan, observation.contests
    sizes, found = np.where(contests.layout.across, observation.sizes, 0.0), dict[int, TwinExample]()
    for row in np.argsort(-sizes.max((1, 2)), kind="stable").tolist():
        if len(found) == MOST_EXAMPLES or not sizes[row].any():
            break
        pair = sorted(divmod(sizes[row].argmax(), observation.width), key=lambda twin: -contests.values[row, twin, 0])
        planned = observation.kept[row]
        twins = [plan.twins[planned][observation.columns[row, twin]] for twin in pair]
        query = plan.cases[planned * observation.width].query or None
        example = TwinExample(100 * float(sizes[row].max()), {twin.group: twin.text for twin in twins}, query)
        found.setdefault(contests.documents[row], example)
    return list(found.values())
