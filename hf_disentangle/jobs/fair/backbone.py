"""A fair classifier's pretrained encoder, read as its authors meant it to be."""

from pathlib import Path

from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from ...errors import UsageError
from ...models import FairConfig
from ...models.pinned_backbone import BackboneError, load_pinned
from ...pretrained.kinds import CLASSIFIER, DENSE, GENERATOR, RERANKER, SCORER, ZERO_SHOT, stored_kind
from ...pretrained.prompts import prompt_length, refuse_eraser, stored_pooling, stored_prompt, with_prompt
from ...pretrained.tokenizing import token_limit, with_padding
from ..runs.folder import backbone_name
from .arguments import FairArguments

#: The settings of `FairConfig` that say which weights make the features, and how.
PIN, READING = ("backbone", "backbone_revision", "backbone_fingerprint"), ("pooling", "prompt", "unpooled_tokens")


def backbone_for(args: FairArguments) -> tuple[PreTrainedModel, PreTrainedTokenizerBase, FairConfig]:
    """With a config that holds its `PIN` and `READING`. A resumed run keeps those that it began with."""
    name, resumed = str(args.backbone), resumed_config(args)
    if not resumed:
        refuse_eraser(name)
        stored_kind(name).require((DENSE, CLASSIFIER, SCORER, RERANKER, GENERATOR, ZERO_SHOT), name, "train-fair")
    config = resumed or FairConfig()
    config.backbone = backbone_name(name)
    try:
        backbone = load_pinned(config, AutoModel)
    except BackboneError as error:
        if not resumed:
            raise (error.__cause__ or error) from None
        raise UsageError(f"Cannot resume the run in {args.output_dir}. {error}") from error
    tokenizer = AutoTokenizer.from_pretrained(name, revision=config.backbone_revision, trust_remote_code=False)
    tokenizer = with_padding(tokenizer)
    tokenizer.model_max_length = min(token_limit(tokenizer, backbone), args.max_length)
    if not resumed:
        (config.pooling, pools_prompt), config.prompt = stored_pooling(name), stored_prompt(name, args.prompt)
        config.unpooled_tokens = 0 if pools_prompt or not config.prompt else prompt_length(tokenizer, config.prompt)
    return backbone, with_prompt(tokenizer, config.prompt) if config.prompt else tokenizer, config


def resumed_config(args: FairArguments) -> FairConfig | None:
    """Of any checkpoint of the run: a search's lie in subfolders, and all read the backbone alike."""
    folder = Path(args.output_dir if args.resume is True else args.resume or "")
    saved = [*folder.glob("config.json"), *folder.rglob("checkpoint-*/trainer_state.json")] if args.resume else []
    return FairConfig.from_pretrained(saved[0].parent) if saved else None
