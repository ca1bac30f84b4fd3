"""The untrained style models: an autoencoder with its own tokenizer, or an editor over a pretrained backbone."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, set_seed

from ..data.corpus import Corpus, sample_of
from ..data.tokenizer import characters_per_token, train_tokenizer
from ..errors import UsageError
from ..inference.loading import loading
from ..models import EditorConfig, EditorModel, GruStyleModel, SoftAutoencoderModel
from ..models.editor_spans import marks_of
from ..training.editor_batches import fit_phrases
from .soft_arguments import SOFT
from .style_arguments import StyleArguments

MOST_COUNTED_ROWS, MOST_PHRASE_ROWS = 100_000, 200_000
LONGEST_EDITOR_INPUT = 256  # tokens; the editor reads a sentence at a time


def new_autoencoder(args: StyleArguments, corpus: Corpus) -> tuple[Any, Any]:
    texts, _ = sample_of(corpus.train, MOST_COUNTED_ROWS, args.seed)
    tokenizer = train_tokenizer(texts, args.vocab_size, args.max_length)
    kind: Any = SoftAutoencoderModel if args.architecture == SOFT else GruStyleModel
    own = {field.name for field in fields(kind.config_class)} - {field.name for field in fields(PreTrainedConfig)}
    settings = {name: getattr(args, name) for name in own & {field.name for field in fields(args)} - {"use_cache"}}
    settings |= {"vocab_size": len(tokenizer), "characters_per_token": characters_per_token(tokenizer, texts)}
    if kind is GruStyleModel:
        settings["tie_word_embeddings"] = args.tie_word_embeddings
        settings |= {} if args.tiered_softmax else {"softmax_cutoffs": []}
    set_seed(args.seed)
    model = kind(kind.config_class(style_names=corpus.values.names, **settings))
    model.generation_config.update(max_length=args.max_length + 1, use_cache=True)
    return model, tokenizer


def backbone_name(name: str) -> str:
    """A folder is recorded in full, so that the saved model finds it from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def new_editor(args: StyleArguments, corpus: Corpus) -> tuple[Any, Any]:
    assert args.backbone is not None
    with loading(args.backbone):
        backbone_config = AutoConfig.from_pretrained(args.backbone, trust_remote_code=False)
        if not backbone_config.is_encoder_decoder:
            raise UsageError(f"{args.backbone} is not an encoder-decoder. Try --backbone google-t5/t5-base.")
        tokenizer = AutoTokenizer.from_pretrained(args.backbone, model_max_length=LONGEST_EDITOR_INPUT)
        marks_of(tokenizer)
        texts, style_ids = sample_of(corpus.train, MOST_PHRASE_ROWS, args.seed)
        hashes, weights = fit_phrases(texts, style_ids, len(corpus.values))
        config = EditorConfig(
            style_names=corpus.values.names,
            backbone=backbone_name(args.backbone),
            lora_rank=args.lora_rank,
            hidden_size=backbone_config.hidden_size,
            phrase_count=len(hashes),
            pad_token_id=tokenizer.pad_token_id,
            bos_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            lowercase=" ".join(texts[:5000]).islower(),
        )
        set_seed(args.seed)
        model = EditorModel(config)
        model.fetch_backbone()
    with torch.no_grad():
        model.phrases.hashes.copy_(hashes)
        model.phrases.weights.copy_(weights)
    return model, tokenizer
