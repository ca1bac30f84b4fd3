import torch
from torch import Tensor
from torch.nn.functional import one_hot

from .base import Objective, Rows

SHARPNESS = 1.7  # the widest Gaussian falls to exp(−1.7) at the mean squared distance


class HSIC(Objective):
    """`mean_{i≠j} k(z_i, z_j) · t_i·t_j`, where `t` is the centred one-hot attribute, scaled to a mean square of one.

    It is about zero when `z` tells nothing. No critic enters it: the classifier is trained only for the log.
    """

    description = "the Hilbert-Schmidt independence criterion (Gretton et al., 2005)"
    uses_critics = False

    def penalty(self, rows: Rows) -> Tensor:
        targets = one_hot(rows.y, self.config.num_classes).float()
        distances = squared_distances(rows.z)
        if rows.labels is None:
            return dependence(distances, targets, rows.weights)
        within = (
            rows.weights[members].sum()
            * dependence(distances[members][:, members], targets[members], rows.weights[members])
            for members in rows.labels.unique()[:, None] == rows.labels
        )
        return sum(within, 0 * rows.z.sum())


def squared_distances(z: Tensor) -> Tensor:
    z = z - z.mean(0)  # or an offset costs precision
    norms = z.square().sum(1)
    return torch.addmm(norms[:, None] + norms, z, z.T, alpha=-2)


def dependence(distances: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """HSIC from squared distances, with a linear kernel on `targets`, which may be soft labels or features of a number.

    Distances count relative to their mean, so shrinking `z` hides nothing.
    """
    weights = weights / weights.sum()
    targets = targets - weights @ targets
    spread = weights @ targets.square().sum(1)
    if spread < 1e-9:  # one value, or one row
        return 0 * distances.sum()
    pairs = torch.outer(weights, weights).fill_diagonal_(0)
    pairs /= pairs.sum()
    agreement = targets @ targets.T / spread
    # Without the diagonal the agreement has a small negative mean, which would reward drawing all rows together.
    agreement = pairs * (agreement - (pairs * agreement).sum())
    wide = (distances * (-SHARPNESS / (pairs * distances).sum().clamp(min=1e-12))).clamp(min=-20).exp()
    narrow = wide.square()
    return ((2 * wide + narrow * (4 + 10 * narrow)) * agreement).sum()
