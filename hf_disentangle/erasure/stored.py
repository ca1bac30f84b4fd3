"""An eraser's own two files, in a folder or on the Hub."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ..errors import UsageError, first_line
from .network import ErasingMap

ERASER_FORMAT_VERSION = 1
ERASER_CONFIG, ERASER_WEIGHTS = "eraser.json", "eraser.safetensors"


def save_map(folder: Path, network: ErasingMap, config: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), folder / ERASER_WEIGHTS)
    content = json.dumps({"format_version": ERASER_FORMAT_VERSION, **config}, indent=2, ensure_ascii=False)
    (folder / ERASER_CONFIG).write_text(content + "\n", "utf-8")


def load_map(name: str | Path, **hub_settings: Any) -> tuple[ErasingMap, dict[str, Any]]:
    try:
        config = json.loads(located(name, ERASER_CONFIG, hub_settings).read_text("utf-8"))
        if config["format_version"] > ERASER_FORMAT_VERSION:
            raise UsageError(f"The eraser {name} was saved by a newer release. Upgrade hf-disentangle.")
        return ErasingMap.with_weights(load_file(located(name, ERASER_WEIGHTS, hub_settings))), config
    except UsageError:
        raise
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UsageError(
            f"Cannot load an eraser from {name}: {first_line(error)} Give a folder or Hub id that train-eraser or "
            "Eraser.save_pretrained wrote."
        ) from error


def located(name: str | Path, file: str, hub_settings: dict[str, Any]) -> Path:
    if isinstance(name, Path) or Path(name).exists():
        return Path(name, file)
    from huggingface_hub import hf_hub_download

    from ..data.hub_access import offline_if_unreachable

    with offline_if_unreachable():
        return Path(hf_hub_download(name, file, **hub_settings))
