from dataclasses import dataclass

import numpy as np
import torch

EIGENVALUE_FLOOR = 1e-12  # of the largest: just above float32 rounding
WIDEST_EXACT = 1024  # finding every principal axis costs the cube of the width
MAIN_AXES = 384  # that are found in a wider vector
FAINTEST_WHITENED = 1e-5  # of a coordinate's variance, in a wider vector


@dataclass(frozen=True)
class Views:
    """The forms in which attackers see the vectors. None uses a label, or changes with the vectors' scale."""

    standard: np.ndarray  # each coordinate with unit variance
    white: np.ndarray  # each direction with unit variance, turned little
    principal: np.ndarray  # the same, along the principal axes, widest first; of a wide vector, only the main ones

    @property
    def compact(self) -> np.ndarray:
        """For the attackers whose cost grows fastest with the width."""
        return self.white if self.white.shape == self.principal.shape else self.principal

    @property
    def width(self) -> int:
        """The directions in which a leak could lie."""
        rows, coordinates = self.standard.shape
        return coordinates if coordinates >= rows else self.white.shape[1]

    @classmethod
    def of(cls, z: np.ndarray) -> "Views":
        varying = z.max(0) > z.min(0)
        if not varying.any():
            return cls(*[np.zeros((len(z), 1), dtype=np.float32)] * 3)
        standard = np.compress(varying, z, axis=1).astype(np.float64)
        standard /= np.maximum(standard.max(0), -standard.min(0))
        standard -= standard.mean(0)
        standard /= np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(z))
        if standard.shape[1] > WIDEST_EXACT and len(z) > WIDEST_EXACT:
            return cls.of_large(standard.astype(np.float32))
        if standard.shape[1] >= len(z):
            return cls.of_wide(standard)
        variances, axes = np.linalg.eigh(standard.T @ standard / len(z))
        kept = np.flatnonzero(variances > EIGENVALUE_FLOOR * variances[-1])[::-1]
        axes = with_fixed_signs(axes[:, kept])
        principal = (standard @ (axes / np.sqrt(variances[kept]))).astype(np.float32)
        return cls(standard.astype(np.float32), principal @ axes.T.astype(np.float32), principal)

    @classmethod
    def of_wide(cls, standard: np.ndarray) -> "Views":
        """With more dimensions than rows, whitening them all would leave every row equally far from every other."""
        variances, rows = np.linalg.eigh(standard @ standard.T)
        kept = np.flatnonzero(variances > EIGENVALUE_FLOOR * variances[-1])[::-1][: max(1, len(standard) // 4)]
        principal = (with_fixed_signs(rows[:, kept]) * len(standard) ** 0.5).astype(np.float32)
        return cls(standard.astype(np.float32), principal, principal)

    @classmethod
    def of_large(cls, standard: np.ndarray) -> "Views":
        """Cholesky's factor whitens every direction, the faint ones too, at a tenth of the cost of the axes."""
        rows, width = standard.shape
        points, generator = torch.from_numpy(standard), torch.Generator().manual_seed(0)
        span = points @ torch.randn(width, min(MAIN_AXES, rows // 4), generator=generator)
        for _ in range(2):  # each round turns a random subspace further towards the main axes
            span = points @ torch.linalg.qr(points.T @ span).Q
        left, spreads, _ = torch.linalg.svd(span, full_matrices=False)
        principal = with_fixed_signs(left[:, spreads > 1e-4 * spreads[0]].numpy()).astype(np.float32) * rows**0.5
        if width >= rows:
            return cls(standard, principal, principal)
        covariance = torch.from_numpy(standard.T @ standard) / rows
        covariance.diagonal().add_(FAINTEST_WHITENED)
        while (factor := torch.linalg.cholesky_ex(covariance, upper=True)).info:  # rounding left it indefinite
            covariance.diagonal().add_(9 * (covariance.diagonal().mean() - 1).clamp(min=FAINTEST_WHITENED))
        white = torch.linalg.solve_triangular(factor.L, points, upper=True, left=False)
        return cls(standard, white.contiguous().numpy(), principal)


def with_fixed_signs(axes: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is arbitrary, and rounding can flip it."""
    return axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1).astype(axes.dtype)
