"""Puts a bottleneck into a trainer's pretrained classifier, and finds it again in a checkpoint."""

import math
from pathlib import Path

from torch import nn
from transformers import Trainer

from ..errors import UsageError
from ..pretrained.bottleneck import BOTTLENECK_FILE, add_bottleneck, bottleneck_in, output_layer, read_factors
from ..pretrained.latents import head_layers, without_adapter_wrapper


def default_width(classes: int) -> int:
    """Of `z`."""
    return max(4, 2 * math.ceil(math.log2(classes)))


def is_pretrained_classifier(model: nn.Module) -> bool:
    kind = type(without_adapter_wrapper(model))
    return "ForSequenceClassification" in kind.__name__ and kind.__module__.startswith("transformers.")


def is_sharded(trainer: Trainer) -> bool:
    return trainer.is_fsdp_enabled or trainer.is_deepspeed_enabled


def suitable_width(trainer: Trainer) -> int | None:
    """None for a model that cannot take a bottleneck, or that has one."""
    model = without_adapter_wrapper(trainer.model)
    if not is_pretrained_classifier(model) or bottleneck_in(model) or is_sharded(trainer):
        return None
    try:
        layer = output_layer(model)[1]
    except UsageError:  # an adapter that does not train the head
        return None
    # Each of several labels that may hold at once needs a number of its own.
    is_multi_label = model.config.problem_type == "multi_label_classification"
    width = max(4, layer.out_features) if is_multi_label else default_width(layer.out_features)
    return width if width < layer.in_features else None


def narrow(trainer: Trainer, size: int | None) -> None:
    present = bottleneck_in(trainer.model)
    if not size or (present and present.size == size):
        return
    if present:
        raise UsageError(f"This model already has a bottleneck of {present.size}. Load it afresh to change that.")
    if is_sharded(trainer):
        raise UsageError("bottleneck_size cannot be folded from sharded weights. Train without FSDP or DeepSpeed.")
    replaced, bottleneck = add_bottleneck(without_adapter_wrapper(trainer.model), size)
    for layer in head_layers(trainer.model):
        if isinstance(layer, nn.Dropout):
            layer.p = 0.0  # its noise would hide from the critics what an attacker sees
    for group in getattr(trainer.optimizer, "param_groups", ()):  # an optimiser that the user built
        others = [parameter for parameter in group["params"] if parameter is not replaced.weight]
        if len(others) < len(group["params"]):
            group["params"] = [*others, bottleneck.down, bottleneck.up]


def saved_width(checkpoint: str) -> int | None:
    path = Path(checkpoint, BOTTLENECK_FILE)
    return len(read_factors(path)[0]) if path.is_file() else None


def load_factors(model: nn.Module, checkpoint: str) -> None:
    bottleneck = bottleneck_in(model)
    if saved_width(checkpoint) != (bottleneck and bottleneck.size):
        raise UsageError(f"The checkpoint was trained with bottleneck_size={saved_width(checkpoint)}. Resume it so.")
    if bottleneck:
        bottleneck.set_factors(*read_factors(Path(checkpoint, BOTTLENECK_FILE)))
