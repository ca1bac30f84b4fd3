"""Ross's (2014) nearest-neighbour estimate of the mutual information between vectors and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.special import digamma

from ..data.labels import label_name
from ..data.matrices import Vectors, as_vectors
from ..data.vectors import require_same_index
from ..errors import UsageError

BLOCK_CELLS = 2**23
TIE_DRAWS = 32
MOST_SHUFFLED_ROWS = 3000  # the reading of noise only falls with more


def knn_mutual_information(z: Vectors, y: Sequence[object] | np.ndarray, k: int = 3) -> float:
    """Estimates the mutual information between vectors and their classes.

    It is `ψ(N) − mean ψ(N_y) + ψ(k) − mean ψ(m)`, clipped at zero. Distances are Euclidean, on `z` as given.
    `m` counts the other rows up to and including a row's `k`-th neighbour within its class. A class of `k` rows or
    fewer uses a smaller `k`, and blanks and a class of one are left out. Equal distances are put in random order, from
    a fixed seed. The estimate reads far too low in many dimensions: it can show a leak, but never that there is none.

    Args:
        z: An array, a tensor or a column of lists, with one vector for each row.
        y: Each row's class.
        k: How many neighbours to look at. More give a steadier estimate, and a more biased one.

    Returns:
        The estimate, in nats.

    Example:
        >>> z = [[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]]
        >>> round(knn_mutual_information(z, ["a", "a", "a", "b", "b", "b"], k=1), 2)
        0.78
    """
    if k < 1:
        raise UsageError(f"k must be 1 or more, not {k}.")
    require_same_index(z=z, y=y)
    z = as_vectors(z, len(y))
    cells = y if isinstance(y, np.ndarray) and y.dtype.kind in "biu" else np.array(list(map(label_name, y)))
    names, y, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    rows = np.argsort(y, kind="stable")
    rows = rows[((sizes > 1) & (names.astype(str) != ""))[y[rows]]]
    if not len(rows):
        raise UsageError("No class has two rows. Give labels that repeat, not ids.")
    y = y[rows]
    ks = np.minimum(k, sizes[y] - 1)
    closer, closer_in_class, tied, tied_in_class = neighbour_counts(z, rows, y, ks).T

    # In a random order of the tied rows, the number of other classes' rows before the wanted one is beta-binomial.
    wanted, rng = ks - closer_in_class, np.random.default_rng(0)
    shares = rng.beta(wanted, tied_in_class - wanted + 1, size=(TIE_DRAWS, len(y)))
    m = closer + wanted + rng.binomial(tied - tied_in_class, shares)
    return max(0.0, float(digamma(len(y)) - digamma(sizes[y]).mean() + digamma(ks).mean() - digamma(m).mean()))


def neighbour_counts(z: np.ndarray, rows: np.ndarray, y: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """Per row: the others closer than its `k`-th neighbour in class, and those as close; all, then in its class.

    One float32 matrix product ranks the distances. Any that its rounding could have misplaced are measured again.
    """
    counts = np.zeros((len(rows), 4), dtype=np.int64)
    twins = np.unique(
        [blake2b((z[row] + 0.0).tobytes(), digest_size=16).digest() for row in rows], return_inverse=True
    )[1]
    pairs = np.unique(twins * (y.max() + 1) + y, return_inverse=True)[1]
    counts[:, 2], counts[:, 3] = np.bincount(twins)[twins] - 1, np.bincount(pairs)[pairs] - 1
    unsettled = np.flatnonzero(counts[:, 3] < ks)  # for the rest, the neighbour is at distance zero

    points = centred_with_norms(z, rows)
    block_rows = max(256, BLOCK_CELLS // len(rows))
    for value in np.unique(y[unsettled]):
        members, k = slice(*np.searchsorted(y, [value, value + 1])), ks[y == value][0]
        queries = unsettled[y[unsettled] == value]
        for block in np.array_split(queries, -(-len(queries) // block_rows)):
            left = -2 * points[block]
            left[:, -1] = 1
            distances = left @ points.T  # squared, less the query's own squared norm
            distances[np.arange(len(block)), block] = np.inf
            radii = np.partition(distances[:, members], k - 1, axis=1)[:, k - 1]
            norms = points[block, -1]
            reach = 2 * np.sqrt(norms) + np.sqrt((radii + norms).clip(0))
            slack = (z.shape[1] + 8) * np.finfo(np.float32).eps * reach**2 + np.finfo(np.float32).tiny
            for row, line, low, high in zip(block, distances, radii - slack, radii + slack, strict=True):
                near = np.flatnonzero(line <= high)
                doubtful = near[line[near] >= low]
                counts[row] = len(near) - 1, k - 1, 1, 1
                if len(doubtful) > 1:
                    exact = np.square(z[rows[doubtful]] - z[rows[row]].astype(np.float64)).sum(1)
                    in_class = y[doubtful] == value
                    sure_in_class = np.count_nonzero(y[near] == value) - in_class.sum()
                    radius = np.sort(exact[in_class])[k - 1 - sure_in_class]
                    closer, tied = exact < radius, exact == radius
                    counts[row, :2] = len(near) - len(doubtful) + closer.sum(), sure_in_class + closer[in_class].sum()
                    counts[row, 2:] = tied.sum(), tied[in_class].sum()
    return counts


def centred_with_norms(z: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows in float32, centred and scaled, each followed by its squared norm."""
    centre = np.median(z[rows[:: max(1, len(rows) // 1000)]].astype(np.float64), axis=0)
    scale = max(np.abs(z.max(0) - centre).max(), np.abs(z.min(0) - centre).max()) or 1.0
    points = np.empty((len(rows), z.shape[1] + 1), dtype=np.float32)
    for start in range(0, len(rows), 4096):
        part = (z[rows[start : start + 4096]] - centre) / scale
        points[start : start + 4096] = np.column_stack([part, np.square(part).sum(1)])
    return points


def entropy(y: np.ndarray) -> float:
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return float(-(shares * np.log(shares)).sum())


@dataclass(frozen=True)
class HealthCheck:
    """The estimate in nats and as a share of the entropy `H(Y)`, beside what it reads when the labels are shuffled."""

    mutual_information: float
    mutual_information_share: float
    mutual_information_shuffled: float
    entropy: float

    @classmethod
    def of(cls, z: np.ndarray, y: np.ndarray, seed: int = 0, k: int = 3) -> "HealthCheck":
        estimate, most = knn_mutual_information(z, y, k), entropy(y)
        step = -(-len(y) // MOST_SHUFFLED_ROWS)
        shuffled = knn_mutual_information(z[::step], np.random.default_rng(seed).permutation(y)[::step], k)
        return cls(estimate, estimate / most if most else 0.0, shuffled, most)
