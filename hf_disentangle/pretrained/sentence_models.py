"""Loads a model in the class of sentence-transformers that its users load it in."""

from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import ADAPTER_CONFIG_NAME

from ..devices import choose_device
from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError
from .kinds import ModelKind
from .loading import loading
from .model_files import TRANSFORMER_CONFIG, file_in, stored_json
from .tokenizing import require_vocabulary, token_limit, with_padding


def load_sentence_model(name: str, kind: ModelKind, device: str | None = None, trust_remote_code: bool = False) -> Any:
    """A `SentenceTransformer`, `SparseEncoder`, `MultiVectorEncoder` or `CrossEncoder`, with its own prompts."""
    import sentence_transformers

    library_class = getattr(sentence_transformers, str(kind.library_class))
    with loading(name):
        model = library_class(name, device=str(choose_device(device)), trust_remote_code=trust_remote_code)
        if revision := stored_json(name, ADAPTER_CONFIG_NAME).get("revision"):
            merge_adapter(model, name, revision, trust_remote_code)
        if file_in(name, ERASER_CONFIG) and not all(part.isfinite().all() for part in model.parameters()):
            raise UsageError(f"The weights of {name} hold NaN or infinity. Restore the folder, or fit it again.")
    for module in model.modules():
        require_vocabulary(name, getattr(module, "processor", None))
        network, tokenizer = getattr(module, "auto_model", None), getattr(module, "processor", None)
        if isinstance(network, PreTrainedModel) and isinstance(tokenizer, PreTrainedTokenizerBase):
            module.max_seq_length = token_limit(with_padding(tokenizer), network)
    return model


def merge_adapter(model: Any, name: str, revision: str | None, trust_remote_code: bool) -> None:
    """Merges the adapter into that commit of its base model. sentence-transformers itself takes the newest."""
    from peft import PeftModel

    loaded, settings = model[0].model, stored_json(name, TRANSFORMER_CONFIG)
    base = type(loaded).from_pretrained(
        stored_json(name, ADAPTER_CONFIG_NAME)["base_model_name_or_path"],
        revision=revision,
        dtype=loaded.dtype,
        trust_remote_code=trust_remote_code,
        id2label=loaded.config.id2label,
        ignore_mismatched_sizes=True,  # an adapter may bring another head
    )
    finding = (settings.get("model_args") or settings.get("model_kwargs") or {}).get("adapter_kwargs", {})
    merged = PeftModel.from_pretrained(base, name, **finding).merge_and_unload()
    vars(merged).pop("peft_config", None)
    model[0].model = merged.to(loaded.device).eval()
