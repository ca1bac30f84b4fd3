"""A backbone's float32 products through oneDNN, which embeds text faster on AMD processors with AVX-512.

Training gains nothing from it, so it has no gradient.
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

ROW_MULTIPLE = 64  # oneDNN compiles a kernel for every shape, so row counts are rounded up to few values
FEWEST_MULTIPLICATIONS = 2**23  # below this, a call costs more than it saves
# The default, Intel's own library, keeps up on Intel's processors, and on AMD's that have only AVX2.
CPU = torch.cpu.get_capabilities()
ONEDNN_IS_FASTER = torch.backends.mkldnn.is_available() and "AMD" in CPU.get("cpu_name", "") and CPU.get("avx512_f")


def faster_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = inputs.reshape(-1, inputs.shape[-1])
    plain_float = rows.is_cpu and rows.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    large = len(rows) >= ROW_MULTIPLE // 2 and rows.numel() * len(weight) >= FEWEST_MULTIPLICATIONS
    if torch.is_grad_enabled() or not (plain_float and large):
        return linear(inputs, weight, bias)
    padded = pad(rows, (0, 0, 0, -len(rows) % ROW_MULTIPLE))
    outputs = torch.ops.mkldnn._linear_pointwise(padded, weight.contiguous(), bias, "none", [], "")
    return outputs[: len(rows)].unflatten(0, inputs.shape[:-1])


def use_faster_products(model: nn.Module) -> None:
    for layer in model.modules() if ONEDNN_IS_FASTER else ():
        if type(layer) is nn.Linear:
            layer.forward = partial(faster_linear, weight=layer.weight, bias=layer.bias)  # type: ignore[method-assign]
