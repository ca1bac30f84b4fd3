"""The attackers that need no further call of the model. Each scores every suspect for each vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ...data.matrices import unit_length
from .rows import Rows
from .scoring import credit

ROUNDING = 1e-5  # of a vector's length: a batch's padding alone moves a vector by less
SIGNATURE_RIDGE = 0.3
SHRINKAGES = (1e-6, 1e-3, 0.03, 0.2, 1.0)  # of the mean variance
LEEWAYS = (0.25, 0.0)
CHOOSING_EVERY = 5  # of the attacker's texts, one in this many chooses its settings


def rounding_of(vectors: np.ndarray) -> float:
    return ROUNDING * float(np.linalg.norm(vectors, axis=1).mean())


def indicators(numbers: np.ndarray, count: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)), (len(numbers), count))


def text_means(vectors: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean vector of each distinct frame, and each row's place among them."""
    _, places, sizes = np.unique(frames, return_inverse=True, return_counts=True)
    return indicators(places, len(sizes)).T @ vectors / sizes[:, None], places


def name_effects(vectors: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """How each vector differs from the others of its frame. What rounding could explain is zero."""
    means, places = text_means(vectors, frames)
    effects = vectors - means[places]
    return effects * (np.linalg.norm(effects, axis=1, keepdims=True) > rounding_of(vectors))


class NameMatcher:
    """Compares the vector with that of each bare name, as a search for the name would.

    `sides` has the names' vectors in each way that the model can read them. The best on the fit rows is kept.
    """

    def __init__(self, sides: Sequence[np.ndarray], vectors: np.ndarray, rows: Rows) -> None:
        self.centre = vectors.mean(0)
        centred = [unit_length(names - names.mean(0)) for names in sides]
        self.names = max(centred, key=lambda names: np.sum((vectors - self.centre) * names[rows.suspects]))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.names.T


def fit_signatures(vectors: np.ndarray, rows: Rows, likeness: np.ndarray) -> np.ndarray:
    """What each suspect adds to a text's vector, by kernel ridge regression with an intercept for every frame."""
    effects = name_effects(vectors, rows.frames)
    if not effects.any():
        return np.zeros((len(likeness), vectors.shape[1]))
    _, places, sizes = np.unique(rows.frames, return_inverse=True, return_counts=True)
    suspects = indicators(rows.suspects, len(likeness))
    by_frame = suspects.T @ indicators(places, len(sizes))
    design = suspects.T @ suspects - (by_frame / sizes) @ by_frame.T
    system = design @ likeness + SIGNATURE_RIDGE * np.eye(len(likeness))
    signatures = likeness @ np.linalg.solve(system, suspects.T @ effects)
    return signatures - signatures.mean(0)


class Spread:
    """The covariance of what hides a name: the wording, and any noise of the standard deviation `noise`."""

    def __init__(self, covariance: np.ndarray, noise: float, rounding: float) -> None:
        variances, self.axes = np.linalg.eigh(covariance)
        self.variances, self.floor = variances.clip(0), noise**2 + rounding**2 + 1e-30

    def scales(self, shrinkage: float) -> np.ndarray:
        return (self.variances + shrinkage * self.variances.mean() + self.floor) ** -0.5

    def whitening(self, shrinkage: float) -> np.ndarray:
        return self.axes * self.scales(shrinkage)

    def best_shrinkage(self, offsets: np.ndarray, signatures: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
        """Its merit, and itself. The right suspects' ranks tell a faint leak sooner than first places do."""
        offsets, signatures = offsets @ self.axes, signatures @ self.axes

        def merit(shrinkage: float) -> float:
            scores = closeness(offsets * self.scales(shrinkage), signatures * self.scales(shrinkage))
            return -float(np.log((scores >= scores[np.arange(len(truth)), truth, None]).sum(1)).mean())

        return max((merit(shrinkage), shrinkage) for shrinkage in SHRINKAGES)


def covariance_of(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(0)
    return centred.T @ centred / len(vectors)


def closeness(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Minus half the squared distance of each pair, but for a term that is the same in all of a row."""
    return vectors @ others.T - np.square(others).sum(1) / 2


@dataclass
class FittedReader:
    """Learns each suspect's signature, and looks for it where the wording varies least: linear discriminant analysis.

    A name weighs more in a short text than in a long one, so its strength is left open, with the variance `leeway`.
    """

    centre: np.ndarray
    signatures: np.ndarray
    whitening: np.ndarray
    leeway: float = 0.0

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        rows: Rows,
        signatures_of: Callable[[np.ndarray, Rows], np.ndarray],
        noise: float,
        snippets: np.ndarray | None = None,
    ) -> "FittedReader":
        """A few hundred texts are too few to show how wording varies, so the vectors of `snippets` may help with that.

        Its settings are chosen on some of the rows, and then it is fitted on all.
        """
        helps: list[np.ndarray | float] = [0.0] if snippets is None else [0.0, covariance_of(snippets)]
        rounding = rounding_of(vectors)

        def parts(chosen: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            signatures = signatures_of(vectors[chosen], rows.take(chosen))
            wording = vectors[chosen] - signatures[rows.suspects[chosen]]
            return wording.mean(0), signatures, covariance_of(wording)

        is_spare = spare_rows(rows)
        centre, signatures, covariance = parts(~is_spare)
        spare, truth = with_noise(vectors[is_spare], noise, 0), rows.suspects[is_spare]
        spreads = [Spread(covariance + each, noise, rounding) for each in helps]
        (_, shrinkage), best = max(
            (spread.best_shrinkage(spare - centre, signatures, truth), index) for index, spread in enumerate(spreads)
        )
        trial = partial(cls, centre, signatures, spreads[best].whitening(shrinkage))
        leeway = max(LEEWAYS, key=lambda leeway: credit(trial(leeway)(spare), truth).sum())
        centre, signatures, covariance = parts(slice(None))
        return cls(centre, signatures, Spread(covariance + helps[best], noise, rounding).whitening(shrinkage), leeway)

    @cached_property
    def whitened_signatures(self) -> np.ndarray:
        return self.signatures @ self.whitening

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors, signatures = (vectors - self.centre) @ self.whitening, self.whitened_signatures
        if not self.leeway:
            return closeness(vectors, signatures)
        precisions = np.square(signatures).sum(1) + 1 / self.leeway
        strengths = (vectors @ signatures.T + 1 / self.leeway).clip(0) / precisions
        return precisions * strengths**2 - np.log(precisions)


def spare_rows(rows: Rows) -> np.ndarray:
    """Whole frames, unless there are only a few."""
    places = np.unique(rows.frames, return_inverse=True)[1]
    return (places if places.max() >= 10 * CHOOSING_EVERY else np.arange(rows.size)) % CHOOSING_EVERY == 0


def with_noise(vectors: np.ndarray, noise: float, seed: int) -> np.ndarray:
    return vectors + np.random.default_rng(seed).normal(0, noise, vectors.shape) if noise else vectors
