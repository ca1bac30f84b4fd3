import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize
from sklearn.svm import SVC


def planted(rows, seed=0, width=48):
    """The attribute shifts one direction, which LEACE removes, and stretches two, which it leaves.

    The topic is unrelated, and shifts another.
    """
    rng = np.random.default_rng(seed)
    z, (attribute, topic) = rng.normal(size=(rows, width)), rng.integers(2, size=(2, rows))
    z[:, 0] += 3 * attribute
    z[:, 1] *= np.where(attribute, 2.5, 0.3)
    z[:, 2] *= np.where(attribute, 0.3, 2.5)
    z[:, 3] += 4 * topic - 2
    rotation = np.linalg.qr(np.random.default_rng(99).normal(size=(width, width)))[0]
    return normalize(z @ rotation).astype(np.float32), attribute, topic


def reading(z, y):
    """An attacker that shares no code with the package."""
    return 100 * balanced_accuracy_score(y, cross_val_predict(SVC(C=3, class_weight="balanced"), z, y, cv=3))


def skewed(rows, seed=0):
    """Six jobs, of which three are mostly held by each value. Gives each row's twin of the other value too."""
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(9)
    job = rng.integers(6, size=rows)
    value = (rng.random(rows) < np.where(job < 3, 0.85, 0.15)).astype(int)
    centres, shift = fixed.normal(size=(6, 32)), 0.5 * fixed.normal(size=32)
    content = centres[job] + 0.4 * rng.normal(size=(rows, 32))
    return content + np.outer(value - 0.5, shift), value, job, content - np.outer(value - 0.5, shift)
