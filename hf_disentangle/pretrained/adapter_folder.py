"""A PEFT adapter's folder, which holds neither the base model nor its `config.json`."""

import json
from pathlib import Path

from safetensors import safe_open
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedModel
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME, CONFIG_NAME, cached_file

from ..errors import UsageError, first_line
from .model_files import file_in

# Under the name config.json, transformers would take the folder for a whole model.
CLASSIFIER_CONFIG = "classifier_config.json"


def backbone_named_in(folder: str) -> str | None:
    """What a saved model fetches when it loads: the backbone of one of ours, or an adapter's base model."""
    for file, key in ((CONFIG_NAME, "backbone"), (ADAPTER_CONFIG_NAME, "base_model_name_or_path")):
        if Path(folder, file).is_file():
            try:
                return str(json.loads(Path(folder, file).read_bytes()).get(key) or "") or None
            except (ValueError, AttributeError) as error:
                raise UsageError(f"{Path(folder, file)} is not a model's config: {error}. Restore it.") from error
    return None


def save_classifier_config(model: PreTrainedModel, folder: str | Path) -> None:
    """An adapter's own files lack the labels' names, the kind of task and the padding token."""
    if "ForSequenceClassification" in type(model).__name__ and Path(folder, ADAPTER_CONFIG_NAME).is_file():
        model.config.to_json_file(Path(folder, CLASSIFIER_CONFIG))


def is_classifier_adapter(name: str) -> bool:
    if file_in(name, CONFIG_NAME) or not file_in(name, ADAPTER_CONFIG_NAME):
        return False
    from peft import PeftConfig

    return bool(PeftConfig.from_pretrained(name).task_type == "SEQ_CLS")


def load_classifier_adapter(name: str, trust_remote_code: bool = False) -> PreTrainedModel:
    """The adapter on its base model."""
    from peft import PeftConfig, PeftModel

    adapter, saved = PeftConfig.from_pretrained(name), file_in(name, CLASSIFIER_CONFIG)
    base = adapter.base_model_name_or_path
    access = {"revision": adapter.revision, "trust_remote_code": trust_remote_code}
    if not base:
        raise ValueError(f"{ADAPTER_CONFIG_NAME} names no base model in base_model_name_or_path.")
    try:
        config = AutoConfig.from_pretrained(base, **access)
    except OSError as error:
        raise UsageError(f"Cannot load {base}, the base model of the adapter {name}: {first_line(error)}") from error
    if saved:
        config = type(config).from_json_file(saved)
    else:
        config.num_labels = outputs_of_head(name) or config.num_labels
    model = AutoModelForSequenceClassification.from_pretrained(
        base, config=config, ignore_mismatched_sizes=True, **access
    )
    return PeftModel.from_pretrained(model, name)


def outputs_of_head(name: str) -> int | None:
    with safe_open(cached_file(name, ADAPTER_SAFE_WEIGHTS_NAME), "pt") as weights:
        names = weights.keys()
        keys = [name for name in names if name.endswith((".classifier.weight", ".out_proj.weight", ".score.weight"))]
        return weights.get_slice(keys[0]).get_shape()[0] if keys else None
