"""Saves a changed model with all that its original came with, and with nothing that holds the old weights."""

import shutil
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import snapshot_download
from torch import Tensor
from transformers import PreTrainedTokenizerBase
from transformers.modeling_utils import load_state_dict
from transformers.utils import CONFIG_NAME

from ..files.json_file import write_json
from .model_files import MODULES, stored_json

TOKENIZER_CONFIG = "tokenizer_config.json"
NETWORK_WEIGHTS = ("model.safetensors", "model-*.safetensors", "pytorch_model.bin", "pytorch_model-*.bin")
HEADS = ("*.safetensors", "*.pt", "*.bin")
SIDE_FILES = ("*.json", "*.py", "*.jinja", "LICEN[CS]E*", "NOTICE*", *HEADS)
#: The old weights and the old vocabulary in any form, and what a run wrote about them.
OUTDATED = (
    *("model[.-]*", "*_model[.-]*", "consolidated*", "adapter_config.json", "onnx*", "openvino*", "ort_*", "quant*"),
    *("tokenizer*.json", "vocab.json", "added_tokens.json", "special_tokens_map.json", "tekken.json"),
    *("training_args.bin", "trainer_state.json", "optimizer*", "scheduler*", "scaler*", "critics*"),
    *("*_results.json", "run_*.json", "swap.json", "audit.json", ".*"),
)


def matches(file: str, patterns: Collection[str]) -> bool:
    return any(fnmatch(file, pattern) for pattern in patterns)


def side_files(name: str) -> dict[str, Path]:
    """By their place in the folder: settings, code, the licence, further heads, and sentence-transformers' modules."""
    modules = [module["path"] for module in stored_json(name, MODULES) if module["path"]]
    folder = Path(name)
    if not folder.is_dir():
        top = snapshot_download(name, allow_patterns=list(SIDE_FILES), ignore_patterns=[*OUTDATED, "*/*"])
        if modules:
            snapshot_download(name, allow_patterns=[f"{module}/*" for module in modules])
        folder = Path(top)
    network_size = sum(path.stat().st_size for path in weight_files(folder))
    found = [
        path
        for path in folder.iterdir()
        if matches(path.name, SIDE_FILES) and not matches(path.name, (*OUTDATED, CONFIG_NAME))
        # A file of weights that is not much smaller than the network is a copy of it.
        if not (matches(path.name, HEADS) and 0 < network_size < 2 * path.stat().st_size)
    ]
    found += [path for module in modules for path in (folder / module).rglob("*")]
    return {path.relative_to(folder).as_posix(): path for path in found if path.is_file()}


def copy_files(files: dict[str, Path], folder: Path) -> None:
    for place, path in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / place)


def weight_files(folder: Path) -> list[Path]:
    found = sorted(path for pattern in NETWORK_WEIGHTS for path in folder.glob(pattern))
    return [path for path in found if path.suffix == ".safetensors"] or found


def unread_weights(folder: Path, keys: Collection[str]) -> Iterator[tuple[str, Tensor]]:
    """The tensors that the loaded class has no place for, such as a second head."""
    for path in weight_files(folder) if keys else ():
        yield from ((key, tensor.clone()) for key, tensor in load_state_dict(path).items() if key in keys)


def keep_config_values(original: dict[str, object], folder: Path) -> None:
    """transformers 5 saves some values under new names. Version 4 and servers take a default for the old ones."""
    saved = stored_json(folder, CONFIG_NAME)
    kept = {key: value for key, value in original.items() if not key.startswith("_")}
    write_json(folder / CONFIG_NAME, kept | saved | {"torch_dtype": saved.get("dtype")})


def save_tokenizer(tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    """With the files from which other loaders build their vocabulary."""
    tokenizer.save_pretrained(folder)
    if {"vocab.txt", "merges.txt"} & set(tokenizer.vocab_files_names.values()):
        tokenizer.backend_tokenizer.model.save(str(folder))
    added = {row: token.__getstate__() for row, token in tokenizer.added_tokens_decoder.items()}
    spell_tokenizer_for_all(folder, added_tokens_decoder=added, model_input_names=tokenizer.model_input_names)


def spell_tokenizer_for_all(folder: Path, **settings: object) -> None:
    """transformers 4 knows the generic class by another name, and fails on a list of `extra_special_tokens`."""
    config = stored_json(folder, TOKENIZER_CONFIG) | settings
    if config.get("tokenizer_class") == "TokenizersBackend":
        config["tokenizer_class"] = "PreTrainedTokenizerFast"
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")
    write_json(folder / TOKENIZER_CONFIG, config)
