"""What an encoder's authors say about reading a text with it: its prompts and its pooling."""

import logging
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from tokenizers import Tokenizer, pre_tokenizers, processors
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError
from .model_files import MODULES, SENTENCE_SETTINGS, file_in, stored_json

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

logger = logging.getLogger(__name__)

BOTH = ("document", "query")
MARKER = "[QUERY]"  # switches a blinded model's blinding off, so it must never be advised for every text


def chosen_prompt(model: str, given: str | None, prompts: Mapping[str, str], default_name: str | None) -> str:
    """`given` is the name of one of the model's prompts, or else the text itself. Without it, the model's default."""
    if given is not None:
        return prompts.get(given, given) or ""
    if default_name:
        return prompts[default_name] or ""
    if names := [name for name, text in prompts.items() if text and not text.startswith(MARKER)]:
        logger.warning(
            f"{model} has prompts, and no default. If you put one before every text, add --prompt {names[0]}."
        )
    elif re.search(r"(^|[/-])e5-(small|base|large)", model):  # its files do not say so, and its card does
        logger.warning(f"{model} was trained with a prompt. If you deploy it with one, add --prompt 'query: '.")
    return ""


def use_prompt(model: "SentenceTransformer", text: str) -> None:
    """For `encode`, `encode_query` and `encode_document` alike."""
    model.prompts = {name: text for name, stored in model.prompts.items() if stored == text} | dict.fromkeys(BOTH, text)
    model.default_prompt_name = BOTH[0] if text else None


def refuse_eraser(model: str) -> None:
    """For a command that would read the model's transformer alone."""
    if file_in(model, ERASER_CONFIG):
        raise UsageError(
            f"{model} is an eraser, and this command would use its encoder without it. Name that encoder, or train on "
            "the vectors that `hf-disentangle embed` gives."
        )


def stored_prompt(model: str, given: str | None) -> str:
    settings = stored_json(model, SENTENCE_SETTINGS)
    return chosen_prompt(model, given, settings.get("prompts") or {}, settings.get("default_prompt_name"))


def stored_pooling(model: str) -> tuple[list[str], bool]:
    """The modes, and whether they take in the prompt. A model without sentence-transformers' files gives the mean."""
    modules = stored_json(model, MODULES)
    if any(module["type"].endswith(".Dense") for module in modules):
        logger.warning(f"{model} has Dense layers after its pooling. They are left out, and a new head is trained.")
    for module in modules:
        if module["type"].endswith(".Pooling"):
            from sentence_transformers.sentence_transformer.modules import Pooling

            pooling = Pooling.load(model, subfolder=module["path"])
            modes = pooling.pooling_mode
            return [modes] if isinstance(modes, str) else list(modes), pooling.include_prompt
    return ["mean"], True


def with_prompt(tokenizer: PreTrainedTokenizerBase, prompt: str) -> PreTrainedTokenizerBase:
    """One that adds the prompt itself, so that a plain pipeline does too.

    The prompt's tokens join those that open a text. A normalizer would repeat it after every added token.
    """
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.no_padding()
    backend.no_truncation()

    def ids_of(text: str) -> list[int]:
        return backend.encode(text, add_special_tokens=False).ids

    framed, head = backend.encode("a"), ids_of(prompt)
    if prompt.endswith(" ") and ids_of(prompt + "a") != head + ids_of("a"):  # the space goes with the next word
        head = ids_of(prompt[:-1])
        if ids_of(prompt + "a") != head + ids_of("a"):
            space = pre_tokenizers.Metaspace(" ", prepend_scheme="first", split=False)
            backend.pre_tokenizer = pre_tokenizers.Sequence([space, *filter(None, [backend.pre_tokenizer])])
    start = framed.sequence_ids.index(0)
    parts = {"opening": framed.ids[:start] + head, "closing": framed.ids[start + framed.sequence_ids.count(0) :]}
    special = [{"id": part, "ids": ids, "tokens": list(map(backend.id_to_token, ids))} for part, ids in parts.items()]
    backend.post_processor = processors.TemplateProcessing("opening $A closing", special_tokens=special)
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_max_length=tokenizer.model_max_length,
        model_input_names=["input_ids", "attention_mask"],
        **tokenizer.special_tokens_map,
    )


def prompt_length(tokenizer: PreTrainedTokenizerBase, prompt: str) -> int:
    """In tokens, with any that open a text, as sentence-transformers counts."""
    ids = tokenizer(prompt)["input_ids"]
    return len(ids) - (ids[-1] in tokenizer.all_special_ids)
