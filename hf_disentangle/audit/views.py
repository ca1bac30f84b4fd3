from dataclasses import dataclass, field, replace

import numpy as np
import torch

from .outliers import pulled_in
from .traces import traces_of

EIGENVALUE_FLOOR = 1e-12  # of the largest: just above float32 rounding
WIDEST_EXACT = 1024  # finding every principal axis costs the cube of the width
MAIN_AXES = 384  # that are found in a wider vector
FAINTEST_WHITENED = 1e-5  # of a coordinate's variance, in a wider vector


@dataclass(frozen=True)
class Views:
    """The forms in which attackers see the vectors. None uses a label, and only `traces` changes with the scale."""

    standard: np.ndarray  # each coordinate with unit variance
    white: np.ndarray  # each direction with unit variance, turned little
    principal: np.ndarray  # the same, along the principal axes, widest first; of a wide vector, only the main ones
    spreads: np.ndarray | float = 1.0  # that `standard`'s coordinates had, with a root mean square of one
    traces: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    outliers: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=int))  # by row number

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
        tame, is_far = pulled_in(z)
        standard, spreads = standardised(tame)
        views = cls.of_standard(standard, is_far) if standard.any() else cls(*[standard.astype(np.float32)] * 3)
        return replace(views, spreads=spreads, traces=traces_of(z), outliers=np.flatnonzero(is_far))

    @classmethod
    def of_standard(cls, standard: np.ndarray, is_far: np.ndarray) -> "Views":
        if standard.shape[1] > WIDEST_EXACT and len(standard) > WIDEST_EXACT:
            return cls.of_large(standard.astype(np.float32))
        if standard.shape[1] >= len(standard):
            return cls.of_wide(standard)
        principal, axes = whitened(standard, is_far)
        # One stray row can fill a direction in which the rest barely vary, and so hide a faint leak there.
        lengths = np.einsum("ij,ij->i", principal, principal)
        is_lone = lengths > max(len(standard) / 4, 4 * np.median(lengths))
        if 0 < is_lone.sum() <= max(5, len(standard) // 100):
            principal, axes = whitened(standard, is_far | is_lone)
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


def standardised(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coordinates that vary, or else one of zeros; and the spreads that they had."""
    varying = z.max(0) > z.min(0)
    if not varying.any():
        return np.zeros((len(z), 1)), np.ones(1, dtype=np.float32)
    standard = np.compress(varying, z, axis=1).astype(np.float64)
    standard /= (peaks := np.maximum(standard.max(0), -standard.min(0)))
    standard -= standard.mean(0)
    standard /= (spreads := np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(z)))
    spreads *= peaks / peaks.max()
    return standard, (spreads / np.sqrt(np.square(spreads).mean())).astype(np.float32)


def whitened(standard: np.ndarray, is_stray: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows along the principal axes, and the axes. Stray rows set no axis, and end no farther out than the rest."""
    usual = standard
    if has_strays := is_stray.any() and np.ptp(standard[~is_stray], axis=0).any():
        standard = standard - standard[~is_stray].mean(0)
        usual = standard[~is_stray]
    variances, axes = np.linalg.eigh(usual.T @ usual / len(usual))
    kept = np.flatnonzero(variances > EIGENVALUE_FLOOR * variances[-1])[::-1]
    axes = with_fixed_signs(axes[:, kept])
    principal = standard @ (axes / np.sqrt(variances[kept]))
    if has_strays:
        lengths = np.linalg.norm(principal, axis=1, keepdims=True)
        principal /= (lengths / lengths[~is_stray].max()).clip(1)
    return principal.astype(np.float32), axes


def with_fixed_signs(axes: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is arbitrary, and rounding can flip it."""
    return axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1).astype(axes.dtype)
