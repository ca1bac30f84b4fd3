"""The shape of the vectors, apart from any attribute."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

CLUSTER_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16)
MOST_CLUSTERED_ROWS = 2000
WIDEST_CLUSTERED = 384  # a random projection of a wider vector keeps its distances


def unit_spread(z: np.ndarray) -> np.ndarray:
    centred = z - z.mean(0, dtype=np.float64)
    return centred / (np.sqrt(np.square(centred).sum()) or 1.0)


def within_cluster_curve(z: np.ndarray, seed: int) -> dict[int, float]:
    """By number of k-means clusters, the within-cluster sum of squares as a share of the total (Shibaev et al., 2023).

    A steep fall means a few dense clusters, and a flat curve a cloud.
    """
    rng = np.random.default_rng(seed)
    z = unit_spread(z[rng.permutation(len(z))[:MOST_CLUSTERED_ROWS]]).astype(np.float32)
    if z.shape[1] > WIDEST_CLUSTERED:
        z = unit_spread(z @ rng.standard_normal((z.shape[1], WIDEST_CLUSTERED), np.float32)).astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct rows than clusters
        return {k: float(KMeans(k, n_init=1, random_state=seed).fit(z).inertia_) for k in CLUSTER_COUNTS if k <= len(z)}


def main_plane(z: np.ndarray) -> np.ndarray:
    """The first two principal components. One that the data lacks is zero."""
    z, plane = unit_spread(z), np.zeros((len(z), 2))
    if z.any():
        plane[:, : z.shape[1]] = PCA(min(2, z.shape[1]), random_state=0).fit_transform(z)
    return plane
