"""The eraser as a scikit-learn transformer."""

import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from ..audit.checks import Vectors, as_matrix
from ..columns.attribute import DEFAULT_BINS, Attribute
from ..errors import UsageError
from .chunks import chunks_of, release_pages, rows_of
from .neighbours import COLLAPSED
from .network import ErasingMap
from .rows import fitted_rows, unit_rows
from .settings import MapSettings
from .stored import load_map, save_map
from .training import MapFitter


class Eraser(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Takes attributes out of vectors that are compared by cosine, and keeps their neighbours.

    It lowers leakage and does not end it: audit its output on rows that did not fit it.

    Args:
        strength: How hard to remove. Above 1 it removes more, and keeps fewer neighbours.
        width: The output's width. By default, as many directions as hold most of the variance.
        steps: Training steps. By default they grow with the rows.
        objective: `hsic`, any other registered objective, or your own as `module:Class`.
        numbers_as_classes: Take each distinct number in an attribute as a class, as with postcodes.
        random_state: The seed.
        device: Where to train, such as `cuda`.

    Attributes:
        attributes_: The names of the erased attributes.
        neighbours_kept_: The percentage of neighbours kept, among the fitted rows of each value.
    """

    def __init__(
        self,
        strength: float = 1.0,
        width: int | None = None,
        steps: int | None = None,
        objective: str = "hsic",
        numbers_as_classes: bool = False,
        random_state: int | None = 0,
        device: str = "cpu",
    ) -> None:
        self.strength, self.width, self.steps, self.objective = strength, width, steps, objective
        self.numbers_as_classes, self.random_state, self.device = numbers_as_classes, random_state, device

    def fit(self, X: Vectors, y: Any = None, attribute: Any = None) -> Self:
        """`y` has the attribute of each row, with `None`, NaN or "" for a blank. Several are the columns of a matrix
        or data frame, or a dict. In a `Pipeline` whose `y` is the task's label, pass them as `attribute`."""
        seed = self.random_state
        seed = int(seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31))
        settings = MapSettings(self.strength, self.width, self.steps, self.objective, seed)
        columns = attribute_columns(y if attribute is None else attribute)
        z = as_matrix(X)
        for cells in columns.values():
            as_matrix(z, len(cells))
        bins = 0 if self.numbers_as_classes else DEFAULT_BINS
        attributes = [Attribute.of(name, cells, bins) for name, cells in columns.items()]
        rows = fitted_rows(attributes, np.arange(len(z)), seed)
        fitter = MapFitter(unit_rows(rows_of(z, rows)), [own.take(rows) for own in attributes], seed)
        self.fit_with(fitter, settings)
        if self.neighbours_kept_ < COLLAPSED:
            warnings.warn(
                f"This eraser keeps only {self.neighbours_kept_:.0f}% of each row's nearest neighbours, so search and "
                "clustering will change. Raise width, or lower strength.",
                stacklevel=2,
            )
        return self

    def fit_with(self, fitter: MapFitter, settings: MapSettings) -> Self:
        self.hold(fitter.fit(settings, self.device), [own.name for own in fitter.attributes])
        self.neighbours_kept_ = fitter.neighbours_kept(self.map_)
        return self

    def hold(self, network: ErasingMap, attributes: list[str]) -> None:
        self.map_, self.attributes_ = network, attributes
        self._n_features_out, self.n_features_in_ = network.linear.weight.shape

    def transform(self, X: Vectors, out: np.ndarray | None = None) -> Any:
        """Float32 rows of length one: a tensor for a tensor, and else an array. `out` may be a memory-mapped file."""
        z = self.checked(X)
        shape = (len(z), self._n_features_out)
        if out is not None and out.shape != shape:
            raise UsageError(f"`out` has the shape {out.shape}. Give it the shape {shape}.")
        erased = np.empty(shape, dtype=np.float32) if out is None else out
        for place, part in self.erased_chunks(z):
            erased[place] = part
            release_pages(erased)
        return torch.from_numpy(erased).to(X.device) if isinstance(X, torch.Tensor) and out is None else erased

    def checked(self, X: Vectors) -> np.ndarray:
        check_is_fitted(self)
        z = as_matrix(X)
        if z.shape[1] != self.n_features_in_:
            single = " Give one vector as a matrix of one row." if z.shape == (self.n_features_in_, 1) else ""
            raise UsageError(
                f"These vectors have {z.shape[1]:,} dimensions, and the eraser was fitted on {self.n_features_in_:,}. "
                f"Give it vectors from the model that it was fitted on.{single}"
            )
        return z

    def erased_chunks(self, z: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        # In float64, or the order of a product's sums, which follows the batch's size, would show in the result.
        exact = deepcopy(self.map_).double()
        for place, part in chunks_of(z):
            yield place, exact(torch.from_numpy(part)).float().numpy()

    def save_pretrained(self, save_directory: str | Path) -> None:
        check_is_fitted(self)
        settings = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in self.get_params().items()
        }
        del settings["device"]
        if not isinstance(settings["random_state"], int):
            settings["random_state"] = None
        config = {"settings": settings, "attributes": self.attributes_, "neighbours_kept": self.neighbours_kept_}
        save_map(Path(save_directory), self.map_, config)

    @classmethod
    def from_pretrained(cls, name: str | Path, **hub_settings: Any) -> Self:
        """From a folder or a Hub id. `hub_settings`, such as `revision` and `token`, go to `hf_hub_download`."""
        network, config = load_map(name, **hub_settings)
        eraser = cls(**config["settings"])
        eraser.hold(network, config["attributes"])
        eraser.neighbours_kept_ = config["neighbours_kept"]
        return eraser

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def attribute_columns(y: Any) -> dict[str, list[object]]:
    if y is None or isinstance(y, str):
        raise UsageError("An eraser needs the attribute of each row to fit. Call fit(X, y).")
    if hasattr(y, "columns") or isinstance(y, Mapping):
        return {str(name): cells_of(cells) for name, cells in y.items()}
    cells = cells_of(y)
    if cells and isinstance(cells[0], list | tuple):
        return {f"attribute {number}": list(own) for number, own in enumerate(zip(*cells, strict=True), 1)}
    return {str(getattr(y, "name", None) or "attribute"): cells}


def cells_of(column: Any) -> list[Any]:
    if hasattr(column, "notna"):  # pandas has blanks of its own
        column = column.astype(object).where(column.notna(), None)
    return column.tolist() if hasattr(column, "tolist") else list(column)
