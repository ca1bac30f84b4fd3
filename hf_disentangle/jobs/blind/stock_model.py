"""The model to blind: what kind it is, how it is read, and how it is saved with all that it came with."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase
from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from ...blinding.readers import LogitReader, StockReader, VectorReader
from ...erasure.stored import ERASER_CONFIG
from ...errors import UsageError
from ...models.configuration_base import VersionedConfig
from ...pretrained.adapter_folder import file_in
from ...pretrained.embedding import is_classifier, require_vocabulary
from ...pretrained.loading import loading
from ...pretrained.prompts import stored_json
from ..swap.loaded import SENTENCE_SETTINGS, is_cross_encoder

MODULES = "modules.json"
MODULE_FILES = ("config.json", "model.safetensors", "pytorch_model.bin")
KNOWN_MODULES = ("Pooling", "Dense", "Normalize", "LayerNorm", "Dropout")
EMBEDDER, RERANKER, CLASSIFIER = "embedding model", "reranker", "classifier"


@dataclass
class StockModel:
    name: str
    kind: str
    reader: StockReader
    tokenizer: PreTrainedTokenizerBase
    dtype: torch.dtype
    prompts: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        """An ONNX file or another copy of the old weights is left behind, since it would not be blind."""
        self.reader.network.to(self.dtype).save_pretrained(folder)
        save_tokenizer(self.tokenizer, folder)
        modules = [module["path"] for module in stored_json(self.name, MODULES) if module["path"]]
        names = [MODULES, SENTENCE_SETTINGS, "sentence_bert_config.json"]
        for name in (*names, *(f"{module}/{file}" for module in modules for file in MODULE_FILES)):
            if path := file_in(self.name, name):
                (folder / name).parent.mkdir(exist_ok=True)
                shutil.copyfile(path, folder / name)


def save_tokenizer(tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    tokenizer.save_pretrained(folder)
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_bytes())
    if type(tokenizer) is transformers.PreTrainedTokenizerFast:
        config["tokenizer_class"] = "PreTrainedTokenizerFast"  # the name that transformers 4 knows too
        config["model_input_names"] = tokenizer.model_input_names
        path.write_text(json.dumps(config, indent=2, ensure_ascii=False), "utf-8")
    elif "vocab.txt" in tokenizer.vocab_files_names.values():
        tokenizer.backend_tokenizer.model.save(str(folder))


def load_stock_model(name: str, trust_remote_code: bool = False) -> StockModel:
    with loading(name):
        refuse_unsuited(name)
        config = AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code)
        if isinstance(config, VersionedConfig):
            raise UsageError(f"{name} was trained by hf-disentangle. For a classifier, give train-fair --hide.")
        kind = getattr(transformers, (config.architectures or [""])[0], None)
        if kind is None or hasattr(config, "auto_map"):
            kind = transformers.AutoModelForSequenceClassification if is_classifier(config) else AutoModel
        network = kind.from_pretrained(name, trust_remote_code=trust_remote_code).eval()
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust_remote_code)
        require_vocabulary(name, tokenizer)
        if is_classifier(config):
            kind = RERANKER if is_reranker(name, config) else CLASSIFIER
            return StockModel(name, kind, LogitReader(network), tokenizer, network.dtype)

        from sentence_transformers import SentenceTransformer

        whole = SentenceTransformer(name, device="cpu", trust_remote_code=trust_remote_code)
    reader = VectorReader(network, list(whole)[1:], whole.similarity_fn_name == "cosine")
    return StockModel(name, EMBEDDER, reader, tokenizer, network.dtype, sorted({*filter(None, whole.prompts.values())}))


def is_reranker(name: str, config: PreTrainedConfig) -> bool:
    """Many rerankers say nothing of it but their one label."""
    is_marked = is_cross_encoder(config) or stored_json(name, SENTENCE_SETTINGS).get("model_type") == "CrossEncoder"
    return config.num_labels == 1 and (is_marked or config.problem_type is None)


def refuse_unsuited(name: str) -> None:
    if file_in(name, ERASER_CONFIG):
        raise UsageError(f"{name} is an eraser. Blind its encoder first, and fit the eraser on the blinded model.")
    if file_in(name, ADAPTER_CONFIG_NAME) and not file_in(name, CONFIG_NAME):
        raise UsageError(f"{name} is an adapter. Merge it into its model with peft's merge_and_unload, and save that.")
    modules = stored_json(name, MODULES)
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if modules and (kinds[0] != "Transformer" or modules[0]["path"] or not {*kinds[1:]} <= {*KNOWN_MODULES}):
        raise UsageError(
            f"{name} is made of {', '.join(kinds)}. Blinding needs one transformer, at the top of its folder, that is "
            "followed by pooling. For this model, mask the texts with hf_disentangle.mask_texts."
        )
