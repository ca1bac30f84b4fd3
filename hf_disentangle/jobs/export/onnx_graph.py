"""A whole model as one ONNX graph, from tokens to its vector or logits, checked against the model itself."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime import InferenceSession
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn
from transformers import AutoConfig, PreTrainedTokenizerBase, PreTrainedTokenizerFast
from transformers.utils import CONFIG_NAME

from ...erasure.stored import ERASER_CONFIG
from ...errors import UsageError, first_line, listed
from ...pretrained.adapter_folder import file_in
from ...pretrained.embedding import (
    PROBES,
    Embedder,
    SentenceEmbedder,
    StyleEmbedder,
    is_classifier,
    load_classifier,
    load_embedder,
)
from ...pretrained.loading import loading
from ...pretrained.prompts import stored_json

GRAPH_FILE = "onnx/model.onnx"
#: For each input, the attribute of a tokenizer's encoding that holds it.
ENCODINGS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
PEOPLE = ["Mary Johnson says that her brother is a nurse.", "Mr. Omar Diaz has sold his café!", "Thanks, Wei."]
BATCHES = [[*PEOPLE, *PROBES], PEOPLE[:1], ["She wrote again. " * 200, "No."]]
LARGEST_GAP = 1e-3  # of the largest output, or of 1
Batch = list[str] | list[tuple[str, str]]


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
    tokenizer: PreTrainedTokenizerBase
    limit: int
    prompt: str
    expected: Callable[[Any], np.ndarray]
    takes_pairs: bool = False

    @property
    def inputs(self) -> dict[str, str]:
        return {name: ENCODINGS[name] for name in self.module.names}


def graph_of(name: str, side: str | None, prompt: str | None, trust_remote_code: bool) -> Graph:
    with loading(name):
        has_config = file_in(name, CONFIG_NAME) and not file_in(name, ERASER_CONFIG)
        classifies = has_config and is_classifier(AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code))
        kind = stored_json(name, "config_sentence_transformers.json").get("model_type", "SentenceTransformer")
        is_bare = len(stored_json(name, "modules.json")) < 2
    if kind != "SentenceTransformer" and not (classifies and is_bare):
        raise UsageError(
            f"{name} is a {kind} with modules that cannot be exported. Serve it with sentence-transformers."
        )
    embed = (load_classifier if classifies and is_bare else load_embedder)(name, "cpu", trust_remote_code, prompt)
    if isinstance(embed, StyleEmbedder):
        raise UsageError(f"{name} is a rewriter. Only encoders, cross-encoders and classifiers can be exported.")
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

    def run(inputs: dict[str, Any]) -> Tensor:
        return model(inputs | constants, **routed)["sentence_embedding"][:, : model.truncate_dim]

    module = NamedInputs(model, [key for key in ENCODINGS if key in features], run)
    return Graph(module, "sentence_embedding", first.tokenizer, first.max_seq_length, prompt, embed.encode)


def classifier_graph(embed: Embedder) -> Graph:
    model, tokenize = embed.model, embed.tokenize

    @torch.no_grad()
    def expected(batch: list[Any]) -> np.ndarray:
        rows = [embed.prompt + row if isinstance(row, str) else row for row in batch]
        inputs = tokenize.tokenizer(rows, padding=True, truncation=True, max_length=tokenize.limit, return_tensors="pt")
        return model(**inputs).logits.numpy()

    names = [key for key in ENCODINGS if key in tokenize(PROBES)]
    module = NamedInputs(model, names, lambda inputs: model(**inputs).logits)
    return Graph(module, "logits", tokenize.tokenizer, tokenize.limit, embed.prompt, expected, not embed.prompt)


def save_whole_tokenizer(graph: Graph, folder: Path) -> Tokenizer:
    """One whose `tokenizer.json` does everything by itself, as it is read back."""
    own = graph.tokenizer
    if not own.is_fast:
        raise UsageError("This model's tokenizer is written in Python, so it cannot be exported with the graph.")
    backend = Tokenizer.from_str(own.backend_tokenizer.to_str())
    if graph.prompt:
        steps = [normalizers.Prepend(graph.prompt), *filter(None, [backend.normalizer])]
        backend.normalizer = normalizers.Sequence(steps)
    settings = {"model_max_length": graph.limit, "model_input_names": list(graph.inputs), **own.special_tokens_map}
    PreTrainedTokenizerFast(tokenizer_object=backend, **settings).save_pretrained(folder)
    backend.enable_truncation(graph.limit, direction=own.truncation_side)
    backend.enable_padding(pad_id=own.pad_token_id, pad_token=own.pad_token, pad_type_id=own.pad_token_type_id)
    backend.save(str(folder / "tokenizer.json"))
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


def write_checked(graph: Graph, folder: Path) -> float:
    """Gives the largest difference between the saved files' output and the model's."""
    tokenizer, path = save_whole_tokenizer(graph, folder), folder / GRAPH_FILE

    def encoded(batch: Batch) -> dict[str, np.ndarray]:
        rows = tokenizer.encode_batch(batch)
        return {name: np.array([getattr(row, held) for row in rows], np.int64) for name, held in graph.inputs.items()}

    path.parent.mkdir()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns that torchvision is missing
    example = tuple(map(torch.from_numpy, encoded(PEOPLE).values()))
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()), torch.no_grad():
            shapes = (tuple({0: "batch", 1: "tokens"} for _ in example),)
            names: dict[str, Any] = {"input_names": list(graph.inputs), "output_names": [graph.output]}
            program = torch.onnx.export(graph.module.eval(), example, dynamic_shapes=shapes, verbose=False, **names)
    except torch.onnx.OnnxExporterError as error:
        raise UsageError(f"torch cannot export this model: {first_line(error.__cause__ or error)}") from error
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    program.save(path)

    session, gaps = InferenceSession(path), []
    batches: list[Batch] = [*BATCHES, *[list(zip(PROBES, PEOPLE, strict=True))] * graph.takes_pairs]
    for batch in batches:
        (given,), expected = session.run(None, encoded(batch)), graph.expected(batch)
        gaps.append(float(np.abs(given - expected).max()) if given.shape == expected.shape else np.inf)
        if not gaps[-1] <= LARGEST_GAP * max(1.0, np.abs(expected).max()):
            raise UsageError(f"The export differs from the model by {gaps[-1]:.2g}, so nothing was saved.")
    return max(gaps)
