"""The parts of models that torch cannot export by itself."""

from collections.abc import Callable
from typing import Any

import torch
from onnxscript import opset18 as op
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from ...models.gru_encoder import GruEncoder


def stable_sort(values: Any, stable: bool | None = None, dim: int = -1, descending: bool = False) -> Any:
    """ONNX's TopK puts the lower index first among equals."""
    place: Any = op.Constant(value_ints=[dim])
    count = op.Gather(op.Shape(values), place)
    return op.TopK(values, count, axis=dim, largest=descending, sorted=True)


TRANSLATIONS: dict[Callable[..., Any], Callable[..., Any]] = {torch.ops.aten.sort.stable: stable_sort}


def mask_after_prompt(attention_mask: Tensor, prompt_length: int) -> Tensor:
    """What `Pooling` does to leave a prompt out, without its branch on the data."""
    return attention_mask * (attention_mask.cumsum(1) > prompt_length)


class OnnxGruEncoder(nn.Module):
    """`GruEncoder` through ONNX's own GRU, since its packing of a batch depends on the data. It only traces."""

    def __init__(self, encoder: GruEncoder) -> None:
        super().__init__()
        self.config, self.embed_tokens, self.to_latent = encoder.config, encoder.embed_tokens, encoder.to_latent
        self.layers: Any = nn.ModuleList(onnx_weights(encoder.gru, layer) for layer in range(encoder.gru.num_layers))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> BaseModelOutput:
        end, width = self.config.eos_token_id, self.config.hidden_size
        real = attention_mask * (input_ids != end)
        ids = input_ids.masked_fill(real == 0, end).gather(1, real.argsort(dim=1, descending=True, stable=True))
        states, lengths = self.embed_tokens(ids.T) * width**0.5, real.sum(1).clamp(min=1).int()
        rows, steps = input_ids.shape
        for weights in self.layers:
            states, finals = torch.onnx.ops.symbolic_multi_out(
                "GRU",
                (states, *weights, lengths),
                {"direction": "bidirectional", "hidden_size": width, "linear_before_reset": 1},
                dtypes=(states.dtype, states.dtype),
                shapes=((steps, 2, rows, width), (2, rows, width)),
            )
            states = torch.cat([states[:, 0], states[:, 1]], 2)
        latent = self.to_latent(torch.cat([finals[0], finals[1]], 1))
        if self.config.normalize_latent:
            latent = nn.functional.layer_norm(latent, latent.shape[1:])
        return BaseModelOutput(last_hidden_state=latent[:, None])


def onnx_weights(gru: nn.GRU, layer: int) -> nn.ParameterList:
    """Both directions, with the update gate before the reset gate, and the two biases joined."""

    def stacked(name: str) -> Tensor:
        gates = (getattr(gru, f"{name}_l{layer}{direction}").detach().chunk(3) for direction in ("", "_reverse"))
        return torch.stack([torch.cat([update, reset, new]) for reset, update, new in gates])

    biases = torch.cat([stacked("bias_ih"), stacked("bias_hh")], 1)
    return nn.ParameterList([stacked("weight_ih"), stacked("weight_hh"), biases])
