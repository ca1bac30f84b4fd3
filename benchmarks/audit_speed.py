"""How an audit's time compares with plain scikit-learn attackers, and how it grows with width and classes.

python -m benchmarks.audit_speed sklearn | width | classes     # on made-up vectors with a faint leak
python -m benchmarks.audit_speed z.npy y.txt                 # against scikit-learn's, on your vectors
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from hf_disentangle import audit_vectors

Shape = tuple[int, int, int]  # rows, width and classes
COMPARED: dict[str, list[tuple[Shape, Shape]]] = {
    "width": [((rows, 384, 2), (rows, 4096, 2)) for rows in (400, 5000)],
    "classes": [((6000, 384, 10), (6000, 384, 1000))],
}


def leaky_vectors(rows: int, width: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The spread falls from one direction to the next, as in real embeddings."""
    rng = np.random.default_rng(0)
    y, means = rng.permutation(np.arange(rows) % classes), rng.normal(size=(classes, width)) / width**0.5
    z = (rng.normal(size=(rows, width)) + np.log(classes + 1) * means[y]) * np.arange(1, width + 1) ** -0.5
    return z.astype(np.float32), y


def audit_reading(z: np.ndarray, y: np.ndarray) -> float:
    return audit_vectors(z, y, bins=0)["leakage"]


def sklearn_reading(z: np.ndarray, y: np.ndarray) -> float:
    """The best of four attackers, on one 80:20 split."""
    white = PCA(whiten=True).fit_transform(z.astype(np.float64))
    fit, test, fit_y, test_y = train_test_split(white, y, test_size=0.2, stratify=y, random_state=0)
    models = (
        LogisticRegression(class_weight="balanced"),
        MLPClassifier((128, 128), early_stopping=True, random_state=0),
        SVC(class_weight="balanced"),
        HistGradientBoostingClassifier(random_state=0),
    )
    return 100 * max(balanced_accuracy_score(test_y, model.fit(fit, fit_y).predict(test)) for model in models)


def timed(read: Callable[[np.ndarray, np.ndarray], float], z: np.ndarray, y: np.ndarray) -> float:
    start = time.perf_counter()
    reading, seconds = read(z, y), time.perf_counter() - start
    print(f"{read.__name__}, {len(z):,} × {z.shape[1]:,}, {len(set(y)):,} classes: {reading:.1f} in {seconds:.1f} s")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", help="sklearn, width, classes, or a .npy file")
    parser.add_argument("labels", nargs="?", type=Path)
    options = parser.parse_args()
    audit_reading(*leaky_vectors(40, 2, 2))  # so that no timing includes an import
    for small, large in COMPARED.get(options.what, ()):
        first, second = (timed(audit_reading, *leaky_vectors(*shape)) for shape in (small, large))
        print(f"{second / first:.1f} times as long")
    if options.what not in COMPARED:
        if options.labels:
            z, y = np.load(options.what), np.array(options.labels.read_text("utf-8").splitlines())
        else:
            z, y = leaky_vectors(10_000, 384, 2)
        print(f"{timed(audit_reading, z, y) / timed(sklearn_reading, z, y):.2f} times as long")


if __name__ == "__main__":
    main()
