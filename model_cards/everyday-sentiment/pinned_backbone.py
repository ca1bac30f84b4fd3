"""Loads the very backbone that a model was trained on. Over other weights, its audit would say nothing."""

import hashlib
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel
from transformers.utils import CONFIG_NAME, cached_file


class BackboneError(OSError):
    """A backbone is missing, or is not the one that was pinned."""


def load_pinned(config: Any, backbone_class: Any, attention: str | None = None, **access: Any) -> PreTrainedModel:
    """`config.backbone` in float32. A config without a pin gets one, from the backbone as it is now."""
    name, revision = config.backbone, config.backbone_revision
    try:
        if revision is None and not Path(name).is_dir():
            revision = Path(cached_file(name, CONFIG_NAME, **access)).parent.name  # a snapshot is named by its commit
        backbone, loaded = backbone_class.from_pretrained(
            name, revision=revision, dtype=torch.float32, attn_implementation=attention, output_loading_info=True,
            trust_remote_code=False, **access,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        raise BackboneError(
            f"Its backbone {name}{f' at the revision {revision}' if revision else ''} cannot be loaded: "
            f"{str(error).partition(chr(10))[0]} Download it with a network, or if its folder has moved, correct "
            "`backbone` in config.json."
        ) from error
    fingerprint = fingerprint_of(backbone, set(loaded["missing_keys"]))
    if config.backbone_fingerprint not in (None, fingerprint):
        raise BackboneError(
            f"The weights of its backbone {name} are not those that it was trained on. Restore them, or train and "
            "audit the model again."
        )
    config.backbone_revision, config.backbone_fingerprint = revision, fingerprint
    return backbone


def fingerprint_of(backbone: PreTrainedModel, drawn_at_random: set[str]) -> str:
    """Of the values alone, so that it survives a copy in other files, and a library that renames its layers."""
    digests = {
        hashlib.sha256(parameter.detach().cpu().contiguous().numpy()).digest()
        for name, parameter in backbone.named_parameters()
        if name not in drawn_at_random
    }
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()
