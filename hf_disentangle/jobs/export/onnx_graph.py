"""A whole model as one ONNX graph, from tokens to its vector or logits, checked against the model itself."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime import InferenceSession
from sentence_transformers.sentence_transformer.modules import Pooling
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedTokenizerBase

from ...errors import UsageError, first_line, listed
from ...models.adapted_backbone import AdaptedModel
from ...models.gru_encoder import GruEncoder
from ...pretrained.embedding import (
    PROBES,
    Embedder,
    SentenceEmbedder,
    load_classifier,
    load_embedder,
    load_model,
)
from ...pretrained.kinds import CLASSIFIER, DENSE, RERANKER, SCORER, stored_kind
from .checks import PEOPLE, largest_gap
from .onnx_operators import TRANSLATIONS, OnnxGruEncoder, mask_after_prompt

GRAPH_FILE = "onnx/model.onnx"
#: For each input, the attribute of a tokenizer's encoding that holds it.
ENCODINGS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
Batch = list[str] | list[tuple[str, str]]
LONG_TEXT, PAIRS = "She wrote again. " * 200, list(zip(PROBES, PEOPLE, strict=True))
BATCHES: tuple[Batch, ...] = ([*PEOPLE, *PROBES], PEOPLE[:1], [LONG_TEXT, "No."])
PAIR_BATCHES: tuple[Batch, ...] = (PAIRS, PAIRS[:1], [("Who wrote?", LONG_TEXT), ("a", "No.")])


class NamedInputs(nn.Module):
    def __init__(self, model: nn.Module, names: list[str], run: Callable[[dict[str, Any]], Tensor]) -> None:
        super().__init__()
        self.model, self.names, self.run = model, names, run

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.run(dict(zip(self.names, tensors, strict=True)))


@dataclass(frozen=True)
class Graph:
    """What to trace, the tokenizer to ship with it, and how the model itself answers a batch."""

    module: NamedInputs
    output: str
    config: PreTrainedConfig
    tokenizer: PreTrainedTokenizerBase
    limit: int
    prompt: str
    expected: Callable[[Any], np.ndarray]
    batches: tuple[Batch, ...] = BATCHES

    @property
    def inputs(self) -> dict[str, str]:
        return {name: ENCODINGS[name] for name in self.module.names}


def graph_of(name: str, side: str | None, prompt: str | None, trust_remote_code: bool) -> Graph:
    kind = stored_kind(name).require((DENSE, RERANKER, CLASSIFIER, SCORER), name, "export --onnx")
    if kind is RERANKER:
        if prompt is not None:
            raise UsageError(f"{name} is a reranker, whose export takes pairs as they are. Leave out --prompt.")
        return reranker_graph(name, load_model(name, kind, "cpu", trust_remote_code).float().eval())
    embed = (load_embedder if kind is DENSE else load_classifier)(name, "cpu", trust_remote_code, prompt)
    embed.model.float().eval()
    if side is None and "" not in (sides := embed.sides()):
        raise UsageError(f"{name} reads texts in several ways. Export each by itself, with --side: {listed(sides)}.")
    embed = embed.as_side(side) if side else embed
    return encoder_graph(name, embed) if isinstance(embed, SentenceEmbedder) else classifier_graph(embed)


def encoder_graph(name: str, embed: SentenceEmbedder) -> Graph:
    model, task = embed.model, {"queries": "query", "documents": "document"}.get(embed.side)
    prompt = model.prompts.get(task or model.default_prompt_name) or ""
    routed = {"task": task} if task else {}
    features, first = model.preprocess(PROBES, prompt=prompt, **routed), model[0]
    if routes := getattr(first, "sub_modules", None):
        first = routes[task if task in routes else first.default_route][0]
    if not isinstance(first.tokenizer, PreTrainedTokenizerBase):
        raise UsageError(f"{name} has no transformer, so it cannot be exported. It is quick as it is.")
    constants = {key: value for key, value in features.items() if not isinstance(value, Tensor)}

    for part in model.modules():
        if isinstance(part, Pooling):
            part._exclude_prompt_from_mask = mask_after_prompt

    def run(inputs: dict[str, Any]) -> Tensor:
        return model(inputs | constants, **routed)["sentence_embedding"][:, : model.truncate_dim]

    module = NamedInputs(model, [key for key in ENCODINGS if key in features], run)
    config = first.auto_model.config
    return Graph(module, "sentence_embedding", config, first.tokenizer, first.max_seq_length, prompt, embed.encode)


def reranker_graph(name: str, model: Any) -> Graph:
    """It gives the score before any sigmoid, which servers add."""
    first, features = model[0], model.preprocess(PAIRS)
    if model.prompts.get(model.default_prompt_name) or "message" in getattr(first, "modalities", ["message"]):
        raise UsageError(f"{name} reads its pairs through a prompt or a template. Serve it with sentence-transformers.")
    constants = {key: value for key, value in features.items() if not isinstance(value, Tensor)}

    def run(inputs: dict[str, Any]) -> Tensor:
        return model(inputs | constants)["scores"].reshape(-1, 1)

    def expected(pairs: Batch) -> np.ndarray:
        return model.predict(pairs, activation_fn=nn.Identity(), show_progress_bar=False)[:, None]

    config = deepcopy(first.auto_model.config)
    config.num_labels = 1
    module = NamedInputs(model, [key for key in ENCODINGS if key in features], run)
    return Graph(module, "logits", config, first.tokenizer, first.max_seq_length, "", expected, PAIR_BATCHES)


def classifier_graph(embed: Embedder) -> Graph:
    model, tokenize = embed.model, embed.tokenize

    @torch.no_grad()
    def expected(batch: list[Any]) -> np.ndarray:
        rows = [embed.prompt + row if isinstance(row, str) else row for row in batch]
        inputs = tokenize.tokenizer(rows, padding=True, truncation=True, max_length=tokenize.limit, return_tensors="pt")
        return model(**inputs).logits.numpy()

    traced, is_ours = model, isinstance(model, AdaptedModel)
    if isinstance(getattr(model, "backbone", None), GruEncoder):
        traced = deepcopy(model)
        traced.backbone = OnnxGruEncoder(model.backbone)
    names = [key for key in ENCODINGS if key in tokenize(PROBES) and not (is_ours and key == "token_type_ids")]
    module = NamedInputs(traced, names, lambda inputs: traced(**inputs).logits)
    batches = BATCHES if embed.prompt or is_ours else BATCHES + PAIR_BATCHES
    return Graph(module, "logits", model.config, tokenize.tokenizer, tokenize.limit, embed.prompt, expected, batches)


def write_checked(graph: Graph, tokenizer: Tokenizer, folder: Path, adds_prompt: bool) -> float:
    """Gives the largest difference between the saved files' output and the model's."""
    path, prompt = folder / GRAPH_FILE, "" if adds_prompt else graph.prompt

    def encoded(batch: Batch) -> dict[str, np.ndarray]:
        rows = tokenizer.encode_batch([prompt + row if isinstance(row, str) else row for row in batch])
        return {name: np.array([getattr(row, held) for row in rows], np.int64) for name, held in graph.inputs.items()}

    path.parent.mkdir()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns that torchvision is missing
    example = tuple(map(torch.from_numpy, encoded(PEOPLE).values()))
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()), torch.no_grad():
            shapes = (tuple({0: "batch", 1: "tokens"} for _ in example),)
            names: dict[str, Any] = {"input_names": list(graph.inputs), "output_names": [graph.output]}
            settings = {"dynamic_shapes": shapes, "custom_translation_table": TRANSLATIONS, **names}
            program = torch.onnx.export(graph.module.eval(), example, verbose=False, **settings)
    except torch.onnx.OnnxExporterError as error:
        raise UsageError(f"torch cannot export this model: {first_line(error.__cause__ or error)}") from error
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    program.save(path)

    session = InferenceSession(path)
    return max(largest_gap(session.run(None, encoded(batch))[0], graph.expected(batch)) for batch in graph.batches)
