"""A second opinion on the critics' buffer, from a classifier that the encoder was never trained against."""

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from ..objectives.critics import Critics
from ..objectives.whitening import RunningWhitener

MOST_ROWS, FOLDS, FEWEST_OF_A_VALUE = 2048, 4, 16


def probe_guesses(critics: Critics) -> np.ndarray:
    """Each buffered row's value, its label, and the guess of a probe that was fitted on other rows.

    It is empty unless two values have enough rows. The probe whitens, whether or not the critics do.
    """
    rows = min(int(critics.counts.sum()), MOST_ROWS)
    z, ids = critics.recent_z[:rows].cpu(), critics.recent_ids[:rows].cpu().numpy()
    kept = np.bincount(ids[:, 0])[ids[:, 0]] >= FEWEST_OF_A_VALUE
    z, ids = z[kept], ids[kept]
    if len(np.unique(ids[:, 0])) < 2 or not z.isfinite().all():
        return np.zeros((0, 3), dtype=int)
    whitener = RunningWhitener(z.shape[1])
    whitener.observe(z)
    # Each pair of value and label counts equally, so that the probe gains nothing by reading the label.
    weights = compute_sample_weight("balanced", np.unique(ids, axis=0, return_inverse=True)[1].reshape(-1))
    guesses = cross_val_predict(
        SVC(), whitener(z).numpy(), ids[:, 0], cv=StratifiedKFold(FOLDS), params={"sample_weight": weights}
    )
    return np.column_stack([ids, guesses])
