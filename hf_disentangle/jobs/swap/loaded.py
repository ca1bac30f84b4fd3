"""Models of transformers and sentence-transformers, by name or already loaded, as scorers."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, PreTrainedConfig
from transformers.utils import CONFIG_NAME

from ...devices import choose_device
from ...errors import UsageError
from ...pretrained.adapter_folder import file_in
from ...pretrained.embedding import Embedder, SentenceEmbedder, is_classifier, load_embedder
from ...pretrained.loading import loading
from ...pretrained.prompts import stored_json
from ...pretrained.tokenizing import with_padding
from .arguments import SwapArguments
from .scorers import PairScorer, Remembered, TextScorer, is_with_tokenizer

DOCUMENT_PROMPTS, QUERY_PROMPTS = ("document", "passage", "corpus"), ("query",)
SENTENCE_SETTINGS = "config_sentence_transformers.json"


def pretrained_scorer(
    model: Any, name: str, args: SwapArguments, has_queries: bool, remembered: Callable[..., Remembered]
) -> TextScorer | PairScorer:
    if isinstance(model, str | Path):
        model = load_for_swaps(str(model), args)
    elif is_with_tokenizer(model) or hasattr(model, "postprocess"):
        network, tokenizer = model if isinstance(model, tuple) else (model.model, model.tokenizer)
        model = Embedder(network, with_padding(tokenizer, network.config), args.prompt or "")
    if isinstance(model, SentenceEmbedder):
        model = model.model
    if isinstance(model, Embedder):
        return embedder_scorer(model, name, args, has_queries, remembered)
    if hasattr(model, "encode_query"):
        return sentence_scorer(model, args, remembered)
    if model.num_labels != 1:
        raise UsageError(f"{name} gives {model.num_labels} scores for a pair. Give a function that makes them one.")
    # Without a sigmoid, which would hide every move among the best documents.
    settings = {"activation_fn": torch.nn.Identity(), "batch_size": args.batch_size, "show_progress_bar": False}
    return PairScorer(remembered(lambda pairs: model.predict(pairs, **settings)))


def is_cross_encoder(config: PreTrainedConfig) -> bool:
    return any(hasattr(config, mark) for mark in ("sbert_ce_default_activation_function", "sentence_transformers"))


def load_for_swaps(name: str, args: SwapArguments) -> Any:
    with loading(name):
        settings = stored_json(name, SENTENCE_SETTINGS)
        pairwise = settings.get("model_type") == "CrossEncoder"
        if not settings and file_in(name, CONFIG_NAME):
            config = AutoConfig.from_pretrained(name, trust_remote_code=args.trust_remote_code)
            pairwise = is_classifier(config) and is_cross_encoder(config)
        if pairwise:
            from sentence_transformers import CrossEncoder

            device = str(choose_device(args.device))
            return CrossEncoder(name, device=device, trust_remote_code=args.trust_remote_code)
    prompts = settings.get("prompts") or {}
    prompt = args.prompt
    if prompt is None and any(prompts.get(own) for own in DOCUMENT_PROMPTS + QUERY_PROMPTS):
        prompt = prompt_among(None, DOCUMENT_PROMPTS, prompts, settings.get("default_prompt_name"))
    embedder = load_embedder(name, args.device, args.trust_remote_code, prompt)
    if isinstance(embedder, SentenceEmbedder):  # the documents' prompt is not to become the queries'
        embedder.model.default_prompt_name = settings.get("default_prompt_name")
    return embedder


def prompt_among(given: str | None, names: tuple[str, ...], prompts: Mapping[str, str], default: str | None) -> str:
    if given is not None:
        return prompts.get(given, given) or ""
    return next(filter(None, map(prompts.get, (*names, default or ""))), "")


def sentence_scorer(model: Any, args: SwapArguments, remembered: Callable[..., Remembered]) -> TextScorer:
    def encoder(encode: Callable[..., Any], given: str | None, names: tuple[str, ...]) -> Remembered:
        prompt = prompt_among(given, names, model.prompts, model.default_prompt_name)
        return remembered(lambda texts: encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False))

    def similarity(queries: np.ndarray, texts: np.ndarray) -> np.ndarray:
        return model.similarity(queries.astype(np.float32), texts.astype(np.float32)).cpu().numpy()

    documents = encoder(model.encode_document, args.prompt, DOCUMENT_PROMPTS)
    queries = encoder(model.encode_query, args.query_prompt, QUERY_PROMPTS)
    return TextScorer(documents, queries, similarity, gives_vectors=True)


def embedder_scorer(
    embedder: Embedder, name: str, args: SwapArguments, has_queries: bool, remembered: Callable[..., Remembered]
) -> TextScorer | PairScorer:
    config = embedder.model.config
    if hasattr(embedder, "embed_rows"):
        raise UsageError(f"{name} is a rewriter. Give an embedding model, a reranker or a classifier.")
    if embedder.embed_batch(["a"])[0].probabilities is None:
        query_embedder = Embedder(embedder.model, embedder.tokenize.tokenizer, args.query_prompt or "")
        documents, queries = (
            remembered(lambda texts, own=own: [row.vector for row in own.embed_batch(texts)])
            for own in (embedder, query_embedder)
        )
        return TextScorer(documents, queries, gives_vectors=True)
    if not has_queries:
        read, kind = (
            remembered(lambda texts: [row.probabilities for row in embedder.embed_batch(texts)]),
            getattr(config, "problem_type", None),
        )
        return TextScorer(read, read, multi_label=kind == "multi_label_classification", regression=kind == "regression")
    if len(config.id2label) != 1:
        raise UsageError(f"{name} is a classifier, and a reranker has one label. Leave out --queries.")

    @torch.inference_mode()
    def score(pairs: list[tuple[str, str]]) -> torch.Tensor:
        settings = {"padding": True, "truncation": True, "max_length": embedder.tokenize.limit, "return_tensors": "pt"}
        inputs = embedder.tokenize.tokenizer(*map(list, zip(*pairs, strict=True)), **settings)
        return embedder.model(**inputs.to(embedder.model.device)).logits

    return PairScorer(remembered(score))
