"""The model to blind: how it is read, and how it is saved with all that it came with."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
import transformers
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import CONFIG_NAME

from ...blinding.readers import LogitReader, VectorReader
from ...erasure.stored import ERASER_CONFIG
from ...errors import UsageError
from ...files.json_file import write_json
from ...models.configuration_base import VersionedConfig
from ...pretrained.kinds import CLASSIFIER, DENSE, RERANKER, REWRITER, SCORER, ModelKind, stored_kind
from ...pretrained.loading import loading
from ...pretrained.model_files import MODULES, SENTENCE_SETTINGS, file_in, stored_json
from ...pretrained.saving import copy_files, keep_config_values, save_tokenizer, side_files, unread_weights
from ...pretrained.sentence_models import load_sentence_model
from ...pretrained.tokenizing import require_vocabulary

AFTER_ENCODER = {"Pooling", "Dense", "Normalize", "LayerNorm", "Dropout"}


@dataclass
class PretrainedModel:
    name: str
    kind: ModelKind  # DENSE, RERANKER or CLASSIFIER
    reader: VectorReader | LogitReader
    tokenizer: PreTrainedTokenizerBase
    dtype: torch.dtype
    prompts: dict[str, str] = field(default_factory=dict)
    default_prompt_name: str | None = None
    side_files: dict[str, Path] = field(default_factory=dict)
    unread_weights: dict[str, Tensor] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        """An ONNX file or another copy of the old weights is left behind, since it would not be blind."""
        network = self.reader.network.to(self.dtype)
        copy_files(self.side_files, folder)
        network.save_pretrained(folder, state_dict=network.state_dict() | self.unread_weights)
        keep_config_values(stored_json(self.name, CONFIG_NAME), folder)
        save_tokenizer(self.tokenizer, folder)
        settings = stored_json(folder, SENTENCE_SETTINGS)
        prompts = (settings.get("prompts") or {}) | self.prompts
        if self.prompts and prompts != settings.get("prompts"):
            write_json(folder / SENTENCE_SETTINGS, settings | {"prompts": prompts})
            if self.kind is DENSE and not (folder / MODULES).is_file():
                describe_mean_pooling(folder, network.config.hidden_size)


def describe_mean_pooling(folder: Path, width: int) -> None:
    """As sentence-transformers pools a bare encoder. Without these files, it would not read the prompts."""
    modules = [
        {"idx": place, "name": str(place), "path": path, "type": f"sentence_transformers.models.{module}"}
        for place, (module, path) in enumerate([("Transformer", ""), ("Pooling", "1_Pooling")])
    ]
    write_json(folder / MODULES, modules)
    (folder / "1_Pooling").mkdir()
    modes = {"cls_token": False, "mean_tokens": True, "max_tokens": False, "mean_sqrt_len_tokens": False}
    pooling = {"word_embedding_dimension": width} | {f"pooling_mode_{mode}": used for mode, used in modes.items()}
    write_json(folder / "1_Pooling" / CONFIG_NAME, pooling)


def load_pretrained_model(name: str, trust_remote_code: bool = False) -> PretrainedModel:
    with loading(name):
        kind = suited_kind(name)
        config = AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code)
        if isinstance(config, VersionedConfig):
            raise UsageError(f"{name} was trained by hf-disentangle. For a classifier, give train-fair --hide.")
        network_class = getattr(transformers, (config.architectures or [""])[0], None)
        if network_class is None or hasattr(config, "auto_map"):
            network_class = AutoModel if kind is DENSE else transformers.AutoModelForSequenceClassification
        network, report = network_class.from_pretrained(
            name, trust_remote_code=trust_remote_code, output_loading_info=True
        )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust_remote_code)
        require_vocabulary(name, tokenizer)
        if kind is DENSE:
            encoder = load_sentence_model(name, kind, "cpu", trust_remote_code)
            reader: VectorReader | LogitReader = VectorReader(
                network.eval(), list(encoder)[1:], encoder.similarity_fn_name == "cosine"
            )
        else:
            reader = LogitReader(network.eval())
        settings, source = stored_json(name, SENTENCE_SETTINGS), Path(str(file_in(name, CONFIG_NAME))).parent
        return PretrainedModel(
            name,
            kind,
            reader,
            tokenizer,
            network.dtype,
            prompts={key: text for key, text in (settings.get("prompts") or {}).items() if text},
            default_prompt_name=settings.get("default_prompt_name"),
            side_files=side_files(name),
            unread_weights=dict(unread_weights(source, report["unexpected_keys"])),
        )


def suited_kind(name: str) -> ModelKind:
    if file_in(name, ERASER_CONFIG):
        raise UsageError(f"{name} is an eraser. Blind its encoder first, and fit the eraser on the blinded model.")
    # One of our rewriters is refused with the rest of our own models.
    kind = stored_kind(name).require((DENSE, RERANKER, SCORER, CLASSIFIER, REWRITER), name, "blind")
    modules = stored_json(name, MODULES)
    parts = [module["type"].rpartition(".")[2] for module in modules]
    allowed = AFTER_ENCODER if kind is DENSE else set()
    if modules and (parts[0] != "Transformer" or modules[0]["path"] or not {*parts[1:]} <= allowed):
        raise UsageError(
            f"{name} is {kind.described} made of {', '.join(parts)}. Blinding needs one transformer at the top of its "
            "folder, with its own head or followed by pooling. For this model, mask the texts."
        )
    if not file_in(name, CONFIG_NAME):
        raise UsageError(f"{name} is an adapter. Merge it into its model with `hf-disentangle export`, and blind that.")
    return RERANKER if kind is SCORER else kind
