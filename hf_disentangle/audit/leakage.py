"""Runs the attackers, and reports the strongest on rows that neither fitted nor chose it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import norm
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from .attackers import ATTACKERS, Attacker, Split
from .attackers.mlp import mlp
from .attackers.ngrams import ngram_attackers
from .exposure import Exposure, measure_exposure
from .intervals import Z_95, Estimate, balanced_accuracy, recalls
from .mutual_information import entropy
from .outliers import emptiness
from .overfit import FITTED_ROWS_NOTE, means_match_too_well
from .regression import RankCorrelation, measure_regression
from .sample import Sample
from .sensitivity import expected_reading
from .splitting import FOLDS, assign_folds, one_per_group
from .views import Views
from .weights import class_weights

COMBINED = "combined"
FAR_BELOW = 1.75  # margins; cross-fitting on noise leans a little below chance
MOST_NAMED_ROWS = 10
MOST_OUTLIERS = 0.25  # of the rows; more are a clump, such as a confident classifier's other class
FEWER_ROWS = (0.25, 0.5)
MOST_CALIBRATED_CELLS = 500_000  # rows times classes
thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class Leakage:
    """The strongest attacker's balanced accuracy, in percent, on `rows` held-out rows.

    `tests` counts the attacks that an audit runs beside this one, among which luck would favour some.
    """

    strongest: Estimate
    chance: float
    rows: int
    fit_rows: int
    tests: int = 1
    left_out: tuple[str, ...] = ()  # classes with too few rows
    exposure: Exposure | None = None
    rarest: tuple[str, int] | None = None  # the class with the fewest scored rows, and their number
    width: int = 0  # the directions in which the vectors vary
    rows_per_class: float = 1.0  # to fit on, as a harmonic mean
    obstacles: tuple[str, ...] = ()  # why the attack was not the one promised
    looks_fitted: bool = False
    lookup_gain: float = 0.0  # in points, if equal vectors that were taken for copies are not

    WIDEST_CONCLUSIVE_MARGIN: ClassVar[float] = 7.5  # points

    @property
    def above_chance(self) -> float:
        return self.strongest.value - self.chance

    @property
    def luck(self) -> float:
        """The points by which chance alone may move the reading, allowing for the number of tests."""
        return self.strongest.margin * (float(norm.isf(0.025 / self.tests)) / Z_95 if self.tests > 1 else 1)

    @property
    def is_far_below_chance(self) -> bool:
        """Then an attacker need only turn its guesses round."""
        return -self.above_chance > FAR_BELOW * self.luck

    @property
    def is_precise(self) -> bool:
        return self.strongest.margin <= self.WIDEST_CONCLUSIVE_MARGIN

    @property
    def leaks_on_average(self) -> bool:
        return self.above_chance > self.luck or self.is_far_below_chance

    @property
    def verdict(self) -> str:
        if self.leaks_on_average or (self.exposure and self.exposure.share):
            return "leak_found"
        return "none_found" if self.is_precise and not (self.left_out or self.obstacles) else "too_few_rows"

    def would_read(self, points: float, growth: float = 1.0) -> float:
        """What attackers with `growth` times these rows would read of a true leak of `points`."""
        return expected_reading(points, max(2, round(100 / self.chance)), self.width, growth * self.rows_per_class)

    def to_json(self) -> dict[str, Any]:
        counts = {"chance": self.chance, "rows": self.rows, "fit_rows": self.fit_rows}
        exposure = {"exposure": self.exposure.to_json()} if self.exposure else {}
        return {"verdict": self.verdict, **self.strongest.to_json("leakage"), **counts, **exposure}


class CurvePoint(NamedTuple):
    share: float  # of the rows that the attackers could fit on
    fit_rows: int
    reading: Estimate


@dataclass(frozen=True)
class Attack:
    """All that the attackers found. `log_probabilities` are held-out, for the sample's rows in `scored`."""

    leakage: Leakage
    chosen: list[str]
    attackers: dict[str, Estimate]
    recalls: dict[str, Estimate]
    class_rows: dict[str, int]
    information_lower_bound: float
    scored: np.ndarray
    log_probabilities: np.ndarray
    notes: list[str]
    regression: RankCorrelation | None = None
    curve: tuple[CurvePoint, ...] = ()

    @property
    def verdict(self) -> str:
        """By the average, the worst case and the regression together."""
        is_ranked = self.regression and self.regression.is_leak(self.leakage.tests)
        return "leak_found" if is_ranked else self.leakage.verdict

    @property
    def still_rises(self) -> bool:
        """Whether the reading grew with the rows by more than luck explains."""
        if len(self.curve) < 2 or not self.leakage.is_precise:
            return False
        first, last = self.curve[0].reading, self.curve[-1].reading
        return last.value - first.value > max(1.0, 0.75 * float(np.hypot(first.margin, last.margin)))

    @property
    def strongest_attacker(self) -> str:
        return max(self.chosen, key=self.chosen.count)

    def to_json(self) -> dict[str, Any]:
        curve = [
            {"share": share, "fit_rows": rows, **reading.to_json("leakage")} for share, rows, reading in self.curve
        ]
        return {
            **self.leakage.to_json(),
            "verdict": self.verdict,
            "left_out_classes": list(self.leakage.left_out),
            "obstacles": list(self.leakage.obstacles),
            **({"regression": self.regression.to_json()} if self.regression else {}),
            **({"learning_curve": curve} if curve else {}),
            "strongest_attacker": self.strongest_attacker,
            "attackers": {name: estimate.to_json("leakage") for name, estimate in self.attackers.items()},
            "per_class": {
                name: {**recall.to_json("recall"), "rows": self.class_rows[name]}
                for name, recall in self.recalls.items()
            },
            "notes": self.notes,
        }


def measure_leakage(
    z: np.ndarray,
    sample: Sample,
    seed: int = 0,
    attackers: Mapping[str, Attacker] | None = None,
    row_weights: np.ndarray | None = None,
    *,
    in_full: bool = False,
    numbers: np.ndarray | None = None,
    tests: int = 1,
) -> Attack:
    """Cross-fits over the sample's rows or, if it has test rows, fits on the rest and scores those.

    `row_weights`, one for each of the sample's rows, apply to the fits and to the attackers' accuracies.
    `in_full` adds the readings from fewer rows, the check for an eraser's own rows and, given `numbers`, a regression.
    """
    attackers = attackers or ATTACKERS | (ngram_attackers(sample.texts) if sample.texts else {})
    y, groups, is_test = sample.y, sample.groups, sample.is_test
    splits = [replace(split, row_weights=row_weights) for split in plan_splits(y, groups, is_test, seed)]
    z = z[sample.rows]
    views = Views.of(z)
    scores = np.zeros((len(attackers), len(y), y.max() + 1), dtype=np.float32)
    smaller = smaller_splits(y, groups, is_test, seed) if in_full else {}
    smaller_scores = np.zeros((len(smaller), *scores.shape), dtype=np.float32)
    every, places = [*splits, *smaller.values()], [*[scores] * len(splits), *smaller_scores]
    for index, attacker in enumerate(tqdm(attackers.values(), "Attacking", leave=False, delay=2, disable=None)):
        for split, place, part in zip(every, places, attacker(views, y, every), strict=True):
            place[index, split.scored] = part - part.mean(1, keepdims=True)

    names, chosen = [*attackers, COMBINED], []
    candidates, best = np.zeros((len(names), *scores.shape[1:]), dtype=np.float32), np.zeros(scores.shape[1:])
    reported = splits if is_test is None else splits[1:]
    for split in reported:
        others = np.concatenate([other.scored for other in splits if other is not split])
        members = [slice(index, index + 1) for index in range(len(attackers))] + [slice(None)]
        weights = split.weights(y, others)
        blends = np.stack([blend(scores[member], y, others, weights, np.arange(len(y))) for member in members])
        merits = np.array([weights @ (log_p[others].argmax(1) == y[others]) for log_p in blends])
        # The combination is usually best, so one attacker must beat it by more than a standard error.
        merits[-1] += np.sqrt(weights @ weights) / 2
        winner = int(merits.argmax())
        candidates[:, split.scored], best[split.scored] = blends[:, split.scored], blends[winner, split.scored]
        chosen.append(names[winner])

    rows = np.sort(np.concatenate([split.scored for split in reported]))
    truth, crossed = y[rows], is_test is None
    counted = None if row_weights is None else row_weights[rows]
    under_prior = log_softmax(best[rows] + np.log(np.bincount(truth)), axis=1)
    guesses, class_rows = best[rows].argmax(1), dict(zip(sample.classes, np.bincount(truth).tolist(), strict=True))
    independent = rows[one_per_group(groups[rows])]
    base = None if row_weights is None else row_weights[independent]
    looks_fitted = in_full and means_match_too_well(views.principal, y, groups, is_test)
    attack = Attack(
        Leakage(
            strongest=balanced_accuracy(guesses, truth, groups[rows], crossed, counted),
            chance=100 / (int(y.max()) + 1),
            rows=len(rows),
            fit_rows=round(np.mean([len(split.fit) for split in reported])),
            tests=tests,
            left_out=sample.left_out,
            exposure=measure_exposure(candidates[:, independent], y[independent], sample.classes, tests, base),
            rarest=min(class_rows.items(), key=lambda pair: pair[1]),
            width=views.width,
            rows_per_class=float(1 / np.mean(1 / np.bincount(y[reported[0].fit]))),
            obstacles=(*sample.obstacles, *filter(None, [emptiness(z)])),
            looks_fitted=looks_fitted,
            lookup_gain=sample.lookup_gain,
        ),
        chosen=chosen,
        attackers={
            name: balanced_accuracy(candidate[rows].argmax(1), truth, groups[rows], crossed, counted)
            for name, candidate in zip(names, candidates, strict=True)
        },
        recalls=dict(zip(sample.classes, recalls(guesses == truth, truth, groups[rows], crossed), strict=True)),
        class_rows=class_rows,
        information_lower_bound=max(0.0, entropy(truth) + float(under_prior[np.arange(len(rows)), truth].mean())),
        scored=rows,
        log_probabilities=best[rows],
        notes=sample.notes + odd_rows(z, views, sample.places) + ([FITTED_ROWS_NOTE] if looks_fitted else []),
    )
    if not in_full:
        return attack
    curve = [
        CurvePoint(share, len(split.fit), combined_reading(split_scores, y, groups, split.scored))
        for (share, split), split_scores in zip(smaller.items(), smaller_scores, strict=True)
    ]
    return replace(
        attack,
        regression=None if numbers is None else measure_regression(views, numbers, groups, reported),
        curve=(*curve, CurvePoint(1.0, attack.leakage.fit_rows, attack.leakage.strongest)),
    )


def odd_rows(z: np.ndarray, views: Views, places: np.ndarray) -> list[str]:
    """Notes that name them, counting from 1."""
    outliers = views.outliers if len(views.outliers) <= MOST_OUTLIERS * len(z) else views.outliers[:0]
    kinds = {
        "Vectors with values far beyond the others', which the attackers saw pulled in": places[outliers],
        "Vectors of zeros": places[~z.any(1) & (z.shape[1] > 1)],
    }
    return [
        f"{what}: {len(rows):,}. Check row {', '.join(map(str, np.sort(rows)[:MOST_NAMED_ROWS] + 1))}"
        f"{' and others' if len(rows) > MOST_NAMED_ROWS else ''}."
        for what, rows in kinds.items()
        if len(rows)
    ]


def smaller_splits(y: np.ndarray, groups: np.ndarray, is_test: np.ndarray | None, seed: int) -> dict[float, Split]:
    """One split for each share of the usual fit rows that still holds every class."""
    rng, splits = np.random.default_rng([seed, 1]), {}
    rows, parts = (np.arange(len(y)), FOLDS) if is_test is None else (np.flatnonzero(~is_test), 4)
    quarters = assign_folds(y[rows], groups[rows], parts, rng)
    for share in FEWER_ROWS:
        fit = rows[quarters < 4 * share]
        scored = np.setdiff1d(rows, fit) if is_test is None else np.flatnonzero(is_test)
        if len(np.unique(y[fit])) == y.max() + 1 and len(np.unique(groups[scored])) > 1:
            splits[share] = new_split(fit, scored, y, groups, rng)
    return splits


def combined_reading(scores: np.ndarray, y: np.ndarray, groups: np.ndarray, rows: np.ndarray) -> Estimate:
    """Each half of the rows is read by the attackers' blend as the other half calibrates it."""
    halves, guesses = assign_folds(y[rows], groups[rows], 2, np.random.default_rng(0)), np.zeros(len(rows), dtype=int)
    for half in (halves == 0, halves == 1):
        guesses[half] = blend(scores, y, rows[~half], class_weights(y[rows[~half]]), rows[half]).argmax(1)
    return balanced_accuracy(guesses, y[rows], groups[rows], crossed=False)


def paper_attacker_accuracy(z: np.ndarray, sample: Sample, seed: int = 0) -> float:
    """The first paper's measure: its perceptron alone, on the vectors as they are. Shrunken directions escape it."""
    splits = plan_splits(sample.y, sample.groups, sample.is_test, seed)[0 if sample.is_test is None else 1 :]
    raw = Views(*[z[sample.rows].astype(np.float32)] * 3)
    guesses = np.concatenate(mlp(raw, sample.y, splits)).argmax(1)
    rows = np.concatenate([split.scored for split in splits])
    return balanced_accuracy(guesses, sample.y[rows], sample.groups[rows], sample.is_test is None).value


def plan_splits(y: np.ndarray, groups: np.ndarray, is_test: np.ndarray | None, seed: int) -> list[Split]:
    """A split per fold; or, with a test set, one to choose the attacker and one to score it."""
    rng = np.random.default_rng(seed)
    rows = np.arange(len(y)) if is_test is None else np.flatnonzero(~is_test)
    folds = assign_folds(y[rows], groups[rows], FOLDS, rng)
    sides = [(rows[folds != fold], rows[folds == fold]) for fold in range(FOLDS)]
    if is_test is not None:
        sides = [sides[0], (rows, np.flatnonzero(is_test))]
    return [new_split(fit, scored, y, groups, rng) for fit, scored in sides if len(scored)]


def new_split(
    fit: np.ndarray, scored: np.ndarray, y: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> Split:
    """An eighth of the fit rows is for early stopping."""
    return Split(fit, scored, assign_folds(y[fit], groups[fit], 8, rng) == 0, int(rng.integers(2**31)))


def blend(scores: np.ndarray, y: np.ndarray, rows: np.ndarray, weights: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Calibrated log-probabilities for `read`: a positive weight per attacker and a bias per class, fit on `rows`."""
    count, classes = len(scores), scores.shape[2]
    # With very many classes, a part of the rows gives the few weights, and is too little for the biases.
    step = -(-len(rows) * classes // MOST_CALIBRATED_CELLS)
    seen, truth, weights = scores[:, rows[::step]], y[rows[::step]], weights[::step]
    spreads, biases = seen.std((1, 2)), classes if step == 1 else 1
    spreads[spreads < 1e-9] = np.inf  # one that abstained on these rows has earned no say on the others
    seen = np.ascontiguousarray((seen / spreads[:, None, None]).transpose(0, 2, 1), dtype=np.float64)
    seen, places = seen.reshape(count, -1), (truth, np.arange(len(truth)))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (parameters[:count] @ seen).reshape(classes, -1) + parameters[count:, None]
        logits -= logits.max(0)
        odds = np.exp(logits)  # by hand, since SciPy's checks cost more than these small sums
        totals = odds.sum(0)
        error = odds * (weights / totals)
        error[places] -= weights
        gradient = np.concatenate([seen @ error.ravel(), error.reshape(biases, -1).sum(1)])
        return parameters @ parameters / 2 + weights @ (np.log(totals) - logits[places]), gradient + parameters

    bounds = [(1e-3, None)] * count + [(None, None)] * biases
    with thread_pools().limit(limits=1, user_api="blas"):  # on such small products, two threads take six times as long
        fitted = minimize(loss, np.r_[np.full(count, 0.1), np.zeros(biases)], jac=True, bounds=bounds).x
    scales, shifts = (part.astype(scores.dtype) for part in (fitted[:count] / spreads, fitted[count:]))
    return log_softmax(np.tensordot(scales, scores, 1)[read] + shifts, axis=1)
