"""The closed-form part: least-squares concept erasure (LEACE; Belrose et al., 2023), a projection, and the axes."""

from dataclasses import dataclass

import torch
from torch import Tensor

RANK_FLOOR = 1e-6  # of the largest variance: below it, a direction holds only float32 rounding


@dataclass(frozen=True)
class Spread:
    """The rows' mean, and their variances along their principal axes, widest first."""

    mean: Tensor
    variances: Tensor
    axes: Tensor

    @classmethod
    def of(cls, x: Tensor) -> "Spread":
        mean = x.mean(0)
        covariance = x.new_zeros(x.shape[1], x.shape[1], dtype=torch.float64)
        for part in x.split(4096):
            covariance += (part - mean).T @ (part - mean)
        variances, axes = torch.linalg.eigh(covariance / len(x))
        real = variances > max(RANK_FLOOR * float(variances[-1]), 1e-12)
        return cls(mean, variances[real].flip(0).float(), axes[:, real].flip(1).float())

    def axes_holding(self, share: float) -> int:
        """How many axes hold that share of the variance."""
        return int((self.variances.cumsum(0) < share * self.variances.sum()).sum()) + 1


@dataclass(frozen=True)
class LinearErasure:
    """`x − (x − mean) · reads · writes`: each column of `reads` scores the attribute, and `writes` takes it off."""

    mean: Tensor
    reads: Tensor
    writes: Tensor

    @classmethod
    def fit(cls, x: Tensor, targets: Tensor, spread: Spread, ridge: float = 0.0) -> "LinearErasure":
        """After it, no linear function of these rows covaries with `targets`. Without a `ridge` it is LEACE."""
        roots = (spread.variances + ridge * spread.variances.mean()).sqrt()
        covariance = x.T @ (targets - targets.mean(0)) / len(x)
        directions, sizes, _ = torch.linalg.svd(spread.axes.T @ covariance / roots[:, None], full_matrices=False)
        directions = directions[:, sizes > 1e-3 * sizes[0]]
        return cls(spread.mean, spread.axes / roots @ directions, (spread.axes * roots @ directions).T)

    def __call__(self, x: Tensor) -> Tensor:
        return x - (x - self.mean) @ self.reads @ self.writes

    def main_axes(self, spread: Spread, width: int) -> tuple[Tensor, Tensor]:
        """The weight and bias, on centred rows, that erase and then give the `width` largest axes.

        The mean is kept among them. Cosines depend on it, and centring alone can change a fifth of the neighbours.
        """
        factor = self(self.mean + (spread.axes * spread.variances.sqrt()).T) - self.mean
        factor = torch.cat([factor, self.mean[None]])
        axes = torch.linalg.eigh(factor.T @ factor)[1].flip(1)[:, :width]
        return axes - self.reads @ (self.writes @ axes), self.mean @ axes


def leace(x: Tensor, targets: Tensor, spread: Spread) -> tuple[Tensor, Tensor]:
    """The weight and bias of LEACE at its best: with nothing left in a direction in which its rows do not vary.

    Some encoders have coordinates a million times smaller than the rest. LEACE leaves those alone, and from them an
    attacker that rescales each coordinate recovers all of the attribute. And it leaves a constant in the direction
    that it erases. Once a row is scaled to length one, that tells the length it had, and so what was taken off.
    """
    erasure, axes = LinearErasure.fit(x, targets, spread), spread.axes
    weight = (axes - erasure.reads @ (erasure.writes @ axes)) @ axes.T
    return weight, spread.mean @ onto_axes_without(erasure.reads, spread) - spread.mean @ weight


def projection(x: Tensor, targets: Tensor, spread: Spread) -> tuple[Tensor, Tensor]:
    """The orthogonal projection that takes off the directions in which the classes' means differ, with no bias. It
    takes off the empty ones too, as `leace` does.

    Since `(Pq)·d = (Pq)·(Pd)`, projected queries score an index as if it had been projected too, and not rescaled.
    """
    return onto_axes_without(LinearErasure.fit(x, targets, spread).writes.T, spread), torch.zeros(x.shape[1])


def onto_axes_without(directions: Tensor, spread: Spread) -> Tensor:
    """The orthogonal projection onto all that the rows vary in, but for the columns of `directions`."""
    axes = spread.axes.double()
    inside = torch.linalg.qr(axes.T @ directions.double()).Q
    return ((axes - axes @ inside @ inside.T) @ axes.T).float()
