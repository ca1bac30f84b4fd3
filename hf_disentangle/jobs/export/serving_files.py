"""The files beside an ONNX graph: a tokenizer that does everything by itself, and the settings that servers read."""

from pathlib import Path

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast
from transformers.utils import CONFIG_NAME

from ...errors import UsageError
from ...files.json_file import write_json
from ...pretrained.embedding import PROBES
from ...pretrained.model_files import SENTENCE_SETTINGS, TRANSFORMER_CONFIG
from ...pretrained.prompts import with_prompt
from ...pretrained.saving import spell_tokenizer_for_all
from .onnx_graph import Graph

#: Where a prompt and a text may meet in another way than their tokens do.
AWKWARD_TEXTS = ("", " ", " a", "  a", "\na", "ing", ": a", "'s", "1", "é", "word " * 3000)


def write_tokenizer(graph: Graph, folder: Path, adds_prompt: bool) -> Tokenizer:
    """Gives it as it is read back."""
    tokenizer = graph.tokenizer
    if not tokenizer.is_fast:
        raise UsageError("This model's tokenizer is written in Python, so it cannot be exported with the graph.")
    adds_prompt = adds_prompt and bool(graph.prompt)
    source = with_prompt(tokenizer, graph.prompt) if adds_prompt else tokenizer
    backend = Tokenizer.from_str(source.backend_tokenizer.to_str())
    settings = {"model_max_length": graph.limit, "truncation_side": tokenizer.truncation_side, "padding_side": "right"}
    PreTrainedTokenizerFast(tokenizer_object=backend, **tokenizer.special_tokens_map).save_pretrained(folder)
    spell_tokenizer_for_all(folder, **settings, max_length=graph.limit, model_input_names=list(graph.inputs))
    # fastembed adds each of these anew, so each has the settings that it had.
    added = {token.content: token.__getstate__() for token in tokenizer.added_tokens_decoder.values()}
    special = {role: added[token] for role, token in tokenizer.special_tokens_map.items() if token in added}
    write_json(folder / "special_tokens_map.json", special)
    backend.enable_truncation(graph.limit, direction=tokenizer.truncation_side)
    backend.enable_padding(
        pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token, pad_type_id=tokenizer.pad_token_type_id
    )
    backend.save(str(folder / "tokenizer.json"))
    saved = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if adds_prompt:
        require_same_tokens(graph, saved)
    return saved


def require_same_tokens(graph: Graph, saved: Tokenizer) -> None:
    added = [text for token in graph.tokenizer.get_added_vocab() for text in (token, f"a {token} a{token}a")]
    texts = [*PROBES, *AWKWARD_TEXTS, *added]
    expected = graph.tokenizer([graph.prompt + text for text in texts], truncation=True, max_length=graph.limit)
    for text, ids in zip(texts, expected["input_ids"], strict=True):
        if saved.encode(text).ids != ids:
            raise UsageError(
                f"This model's tokenizer cannot add the prompt {graph.prompt!r} by itself: it would read the text "
                f"{text[:20]!r} in another way than the model does. Give --caller_adds_prompt, and put the prompt "
                "before each text, as the card will show."
            )


def write_server_settings(graph: Graph, folder: Path, adds_prompt: bool) -> None:
    """text-embeddings-inference needs these. With no weights beside them, transformers still loads nothing."""
    config, is_encoder = graph.config, graph.output != "logits"
    settings = {
        "architectures": ["OnnxModel" if is_encoder else "OnnxForSequenceClassification"],
        "model_type": config.model_type,
        "hidden_size": getattr(config, "hidden_size", 0),
        "num_hidden_layers": getattr(config, "num_hidden_layers", 0),
        "max_position_embeddings": max(getattr(config, "max_position_embeddings", 0), graph.limit),
        "pad_token_id": graph.tokenizer.pad_token_id,
    }
    if is_encoder:  # it asks for a pooling, and leaves it out where the graph gives `sentence_embedding`
        pooling = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
        write_json(folder / "1_Pooling" / CONFIG_NAME, pooling)
    else:
        settings |= {"id2label": config.id2label, "label2id": {label: row for row, label in config.id2label.items()}}
    write_json(folder / CONFIG_NAME, settings)
    write_json(folder / TRANSFORMER_CONFIG, {"max_seq_length": graph.limit})
    if graph.prompt and not adds_prompt:
        write_json(folder / SENTENCE_SETTINGS, {"prompts": {"default": graph.prompt}, "default_prompt_name": "default"})
