"""Puts an encoder's weights where only sentence-transformers looks, so that no other loader skips what follows it."""

import shutil
from pathlib import Path
from typing import Any

from peft import LoraConfig
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME, SAFE_WEIGHTS_NAME

from ..files.json_file import write_json
from .model_files import TRANSFORMER_CONFIG, stored_json

VARIANT = "before-eraser/weights"  # in a folder, since some servers load every weights file beside the config
LINK_FOLDER = "0_Transformer"


def hide_encoder(folder: Path) -> None:
    """Puts the encoder's weights where only sentence-transformers is told to look. `AutoModel`, pipelines, exporters
    and servers would load them and skip the eraser; now they find none."""
    if (folder / ADAPTER_CONFIG_NAME).is_file():
        drop_default_settings(folder / ADAPTER_CONFIG_NAME)
        (folder / LINK_FOLDER).mkdir()
        shutil.copy(folder / ADAPTER_CONFIG_NAME, folder / LINK_FOLDER)
        shutil.move(folder / ADAPTER_SAFE_WEIGHTS_NAME, folder / LINK_FOLDER)
        (folder / "README.md").unlink(missing_ok=True)  # peft's
        finding: dict[str, Any] = {"adapter_kwargs": {"subfolder": LINK_FOLDER}}
    else:
        hidden = folder / f"model.{VARIANT}.safetensors"
        hidden.parent.mkdir()
        (folder / SAFE_WEIGHTS_NAME).rename(hidden)
        finding = {"variant": VARIANT}
    config = stored_json(folder, TRANSFORMER_CONFIG)
    write_json(folder / TRANSFORMER_CONFIG, config | {"model_args": config.get("model_args", {}) | finding})


def drop_default_settings(adapter_config: Path) -> None:
    """Old releases of peft refuse a setting that they do not know."""
    if (config := stored_json(adapter_config.parent, adapter_config.name))["peft_type"] == "LORA":
        usual = LoraConfig().to_dict() | {"peft_type": None}
        write_json(adapter_config, {key: value for key, value in config.items() if value != usual.get(key)})
