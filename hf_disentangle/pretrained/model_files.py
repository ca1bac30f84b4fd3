"""A model's small files, in a folder or on the Hub."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import metadata_load
from transformers.utils import cached_file
from yaml import YAMLError

MODULES = "modules.json"
SENTENCE_SETTINGS = "config_sentence_transformers.json"
TRANSFORMER_CONFIG = "sentence_bert_config.json"


def file_in(name: str, file: str, revision: str | None = None) -> str | None:
    """Its path, in a folder or fetched from the Hub."""
    return cached_file(name, file, revision=revision, _raise_exceptions_for_missing_entries=False)


def stored_json(name: str | Path, file: str, revision: str | None = None) -> Any:
    """Empty if the model has no such file."""
    path = file_in(str(name), file, revision)
    return json.loads(Path(path).read_bytes()) if path else {}


def card_metadata(name: str) -> dict[str, Any]:
    with suppress(ValueError, YAMLError):  # a model with a broken card still loads
        if path := file_in(name, "README.md"):
            return metadata_load(path) or {}
    return {}
