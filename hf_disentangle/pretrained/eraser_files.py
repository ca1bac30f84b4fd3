"""Edits what sentence-transformers saved for an eraser: so that nothing else loads it, and its old releases do."""

import json
import shutil
from pathlib import Path
from typing import Any

from peft import LoraConfig
from sentence_transformers import __version__ as installed
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME, SAFE_WEIGHTS_NAME

VARIANT = "before-eraser/weights"  # in a folder, since some servers load every weights file beside the config
LINK_FOLDER = "0_Transformer"
TRANSFORMER_CONFIG = "sentence_bert_config.json"
#: The first release that reads each module as it is spelled here.
FIRST_RELEASES = {
    "Transformer": "3.0",
    "Pooling": "3.0",
    "Dense": "3.0.1",
    "Normalize": "3.0",
    "StaticEmbedding": "3.2",
}
FIRST_WITH_LINKS = "3.3"
#: In the order in which old releases join them.
POOLING_FLAGS = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}
ON_SENTENCES = {"module_input_name": "sentence_embedding", "module_output_name": "sentence_embedding"}
ON_TEXT = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


def read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def replace_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", "utf-8")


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
    config = read(folder / TRANSFORMER_CONFIG)
    replace_json(folder / TRANSFORMER_CONFIG, config | {"model_args": config.get("model_args", {}) | finding})


def drop_default_settings(adapter_config: Path) -> None:
    """Old releases of peft refuse a setting that they do not know."""
    if (config := read(adapter_config))["peft_type"] == "LORA":
        usual = LoraConfig().to_dict() | {"peft_type": None}
        replace_json(adapter_config, {key: value for key, value in config.items() if value != usual.get(key)})


def spell_for_old_releases(folder: Path, token_limit: int | None) -> str:
    """Release 5.4 renamed the modules and their settings, and still reads the old names. Gives the oldest release
    that reads the folder: the installed one, if a module or a setting has no old name."""
    modules, configs, needed = read(folder / "modules.json"), dict[Path, Any](), []
    for module in modules:
        kind = module["type"].rpartition(".")[2]
        path = folder / module["path"] / (TRANSFORMER_CONFIG if kind == "Transformer" else "config.json")
        is_stock = module["type"].startswith("sentence_transformers.") and kind in FIRST_RELEASES
        if not is_stock or (config := old_spelling(kind, read(path), token_limit)) is None:
            return ".".join(installed.split(".")[:2])
        module["type"] = f"sentence_transformers.models.{kind}"
        configs |= {path: config} if path.is_file() else {}
        needed.append(FIRST_RELEASES[kind])
    for path, content in {**configs, folder / "modules.json": modules}.items():
        replace_json(path, content)
    return FIRST_WITH_LINKS if (folder / ADAPTER_CONFIG_NAME).is_file() else max(needed)


def old_spelling(kind: str, config: dict[str, Any], token_limit: int | None) -> dict[str, Any] | None:
    if kind == "Transformer":
        return {"max_seq_length": token_limit, "do_lower_case": False} if config == ON_TEXT else None
    if kind == "Pooling":
        modes = [mode] if isinstance(mode := config.pop("pooling_mode"), str) else mode
        if modes != [mode for mode in POOLING_FLAGS if mode in modes]:
            return None
        flags = {f"pooling_mode_{flag}": mode in modes for mode, flag in POOLING_FLAGS.items()}
        return {"word_embedding_dimension": config.pop("embedding_dimension"), **flags, **config}
    own = {key: value for key, value in config.items() if (key, value) not in ON_SENTENCES.items()}
    return own if own.keys() <= {"in_features", "out_features", "bias", "activation_function"} else None
