"""The one place that says what a model is. It reads a folder's small files, and no weights."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from transformers import CONFIG_MAPPING, Pipeline, PreTrainedModel
from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError, first_line
from ..models.configuration_base import StyleConfig
from .adapter_folder import CLASSIFIER_CONFIG, outputs_of_head
from .latents import without_adapter_wrapper
from .loading import loading
from .model_files import MODULES, SENTENCE_SETTINGS, card_metadata, file_in, stored_json


@dataclass(frozen=True)
class ModelKind:
    name: str
    title: str
    advice: str  # ends a refusal
    library_class: str | None = None  # the class of sentence-transformers in which its users load it

    @property
    def described(self) -> str:
        return f"{'an' if self.title[0] in 'aeiou' else 'a'} {self.title}"

    def require(self, accepted: Collection["ModelKind"], model: object, command: str) -> "ModelKind":
        """Refuses the model by its kind's name, unless `command` runs that kind."""
        if self not in accepted:
            raise UsageError(f"{model} is {self.described}, which {command} does not take. {self.advice}")
        return self


SWAP_TEST = "Measure it with swap-test and --queries."
AS_FUNCTION = "To test it, give hf_disentangle.swap_test a function that runs it as you do."
ASK = "Measure it with swap-test and --ask."
MASK = "To keep people from it, mask the texts."

DENSE = ModelKind("dense", "embedding model", "Get its vectors with embed.", "SentenceTransformer")
SPARSE = ModelKind("sparse", "sparse encoder", f"{SWAP_TEST} {MASK}", "SparseEncoder")
LATE_INTERACTION = ModelKind(
    "late_interaction",
    "late-interaction encoder",
    f"It gives each token a vector. {AS_FUNCTION} {MASK}",
    "MultiVectorEncoder",
)
RERANKER = ModelKind("reranker", "reranker", f"It scores a query and a text together. {SWAP_TEST}", "CrossEncoder")
CLASSIFIER = ModelKind("classifier", "classifier", "Run it with predict, or measure it with swap-test.")
#: A reranker and a reward model can have the same files. Then the command says whether it reads pairs.
SCORER = ModelKind("scorer", "model with one score", CLASSIFIER.advice)
ZERO_SHOT = ModelKind("zero_shot", "zero-shot classifier", f"It reads a text with each label. {ASK} {MASK}")
GENERATOR = ModelKind(
    "generator",
    "text generator",
    f"{ASK} {MASK} If you pool its states into vectors, save it with that pooling in sentence-transformers.",
)
SETFIT = ModelKind("setfit", "SetFit classifier", f"{AS_FUNCTION} {MASK}", "SentenceTransformer")
REWRITER = ModelKind("rewriter", "rewriter", "Run it with rewrite, or measure it with score.")
VECTOR_ERASER = ModelKind("eraser", "eraser of vectors", "It has no encoder to read texts. Give embed a .npy file.")
OTHER = ModelKind("other", "model of another kind", AS_FUNCTION)

#: By the class of sentence-transformers or PyLate, which a folder records as its `model_type`.
BY_LIBRARY_CLASS = {
    "ColBERT": LATE_INTERACTION,
    **{kind.library_class: kind for kind in (DENSE, SPARSE, LATE_INTERACTION, RERANKER)},
}
#: By a part of a module's import path, for folders from before `model_type`.
BY_MODULE = {
    "sparse_encoder.": SPARSE,
    "multi_vector_encoder.": LATE_INTERACTION,
    "pylate.": LATE_INTERACTION,
    "cross_encoder.": RERANKER,
}
BY_ADAPTER_TASK = {
    "CAUSAL_LM": "ForCausalLM",
    "SEQ_2_SEQ_LM": "ForConditionalGeneration",
    "SEQ_CLS": "ForSequenceClassification",
    "TOKEN_CLS": "ForTokenClassification",
    "QUESTION_ANS": "ForQuestionAnswering",
    "FEATURE_EXTRACTION": "Model",
}
CLASSIFIER_HEADS = ("ForSequenceClassification", "FairModel")
GENERATOR_HEADS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration", "MarianMTModel")
PRETRAINING_HEADS = ("ForMaskedLM", "ForPreTraining")
CROSS_ENCODER_MARKS = ("sbert_ce_default_activation_function", "sentence_transformers")


def kind_of(model: Any) -> ModelKind | None:
    """Of a folder or Hub id, a model of sentence-transformers or transformers, a (model, tokenizer) or a pipeline.

    Anything else, such as a function, has none.
    """
    if isinstance(model, str | Path):
        return stored_kind(str(model))
    if isinstance(model, tuple) and len(model) == 2 and hasattr(model[1], "pad_token_id"):
        return kind_of(model[0])
    if isinstance(model, Pipeline) and model.task == "zero-shot-classification":
        return ZERO_SHOT
    if isinstance(model, Pipeline) or hasattr(model, "embed_batch"):
        return kind_of(model.model)
    for parent in type(model).__mro__:
        if kind := BY_LIBRARY_CLASS.get(parent.__name__):
            return pair_kind(model.config.to_dict()) if kind is RERANKER and model.num_labels > 1 else kind
    if not isinstance(network := without_adapter_wrapper(model), PreTrainedModel):
        return None
    if type(network).__name__.endswith(PRETRAINING_HEADS):
        advice = "For SPLADE, give it as a SparseEncoder. For mean pooling, give its `base_model`."
        return replace(OTHER, title="masked language model", advice=advice)
    return network_kind(type(network).__name__, network.config.to_dict())


def stored_kind(name: str) -> ModelKind:
    """Of a folder or Hub id."""
    with loading(name):
        modules, config = stored_json(name, MODULES), network_config(name)
        architecture = (config.get("architectures") or [""])[0]
        if modules:
            return modular_kind(name, [module["type"] for module in modules], architecture, config)
        if file_in(name, ERASER_CONFIG):
            return VECTOR_ERASER
        if not config:
            raise OSError(f"it has no {CONFIG_NAME}.")
        kind = network_kind(architecture, config)
        # A ranker of these three shapes has the config of any other such model, and only its card or name tells.
        if kind in (SCORER, GENERATOR) and is_called(name, "text-ranking", "rerank"):
            return RERANKER if kind is SCORER else replace(OTHER, title="reranker that is run with a prompt")
        if architecture.endswith("ForMaskedLM") and is_called(name, "splade", "sparse-encod"):
            return SPARSE
        return kind


def modular_kind(name: str, modules: list[str], architecture: str, config: Mapping[str, Any]) -> ModelKind:
    """Of a folder with sentence-transformers' files, which say more than the transformer's config does."""
    stated = stored_json(name, SENTENCE_SETTINGS).get("model_type", DENSE.library_class)
    kind = BY_LIBRARY_CLASS.get(stated) or replace(OTHER, title=f"{stated} model")
    if kind is RERANKER and len(modules) == 1 and label_count(config) > 1:
        return pair_kind(config)
    if kind is not DENSE:
        return kind
    for part, kind in BY_MODULE.items():
        if any(part in module for module in modules):
            return kind
    if "ColBERT" in architecture:
        return LATE_INTERACTION
    return SETFIT if file_in(name, "model_head.pkl") else DENSE


def network_kind(architecture: str, config: Mapping[str, Any]) -> ModelKind:
    """By the transformers class and its config. Only one with no head, or the head of its pre-training, is dense."""
    if (family := config.get("model_type")) in CONFIG_MAPPING and issubclass(CONFIG_MAPPING[family], StyleConfig):
        return REWRITER
    if architecture.endswith(CLASSIFIER_HEADS):
        reads_pairs = any(mark in config for mark in CROSS_ENCODER_MARKS)
        if label_count(config) > 1:
            return pair_kind(config) if reads_pairs or has_entailment(config) else CLASSIFIER
        return RERANKER if reads_pairs else CLASSIFIER if config.get("problem_type") else SCORER
    if "ColBERT" in architecture or architecture.endswith("ForRetrieval"):
        return LATE_INTERACTION
    if architecture.endswith(GENERATOR_HEADS):
        return GENERATOR
    has_task_head = "For" in architecture.replace("Former", "") and not architecture.endswith(PRETRAINING_HEADS)
    if has_task_head or architecture.startswith("DPR"):
        return replace(OTHER, title=f"model of the class {architecture}")
    return DENSE


def pair_kind(config: Mapping[str, Any]) -> ModelKind:
    return ZERO_SHOT if has_entailment(config) else replace(OTHER, title="classifier of pairs of texts")


def has_entailment(config: Mapping[str, Any]) -> bool:
    """The label that the zero-shot pipeline looks for."""
    return any(str(label).lower().startswith("entail") for label in (config.get("id2label") or {}).values())


def label_count(config: Mapping[str, Any]) -> int:
    return len(config.get("id2label") or ()) or config.get("num_labels", 2)


def network_config(name: str) -> dict[str, Any]:
    """For an adapter, its base model's, with the head that the adapter brings."""
    if (config := stored_json(name, CONFIG_NAME)) or not (adapter := stored_json(name, ADAPTER_CONFIG_NAME)):
        return config
    if not (base := adapter.get("base_model_name_or_path")):
        raise ValueError(f"{ADAPTER_CONFIG_NAME} names no base model in base_model_name_or_path.")
    try:
        config = stored_json(name, CLASSIFIER_CONFIG) or stored_json(base, CONFIG_NAME, adapter.get("revision"))
    except OSError as error:
        raise UsageError(f"Cannot load {base}, the base model of the adapter {name}: {first_line(error)}") from error
    if head := BY_ADAPTER_TASK.get(adapter.get("task_type")):
        config["architectures"] = [head]
    if head in CLASSIFIER_HEADS and (outputs := outputs_of_head(name)) not in (None, label_count(config)):
        config |= {"id2label": None, "num_labels": outputs}
    return config


def is_called(name: str, *words: str) -> bool:
    """In its name, or in the tags of its card."""
    card = card_metadata(name)
    said = f"{Path(name).name} {card.get('pipeline_tag')} {card.get('tags')}".lower()
    return any(word in said for word in words)
