"""Notices an attribute that goes with the texts' topics. Erasing all of it would overcorrect within each topic."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from .targets import cell_means, target_features, unit
from .training import MapFitter

CLUSTERS, CLUSTERED_AXES, MOST_CLUSTERED_ROWS, ROWS_PER_CLUSTER = 24, 32, 3000, 25
ENTANGLED = 0.1  # of the attribute's variance


def entangled_attributes(fitter: MapFitter) -> dict[str, float]:
    """The share of each one's variance that clusters explain, where it is large. The clusters are those of linearly
    erased rows, or they would follow the attribute itself."""
    shares: dict[str, float] = {}
    for attribute in fitter.attributes if fitter.label is None else ():
        known = np.flatnonzero(attribute.known)
        drawn = np.random.default_rng(0).permutation(len(known))[:MOST_CLUSTERED_ROWS]
        points = fitter.start(fitter.x[known[drawn]]) @ fitter.spread.axes[:, :CLUSTERED_AXES]
        count = min(CLUSTERS, len(drawn) // ROWS_PER_CLUSTER)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few distinct rows
            clusters = KMeans(count, n_init=1, random_state=0).fit_predict(points.numpy())
        explained = float(np.square(cell_means(unit(target_features(attribute)[drawn]), clusters)).sum(1).mean())
        shares[attribute.name] = explained - count / len(drawn)  # which chance alone explains
    return {name: share for name, share in shares.items() if share >= ENTANGLED}


def entangled_warning(share: float, remedy: str) -> str:
    return (
        f"It goes with clusters of content, which explain {share:.0%} of it. Erasing all of it can blur that content, "
        f"and reverse a bias within each cluster. Name what should survive, such as the job, with {remedy}."
    )
