"""A narrow `z` in front of a pretrained classifier's output layer, which is saved folded into that layer."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from ..errors import UsageError

BOTTLENECK_FILE, BOTTLENECK_FORMAT_VERSION = "bottleneck.safetensors", 1


class Bottleneck(nn.Module):
    """A linear layer in two factors, with `z` between them. Its state dict is that of the one layer.

    A layer with n outputs reads at most n directions. Any further ones would do nothing for the task, and would keep
    a trace of the attribute too faint for the critics and plain to an attacker. So those numbers of `z` stay zero.
    """

    bias: nn.Parameter | None

    def __init__(self, layer: nn.Linear, size: int) -> None:
        super().__init__()
        self.in_features, self.out_features, self.size = layer.in_features, layer.out_features, size
        self.varying = min(size, layer.out_features)
        self.down, self.up = (nn.Parameter(factor) for factor in factors_of(layer.weight, size))
        self.register_parameter("bias", layer.bias)
        self.z = nn.Identity()  # a place for a hook

    def forward(self, states: Tensor) -> Tensor:
        z = pad(linear(states, self.down[: self.varying]), (0, self.size - self.varying))
        return linear(self.z(z), self.up, self.bias)

    @property
    def weight(self) -> Tensor:
        return product_of(self.down, self.up)

    @torch.no_grad()
    def set_factors(self, down: Tensor, up: Tensor) -> None:
        self.down.copy_(down)
        self.up.copy_(up)

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        destination[prefix + "weight"] = self.weight.detach()
        if self.bias is not None:
            destination[prefix + "bias"] = self.bias.detach()

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *settings: Any) -> None:
        weight = state_dict.pop(prefix + "weight", None)
        keeps_factors = weight is None or is_same(weight, self.weight)
        down, up = (self.down, self.up) if keeps_factors else factors_of(weight, self.size)
        super()._load_from_state_dict(state_dict | {prefix + "down": down, prefix + "up": up}, prefix, *settings)


def factors_of(weight: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The layer's own strongest directions, so that it starts with the logits that it had."""
    exact = weight.detach().cpu().double()
    directions = torch.linalg.svd(exact, full_matrices=False).Vh[:size]
    down = pad(directions, (0, 0, 0, size - len(directions))).contiguous()
    return down.float().to(weight), (exact @ down.T).float().to(weight)


def product_of(down: Tensor, up: Tensor) -> Tensor:
    return (up.cpu().double() @ down.cpu().double()).to(up.dtype).to(up.device)


def is_same(weight: Tensor, other: Tensor) -> bool:
    """Within the rounding of the coarser type."""
    precision = max(torch.finfo(tensor.dtype).eps for tensor in (weight, other))
    return bool((weight.cpu().double() - other.cpu().double()).abs().max() <= 4 * precision * other.abs().max().item())


def bottleneck_in(model: nn.Module) -> Bottleneck | None:
    return next((layer for layer in model.modules() if isinstance(layer, Bottleneck)), None)


def output_layer(classifier: nn.Module) -> tuple[str, nn.Linear]:
    """The last linear layer outside the backbone. Under PEFT, that is the copy which the adapter trains and saves."""
    backbone = set(getattr(classifier, "base_model", classifier).modules())
    outputs = getattr(getattr(classifier, "config", None), "num_labels", None)
    layers = [
        (name, layer)
        for name, layer in classifier.named_modules()
        if layer not in backbone and isinstance(layer, nn.Linear) and layer.out_features == outputs
    ]
    if not layers or "lora_" in layers[-1][0]:
        raise UsageError(
            "bottleneck_size needs a transformers sequence classifier, or one under PEFT with task_type='SEQ_CLS'. "
            "In a model of your own, add a narrow layer and return its output as `latent`."
        )
    return layers[-1]


def add_bottleneck(classifier: nn.Module, size: int) -> tuple[nn.Linear, Bottleneck]:
    """Gives the layer that was taken out, and what stands in its place."""
    name, layer = output_layer(classifier)
    if size >= layer.in_features:
        raise UsageError(f"bottleneck_size must be below the model's width of {layer.in_features}. Try 4.")
    bottleneck = Bottleneck(layer, size).train(layer.training)
    classifier.set_submodule(name, bottleneck)
    return layer, bottleneck


def save_bottleneck(model: nn.Module, folder: str | Path) -> None:
    if bottleneck := bottleneck_in(model):
        factors = {"down": bottleneck.down.detach(), "up": bottleneck.up.detach()}
        save_file(factors | {"format_version": torch.tensor(BOTTLENECK_FORMAT_VERSION)}, Path(folder, BOTTLENECK_FILE))


def read_factors(path: str | Path) -> tuple[Tensor, Tensor]:
    stored = load_file(path)
    if int(stored["format_version"]) > BOTTLENECK_FORMAT_VERSION:
        raise UsageError(f"{path} has a newer format than this code reads. Upgrade hf-disentangle.")
    return stored["down"], stored["up"]


def restore_bottleneck(classifier: nn.Module, path: str | Path) -> None:
    """Unfolds a saved classifier's `z`, if its output layer is still the product of the saved factors."""
    down, up = read_factors(path)
    weight, folded = output_layer(classifier)[1].weight, product_of(down, up)
    if weight.shape == folded.shape and is_same(weight, folded):
        add_bottleneck(classifier, len(down))[1].set_factors(down, up)


def what_was_cleaned(bottleneck: Bottleneck) -> str:
    """For a card, and for an audit."""
    return (
        f"The classifier decides from z, a vector of {bottleneck.size} numbers. Only z was cleaned, and it is what "
        "`embed` gives and `audit` attacks. The encoder's wide states were not cleaned, and still hold the attribute. "
        "To take it out of a wide vector, use `hf-disentangle train-eraser`."
    )
