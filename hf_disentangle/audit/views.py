from dataclasses import dataclass

import numpy as np

EIGENVALUE_FLOOR = 1e-12  # of the largest: just above float32 rounding


@dataclass(frozen=True)
class Views:
    """The forms in which attackers see the vectors. None uses a label, or changes with the vectors' scale."""

    standard: np.ndarray  # each coordinate with unit variance
    white: np.ndarray  # each direction with unit variance, turned as little as possible
    principal: np.ndarray  # the same, along the principal axes, widest first

    @classmethod
    def of(cls, z: np.ndarray) -> "Views":
        varying = z.max(0) > z.min(0)
        if not varying.any():
            return cls(*[np.zeros((len(z), 1), dtype=np.float32)] * 3)
        z = z[:, varying].astype(np.float64)
        z /= np.abs(z).max(0)
        standard = (z - z.mean(0)) / z.std(0)
        if standard.shape[1] >= len(z):
            return cls.of_wide(standard)
        variances, axes = np.linalg.eigh(standard.T @ standard / len(z))
        kept = np.flatnonzero(variances > EIGENVALUE_FLOOR * variances[-1])[::-1]
        axes = with_fixed_signs(axes[:, kept])
        principal = standard @ (axes / np.sqrt(variances[kept]))
        return cls(*(view.astype(np.float32) for view in (standard, principal @ axes.T, principal)))

    @classmethod
    def of_wide(cls, standard: np.ndarray) -> "Views":
        """With more dimensions than rows, whitening them all would leave every row equally far from every other."""
        variances, rows = np.linalg.eigh(standard @ standard.T)
        kept = np.flatnonzero(variances > EIGENVALUE_FLOOR * variances[-1])[::-1][: max(1, len(standard) // 4)]
        principal = (with_fixed_signs(rows[:, kept]) * len(standard) ** 0.5).astype(np.float32)
        return cls(standard.astype(np.float32), principal, principal)


def with_fixed_signs(axes: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is arbitrary, and rounding can flip it."""
    return axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1)
