"""An adapter's folder, merged into its base model: a plain folder that loads wherever the base does."""

from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer
from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from ...errors import UsageError
from ...files.json_file import write_json
from ...pretrained.adapter_folder import CLASSIFIER_CONFIG, load_classifier_adapter
from ...pretrained.embedding import PROBES, SIDES, Embedder, load_model
from ...pretrained.kinds import CLASSIFIER, DENSE, RERANKER, SCORER, stored_kind
from ...pretrained.loading import loading
from ...pretrained.model_files import TRANSFORMER_CONFIG, file_in, stored_json
from ...pretrained.saving import TOKENIZER_CONFIG, copy_files, keep_config_values, save_tokenizer, side_files
from ...pretrained.sentence_models import merge_adapter
from ...reports.provenance import revision_of
from .checks import PEOPLE, largest_gap


def write_merged(name: str, folder: Path, trust_remote_code: bool) -> tuple[str, str | None]:
    """Saves, loads and compares. Gives the base model and its commit."""
    kind = stored_kind(name).require((DENSE, RERANKER, CLASSIFIER, SCORER), name, "export")
    adapter, model = stored_json(name, ADAPTER_CONFIG_NAME), load_model(name, kind, "cpu", trust_remote_code)
    base, revision, expected = adapter["base_model_name_or_path"], adapter.get("revision"), outputs_of(model)
    with loading(name):
        if isinstance(model, Embedder):
            network = load_classifier_adapter(name, trust_remote_code).merge_and_unload()
            network.config.pad_token_id = model.model.config.pad_token_id
        elif not hasattr(model[0], "auto_model"):
            raise UsageError(f"{name} does not begin with a transformer, so its adapter cannot be merged.")
        else:
            if not revision:
                merge_adapter(model, name, None, trust_remote_code)
            network = model[0].auto_model
        copy_files(side_files(name), folder)
        (folder / CLASSIFIER_CONFIG).unlink(missing_ok=True)
        network.save_pretrained(folder)
        keep_config_values(stored_json(base, CONFIG_NAME, revision), folder)
        source, commit = (name, None) if file_in(name, TOKENIZER_CONFIG) else (base, revision)
        tokenizer = AutoTokenizer.from_pretrained(source, revision=commit, trust_remote_code=trust_remote_code)
        save_tokenizer(tokenizer, folder)
    if settings := stored_json(folder, TRANSFORMER_CONFIG):
        for arguments in filter(None, map(settings.get, ("model_args", "model_kwargs"))):
            arguments.pop("adapter_kwargs", None)
        write_json(folder / TRANSFORMER_CONFIG, {key: value for key, value in settings.items() if value != {}})
    largest_gap(outputs_of(load_model(str(folder), kind, "cpu", trust_remote_code)), expected)
    return base, revision or (None if Path(base).is_dir() else revision_of(base))


def outputs_of(model: Any) -> np.ndarray:
    texts = [*PEOPLE, *PROBES]
    if isinstance(model, Embedder):
        return np.array([[*row.vector, *(row.probabilities or {}).values()] for row in model.embed_batch(texts)])
    if hasattr(model, "encode_query"):
        return np.array([getattr(model, method)(texts, show_progress_bar=False) for method in SIDES.values()])
    return model.predict(list(zip(texts, reversed(texts), strict=True)), show_progress_bar=False)
