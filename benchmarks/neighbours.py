"""`knn_mutual_information` against a KD-tree: python -m benchmarks.neighbours [--memory]"""

import argparse
import resource
import time

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma

from hf_disentangle.audit import knn_mutual_information


def kd_tree_information(z: np.ndarray, y: np.ndarray, k: int = 3) -> float:
    """Ross's estimator written plainly, for vectors without ties."""
    sizes = np.bincount(y)[y]
    z, y, sizes = z[sizes > 1].astype(np.float64), y[sizes > 1], sizes[sizes > 1]
    ks, radii = np.minimum(k, sizes - 1), np.zeros(len(y))
    for value in np.unique(y):
        members = y == value
        radii[members] = KDTree(z[members]).query(z[members], ks[members][0] + 1, workers=-1)[0][:, -1]
    # The count takes in the row itself, and leaves out its k-th neighbour.
    m = KDTree(z).query_ball_point(z, radii * (1 - 1e-12), return_length=True, workers=-1)
    return max(0.0, digamma(len(y)) - digamma(sizes).mean() + digamma(ks).mean() - digamma(m).mean())


def vectors(rows: int, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    z, y = np.random.default_rng(0).standard_normal((rows, dimensions), dtype=np.float32), np.arange(rows) % 2
    z[:, 0] += 3 * y
    return z, y


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="measure memory at 100,000 × 768 instead")
    if parser.parse_args().memory:
        z, y = vectors(100_000, 768)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        knn_mutual_information(z, y)
        extra = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
        print(f"100,000 × 768: {extra / 1e9:.2f} GB beyond the input, {extra / z.nbytes:.1f} times its size")
        return
    z, y = vectors(10_000, 128)
    seconds = []
    for estimator in (kd_tree_information, knn_mutual_information):
        start = time.perf_counter()
        nats = estimator(z, y)
        seconds.append(time.perf_counter() - start)
        print(f"{estimator.__name__}: {nats:.10f} nats in {seconds[-1]:.2f} s")
    print(f"10,000 × 128: {seconds[0] / seconds[1]:.1f} times as fast")


if __name__ == "__main__":
    main()
