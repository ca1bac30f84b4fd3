"""The eraser as a scikit-learn transformer."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..data.attribute import DEFAULT_BINS, Attribute
from ..data.matrices import Vectors, as_matrix, require_finite
from ..data.vectors import require_same_index, unpacked
from ..errors import UsageError
from .chunks import chunks_of, release_pages, rows_of
from .content import entangled_attributes, entangled_warning
from .neighbours import COLLAPSED
from .network import ErasingMap
from .packed_bits import packing_of
from .rows import FEWEST_LABELLED_ROWS, filled_mask, fitted_rows, unit_rows
from .settings import MapSettings
from .stored import load_map, reading_eraser, save_map
from .training import MapFitter

logger = logging.getLogger(__name__)


class Eraser(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Takes attributes out of vectors that are compared by cosine, and keeps their neighbours.

    It lowers leakage and does not end it: audit its output on rows that did not fit it. `fit` learns the map, and
    `transform` returns the erased vectors.

    Args:
        strength: How hard to remove. Above 1 it removes more, and keeps fewer neighbours.
        width: The output's width. By default, as many directions as hold most of the variance.
        steps: Training steps. By default they grow with the rows.
        objective: `hsic`, any other registered objective, or your own as `module:Class`.
        numbers_as_classes: Whether an attribute's numbers are classes or a quantity. By default they are classes if
            they look like codes.
        random_state: The seed.
        device: Where to train, such as `cuda`.
        method: `network`, or one of two linear maps that keep the width: `leace` and `projection`.
        packed_bits: Whether each byte holds eight dimensions. By default the bytes' pattern tells.

    Attributes:
        attributes_: The names of the erased attributes.
        neighbours_kept_: The percentage of neighbours kept, among the fitted rows of each value.

    Example:
        >>> eraser = Eraser().fit(vectors, attribute=genders)
        >>> erased = eraser.transform(new_vectors)
        >>> eraser.save_pretrained("gender-eraser")
    """

    __metadata_request__fit: ClassVar = {"attribute": True, "label": True}

    def __init__(
        self,
        strength: float = 1.0,
        width: int | None = None,
        steps: int | None = None,
        objective: str = "hsic",
        numbers_as_classes: bool | None = None,
        random_state: int | None = 0,
        device: str = "cpu",
        method: str = "network",
        packed_bits: bool | None = None,
    ) -> None:
        self.strength, self.width, self.steps, self.objective = strength, width, steps, objective
        self.numbers_as_classes, self.random_state, self.device = numbers_as_classes, random_state, device
        self.method, self.packed_bits = method, packed_bits

    def fit(self, X: Vectors, y: Any = None, attribute: Any = None, label: Any = None) -> Self:
        """Learns the map, and returns the eraser.

        Args:
            X: One vector for each row.
            y: Read as the attribute if `attribute` is not given.
            attribute: Each row's value, with `None`, NaN or "" for a blank. Several attributes are the columns of a
                matrix or data frame, or a dict.
            label: Each row's class of what should survive. Only what it does not explain is erased.
        """
        seed = self.random_state
        seed = int(seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31))
        settings = MapSettings(self.strength, self.width, self.steps, self.objective, seed, self.method)
        given = y if attribute is None else attribute
        columns, z = attribute_columns(given), self.matrix_to_fit(X)
        require_same_index(vectors=X, attribute=given, label=label)
        for cells in (*columns.values(), *([] if label is None else [cells_of(label)])):
            as_matrix(z, len(cells))
        bins = None if self.numbers_as_classes is None else 0 if self.numbers_as_classes else DEFAULT_BINS
        attributes = [Attribute.of(name, cells, bins) for name, cells in columns.items()]
        kept = None if label is None else Attribute.of(name_of(label, "label"), cells_of(label), None)
        for erased in attributes:
            if bins is None and (erased.is_coded or erased.is_numeric):
                kind = "class codes" if erased.is_coded else "a quantity"
                logger.warning(
                    f"Read {erased.name} as {kind}. If that is wrong, set numbers_as_classes={erased.is_numeric}."
                )
        packing = packing_of(z, self.packed_bits)
        rows = fitted_rows(attributes, np.arange(len(z)), seed)
        x = rows_of(z, rows, packing)
        if not (filled := filled_mask(x)).all():
            x, rows = x[filled], rows[filled]
        fitter = MapFitter(unit_rows(x), [erased.take(rows) for erased in attributes], seed, kept and kept.take(rows))
        self.fit_with(fitter, settings, packing)
        for name, share in entangled_attributes(fitter).items():
            warnings.warn(f"{name}: {entangled_warning(share, 'label=')}", stacklevel=2)
        if self.neighbours_kept_ < COLLAPSED:
            warnings.warn(
                f"This eraser keeps only {self.neighbours_kept_:.0f}% of each row's nearest neighbours, so search and "
                "clustering will change. Raise width, or lower strength.",
                stacklevel=2,
            )
        return self

    def fit_transform(self, X: Vectors, y: Any = None, attribute: Any = None, label: Any = None) -> Any:
        """This is what a `Pipeline` calls, with the task as `y`. So here the attribute has to be named."""
        if attribute is None:
            self.matrix_to_fit(X)
            raise UsageError(
                "Name the attribute to erase: fit_transform(X, attribute=...) or, in a Pipeline, "
                "fit(X, y, eraser__attribute=...). A Pipeline hands the task to every step as y, and erasing that "
                "would leave the attribute."
            )
        return self.fit(X, attribute=attribute, label=label).transform(X)

    def fit_with(self, fitter: MapFitter, settings: MapSettings, packing: str | None = None) -> Self:
        network, label = fitter.fit(settings, self.device), fitter.label.name if fitter.label else None
        names = [attribute.name for attribute in fitter.attributes]
        self.hold(network, names, fitter.neighbours_kept(network), label, packing)
        return self

    def hold(
        self, network: ErasingMap, attributes: list[str], neighbours: float, label: str | None, packing: str | None
    ) -> None:
        self.map_, self.attributes_, self.neighbours_kept_ = network, attributes, neighbours
        self.label_, self.packing_ = label, packing
        self._n_features_out, input_width = network.linear.weight.shape
        self.n_features_in_ = input_width // 8 if packing else input_width

    def transform(self, X: Vectors, out: np.ndarray | None = None) -> Any:
        """Float32 rows of length one, or of zeros for zeros: a tensor for a tensor, and else an array. `out` may be a
        memory-mapped file."""
        z = self.checked(X)
        shape = (len(z), self._n_features_out)
        if out is not None and out.shape != shape:
            raise UsageError(f"`out` has the shape {out.shape}. Give it the shape {shape}.")
        erased = np.empty(shape, dtype=np.float32) if out is None else out
        for place, part in self.erased_chunks(z, self.packing_):
            erased[place] = part
            release_pages(erased)
        return torch.from_numpy(erased).to(X.device) if isinstance(X, torch.Tensor) and out is None else erased

    def matrix(self, X: Any, reset: bool) -> np.ndarray:
        """Checks the shape and the columns' names, and reads nothing of a memory-mapped file."""
        given = as_matrix(X) if isinstance(X, torch.Tensor) else unpacked(X)
        labels: Any = X.columns if hasattr(X, "columns") and X.shape == given.shape else None
        if getattr(labels, "inferred_type", "") == "integer" and not labels.is_monotonic_increasing:
            raise UsageError("The frame's numbered columns are out of order. Call sort_index(axis=1) on it.")
        try:
            validate_data(self, given if labels is None else X, reset=reset, skip_check_array=True, ensure_2d=False)
            return as_matrix(check_array(given, ensure_all_finite=False, input_name="X"))
        except ValueError as error:
            # scikit-learn's message would print a 1-dimensional array's numbers.
            raise UsageError(re.sub(r"(?s):\narray=.*?\.\n(?=Reshape)", ". ", str(error))) from error

    def matrix_to_fit(self, X: Vectors) -> np.ndarray:
        z = self.matrix(X, reset=True)
        if len(z) < FEWEST_LABELLED_ROWS:
            require_finite(z)
            raise UsageError(
                f"Too few rows: {len(z)} (n_samples={len(z)}), and an eraser needs {FEWEST_LABELLED_ROWS}. "
                "Label more; thousands erase far better."
            )
        return z

    def checked(self, X: Vectors) -> np.ndarray:
        check_is_fitted(self)
        z = self.matrix(X, reset=False)
        if z.shape[1] != self.n_features_in_:
            raise UsageError(
                f"X has {z.shape[1]} features, but Eraser is expecting {self.n_features_in_} features as input. Give "
                f"it vectors from the model that it was fitted on{', as packed bits' if self.packing_ else ''}."
            )
        return z

    def erased_chunks(self, z: np.ndarray, packing: str | None) -> Iterator[tuple[slice, np.ndarray]]:
        # In float64, or the order of a product's sums, which follows the batch's size, would show in the result.
        exact = deepcopy(self.map_).double()
        for place, part in chunks_of(z, packing):
            yield place, exact(torch.from_numpy(part)).float().numpy()

    def erased(self, z: np.ndarray) -> np.ndarray:
        """Of rows that have been checked and unpacked."""
        return np.concatenate([part for _, part in self.erased_chunks(z, None)])

    def save_pretrained(self, save_directory: str | Path) -> None:
        """It takes the place of all that an earlier eraser left there."""
        check_is_fitted(self)
        settings = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in self.get_params().items()
        }
        del settings["device"]
        if not isinstance(settings["random_state"], int):
            settings["random_state"] = None
        config = {"settings": settings, "attributes": self.attributes_, "neighbours_kept": self.neighbours_kept_}
        config |= {"label": self.label_, "packing": self.packing_}
        if hasattr(self, "feature_names_in_"):
            config["columns"] = self.feature_names_in_.tolist()
        save_map(Path(save_directory), self.map_, config)

    @classmethod
    def from_pretrained(cls, name: str | Path, **hub_settings: Any) -> Self:
        """From a folder or a Hub id. `hub_settings`, such as `revision` and `token`, go to `hf_hub_download`."""
        network, config = load_map(name, **hub_settings)
        with reading_eraser(name):
            eraser = cls(**config["settings"])
            eraser.hold(
                network, config["attributes"], config["neighbours_kept"], config.get("label"), config.get("packing")
            )
        if "columns" in config:
            eraser.feature_names_in_ = np.array(config["columns"], dtype=object)
        return eraser

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "map_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def attribute_columns(y: Any) -> dict[str, Any]:
    if y is None or isinstance(y, str):
        raise UsageError(
            "Eraser requires y to be passed, but the target y is None or a name. It needs the attribute of each row: "
            "call fit(X, attribute)."
        )
    if hasattr(y, "columns") or isinstance(y, Mapping):
        return {str(name): cells_of(cells) for name, cells in y.items()}
    cells = cells_of(y)
    if len(cells) and isinstance(next(iter(cells)), list | tuple):
        return {f"attribute {number}": list(column) for number, column in enumerate(zip(*cells, strict=True), 1)}
    return {name_of(y, "attribute"): cells}


def name_of(column: Any, default: str) -> str:
    return str(getattr(column, "name", None) or default)


def cells_of(column: Any) -> Any:
    if hasattr(column, "notna"):  # a Series keeps its type, which may say that it holds classes
        return column
    if hasattr(column, "tolist"):
        return column.tolist()
    return np.asarray(column).tolist() if not isinstance(column, Iterable) else list(column)
