"""Lets later commands notice the rows that fitted an eraser, or another model.

The record would tell anyone whether a text was in the data, so it is kept in the user's cache and not with the model.
It is found by the model's weights, wherever they have been moved.
"""

import logging
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b, file_digest
from pathlib import Path

import numpy as np

from ..files.atomic import replacing
from .stored import ERASER_WEIGHTS, located

logger = logging.getLogger(__name__)

FOLDERS_RECORD = "fitted_rows.npy"  # where the first release kept it
KEYED_WEIGHTS = (ERASER_WEIGHTS, "model.safetensors", "adapter_model.safetensors")
INPUTS, OUTPUTS = "inputs", "outputs"
Row = str | np.ndarray


def fingerprints(rows: Iterable[Row]) -> np.ndarray:
    """A number for each text or vector."""
    contents = (
        " ".join(row.casefold().split()).encode() if isinstance(row, str) else row.astype("<f4").tobytes()
        for row in rows
    )
    return np.fromiter((int.from_bytes(blake2b(content, digest_size=8).digest()) for content in contents), np.uint64)


def records_folder() -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "hf_disentangle", "fitted_rows")


def record_path(model: str | Path, kind: str) -> Path:
    found = (path for name in KEYED_WEIGHTS if (path := Path(model, name)).is_file())
    with (next(found, None) or located(model, ERASER_WEIGHTS, {})).open("rb") as stream:
        return records_folder() / f"{file_digest(stream, 'sha256').hexdigest()}.{kind}.npy"


def record_fitted(folder: Path, inputs: np.ndarray, outputs: np.ndarray | None = None) -> None:
    """The fingerprints of the texts and vectors that the model in `folder` saw, and of its vectors for them."""
    try:
        for kind, prints in ((INPUTS, inputs), (OUTPUTS, outputs)):
            if prints is not None:
                with replacing(record_path(folder, kind)) as stream:
                    np.save(stream, np.unique(prints))
    except OSError as error:
        logger.warning(f"Cannot note which rows fitted the model, so an audit will not leave them out: {error}")


def record_in(path: Path) -> np.ndarray | None:
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    return None


def fitted_record(model: str | Path) -> np.ndarray | None:
    """None for a model that was fitted elsewhere."""
    with suppress(OSError, ValueError):
        if (record := record_in(record_path(model, INPUTS))) is not None:
            return record
    return record_in(Path(model, FOLDERS_RECORD))


def fitted_mask(rows: Iterable[Row], model: str | Path) -> np.ndarray:
    """Which texts or vectors are known to have fitted `model`."""
    record = fitted_record(model)
    return np.array([False for _ in rows], dtype=bool) if record is None else np.isin(fingerprints(rows), record)


def erased_fitted_mask(z: np.ndarray) -> np.ndarray:
    """Which vectors are what some eraser gives for a vector that fitted it."""
    records = [record for path in records_folder().glob(f"*.{OUTPUTS}.npy") if (record := record_in(path)) is not None]
    return np.isin(fingerprints(z), np.concatenate(records)) if records else np.zeros(len(z), dtype=bool)
