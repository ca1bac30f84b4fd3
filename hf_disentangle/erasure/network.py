import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .linear import LinearErasure, Spread

HIDDEN_WIDTH = 512
HIDDEN_GAIN, OUTPUT_GAIN = 8, 0.25  # the default initial weights expect larger inputs than a row of length one


class ErasingMap(nn.Module):
    """`normalize(linear(u) + output(relu(hidden(u))))`, where `u` is the input scaled to length one.

    A linear eraser has no hidden units. A row of zeros, which stands for no text, stays zero.
    """

    def __init__(self, input_width: int, hidden_width: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, width)
        self.hidden_width = hidden_width
        if hidden_width:
            self.hidden = nn.Linear(input_width, hidden_width)
            self.output = nn.Linear(hidden_width, width, bias=False)

    @classmethod
    def with_weights(cls, weights: dict[str, Tensor]) -> "ErasingMap":
        (width, input_width), hidden_width = weights["linear.weight"].shape, len(weights.get("hidden.bias", ()))
        with torch.device("meta"):
            network = cls(input_width, hidden_width, width)
        network.load_state_dict({name: part.detach().cpu().contiguous() for name, part in weights.items()}, assign=True)
        return network.requires_grad_(False)

    @classmethod
    def affine(cls, weight: Tensor, bias: Tensor) -> "ErasingMap":
        """`u · weight + bias`."""
        return cls.with_weights({"linear.weight": weight.T.float(), "linear.bias": bias.float()})

    def forward(self, x: Tensor) -> Tensor:
        u = normalize(x)
        z = self.linear(u) + self.output(self.hidden(u).relu()) if self.hidden_width else self.linear(u)
        return normalize(z) * x.any(1, keepdim=True)


class ScaledMap(nn.Module):
    """The map while it trains. It reads centred rows of a fixed size, so that one learning rate suits any encoder."""

    mean: Tensor
    reads: Tensor
    writes: Tensor

    def __init__(self, spread: Spread, start: LinearErasure, width: int, erases_input: bool) -> None:
        super().__init__()
        self.register_buffer("mean", spread.mean)
        self.register_buffer("reads", start.reads if erases_input else torch.zeros_like(start.reads))
        self.register_buffer("writes", start.writes)
        self.size, self.width = float(spread.variances.sum().sqrt()), width
        weight, bias = start.main_axes(spread, width)
        self.map = ErasingMap(len(weight), HIDDEN_WIDTH, self.width)
        self.map.linear.load_state_dict({"weight": weight.T, "bias": bias / self.size})
        nn.init.zeros_(self.map.output.weight)

    def perceptron(self) -> list[nn.Parameter]:
        return [*self.map.hidden.parameters(), *self.map.output.parameters()]

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.size
        x = x - x @ self.reads @ self.writes
        return normalize(self.map.linear(x) + OUTPUT_GAIN * self.map.output(self.map.hidden(HIDDEN_GAIN * x).relu()))

    def folded(self) -> ErasingMap:
        weights = {"output.weight": OUTPUT_GAIN * self.map.output.weight}
        for name, layer, gain in (("linear", self.map.linear, 1), ("hidden", self.map.hidden, HIDDEN_GAIN)):
            weight = (layer.weight - layer.weight @ self.writes.T @ self.reads.T) * gain / self.size
            weights |= {f"{name}.weight": weight, f"{name}.bias": layer.bias - weight @ self.mean}
        return ErasingMap.with_weights(weights)
