"""Finds the representation inside a model that was not written for this package."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from ..errors import UsageError
from .bottleneck import Bottleneck, bottleneck_in

HEAD_LAYERS = (nn.Linear, nn.Dropout, Bottleneck)


def without_adapter_wrapper(model: PreTrainedModel) -> PreTrainedModel:
    return model.get_base_model() if hasattr(model, "get_base_model") else model


def head_parameters(model: PreTrainedModel) -> list[nn.Parameter]:
    """The trained parameters that play no part in making the latent."""
    model = without_adapter_wrapper(model)
    if hasattr(model, "head_parameters"):
        return model.head_parameters()
    if bottleneck := bottleneck_in(model):
        return [parameter for parameter in bottleneck.parameters() if parameter is not bottleneck.down]
    generates = getattr(getattr(model, "config", None), "is_encoder_decoder", False)
    in_encoder = set((model.get_encoder() if generates else getattr(model, "base_model", model)).parameters())
    return [parameter for parameter in model.parameters() if parameter.requires_grad and parameter not in in_encoder]


def head_layers(model: nn.Module) -> list[nn.Module]:
    """The linear and dropout layers outside the backbone."""
    model = without_adapter_wrapper(model)
    backbone = getattr(model, "base_model", model)
    children = [child for child in model.children() if child is not backbone] if backbone is not model else []
    return [layer for child in children for layer in child.modules() if isinstance(layer, HEAD_LAYERS)]


@contextmanager
def watching_head(model: nn.Module) -> Iterator[list[Tensor]]:
    """Collects what the head reads: a model's own `latent`, a bottleneck's `z`, or else each layer's input in turn.

    The first is the very tensor that the task's loss depends on, where a wrapper's output may be a copy.
    """
    seen: list[Tensor] = []

    def keep_stated_latent(_: nn.Module, __: object, outputs: object) -> None:
        if isinstance(outputs, Mapping) and outputs.get("latent") is not None:
            seen.insert(0, outputs["latent"])

    layers = head_layers(model)
    watched = [layer.z for layer in layers if isinstance(layer, Bottleneck)] or layers
    hooks = [layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])) for layer in watched]
    hooks.append(model.register_forward_hook(keep_stated_latent))
    try:
        yield seen
    finally:
        for hook in hooks:
            hook.remove()


def latent_of(
    outputs: ModelOutput, head_inputs: list[Tensor], batch: Mapping[str, Any], model: nn.Module | None = None
) -> Tensor:
    """The output's `latent`, or else what the head read first, which is before its dropout."""
    latent = outputs.get("latent") if isinstance(outputs, Mapping) else None
    if latent is not None:
        return latent
    if head_inputs and head_inputs[0].ndim == 2:
        return head_inputs[0]
    if head_inputs and "attention_mask" in batch and outputs["logits"].ndim == 2:
        # A decoder-only classifier scores every position, and keeps the last one that is not its padding id.
        pad_id = getattr(getattr(model, "config", None), "pad_token_id", None)
        mask = batch["attention_mask"] if pad_id is None or "input_ids" not in batch else batch["input_ids"] != pad_id
        last = (mask * torch.arange(mask.shape[1], device=mask.device)).argmax(1)
        return head_inputs[0][torch.arange(len(mask)), last]
    raise UsageError(
        "Cannot tell which vector to penalise. Use a sequence classifier, "
        "or return it from your model's forward as `latent`, with one row per text."
    )


def represent(model: PreTrainedModel, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor | None]:
    """A vector per text and, from a classifier, its logits. Other pretrained models give their mean token state."""
    model = without_adapter_wrapper(model)
    if "ForSequenceClassification" in type(model).__name__:
        with watching_head(model) as head_inputs:
            outputs = model(**batch)
        return latent_of(outputs, head_inputs, batch, model), outputs["logits"]
    generates = getattr(getattr(model, "config", None), "is_encoder_decoder", False)
    outputs = (model.get_encoder() if generates else getattr(model, "base_model", model))(**batch)
    if "last_hidden_state" not in outputs:
        return latent_of(outputs, [], batch), None
    states = outputs["last_hidden_state"]
    if states.shape[1] == 1:
        return states[:, 0], None
    mask = batch["attention_mask"][:, :, None]
    return (states * mask).sum(1) / mask.sum(1).clamp(min=1), None
