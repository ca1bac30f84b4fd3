"""A default audit against four stock scikit-learn attackers on one 80:20 split of the same vectors.

python -m benchmarks.audit_speed z.npy y.txt
"""

import argparse
import time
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


def stock_reading(z: np.ndarray, y: list[str]) -> float:
    white = PCA(whiten=True).fit_transform(z.astype(np.float64))
    fit, test, fit_y, test_y = train_test_split(white, y, test_size=0.2, stratify=y, random_state=0)
    models = (
        LogisticRegression(class_weight="balanced"),
        MLPClassifier((128, 128), early_stopping=True, random_state=0),
        SVC(class_weight="balanced"),
        HistGradientBoostingClassifier(random_state=0),
    )
    return 100 * max(balanced_accuracy_score(test_y, model.fit(fit, fit_y).predict(test)) for model in models)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    z, y = np.load(options.vectors), options.labels.read_text("utf-8").splitlines()
    start = time.perf_counter()
    ours = audit_vectors(z, y)["leakage"]
    middle = time.perf_counter()
    stock = stock_reading(z, y)
    seconds, stock_seconds = middle - start, time.perf_counter() - middle
    print(
        f"The audit reads {ours:.1f} in {seconds:.0f} s, and the stock attackers {stock:.1f} in {stock_seconds:.0f} s"
    )
    print(f"{len(z):,} × {z.shape[1]}: {seconds / stock_seconds:.2f} times as long")


if __name__ == "__main__":
    main()
