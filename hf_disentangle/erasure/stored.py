"""An eraser's own two files, in a folder or on the Hub."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ..errors import UsageError, first_line
from ..files.folders import saving
from ..files.json_file import write_json
from .network import ErasingMap

ERASER_FORMAT_VERSION = 2  # 2 added linear maps, packed bits, a label and the columns' names
ERASER_CONFIG, ERASER_WEIGHTS = "eraser.json", "eraser.safetensors"


def save_map(folder: Path, network: ErasingMap, config: dict[str, Any]) -> None:
    with saving(folder) as draft:
        save_file(network.state_dict(), draft / ERASER_WEIGHTS)
        write_json(draft / ERASER_CONFIG, {"format_version": ERASER_FORMAT_VERSION, **config})


@contextmanager
def reading_eraser(name: str | Path) -> Iterator[None]:
    """Turns whatever is wrong with its files into one message."""
    try:
        yield
    except UsageError:
        raise
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error).rstrip(".:")
        raise UsageError(
            f"Cannot load an eraser from {name}: {cause}. Give a folder or Hub id that train-eraser or "
            "Eraser.save_pretrained wrote. If it is one, it is damaged: restore it, or fit it again."
        ) from error


def load_map(name: str | Path, **hub_settings: Any) -> tuple[ErasingMap, dict[str, Any]]:
    with reading_eraser(name):
        config = json.loads(located(name, ERASER_CONFIG, hub_settings).read_text("utf-8"))
        if config["format_version"] > ERASER_FORMAT_VERSION:
            raise UsageError(f"The eraser {name} was saved by a newer release. Upgrade hf-disentangle.")
        weights = load_file(located(name, ERASER_WEIGHTS, hub_settings))
        if not all(part.isfinite().all() for part in weights.values()):
            raise ValueError("its weights hold NaN or infinity")
        return ErasingMap.with_weights(weights), config


def located(name: str | Path, file: str, hub_settings: dict[str, Any]) -> Path:
    if isinstance(name, Path) or Path(name).exists():
        return Path(name, file)
    from huggingface_hub import hf_hub_download

    from ..data.hub_access import offline_if_unreachable

    with offline_if_unreachable():
        return Path(hf_hub_download(name, file, **hub_settings))
