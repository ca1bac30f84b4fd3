"""Float32 matrix products through oneDNN, which is twice as fast as the default on AMD processors with AVX-512."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

ROW_MULTIPLE = 64  # oneDNN compiles a kernel for every shape, so row counts are rounded up to few values
FEWEST_MULTIPLICATIONS = 2**23  # below this, a call costs more than it saves
# The default, Intel's own library, keeps up on Intel's processors, and on AMD's that have only AVX2.
CPU = torch.cpu.get_capabilities()
ONEDNN_IS_FASTER = torch.backends.mkldnn.is_available() and "AMD" in CPU.get("cpu_name", "") and CPU.get("avx512_f")


def product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right.T + bias`"""
    return torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], "")


def rounded_up(rows: Tensor) -> Tensor:
    missing = -len(rows) % ROW_MULTIPLE
    return torch.cat([rows, rows.new_zeros(missing, rows.shape[1])]) if missing else rows.contiguous()


class Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padded, weight = rounded_up(inputs), weight.contiguous()  # other strides get a far slower kernel
        ctx.save_for_backward(padded, weight)
        return product(padded, weight, bias)[: len(inputs)]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), padded, needed = ctx.saved_tensors, rounded_up(grad), ctx.needs_input_grad
        return (
            product(padded, weight.T)[: len(grad)] if needed[0] else None,
            product(inputs.T, padded.T).T if needed[1] else None,
            grad.sum(0) if needed[2] else None,
        )


def suits_onednn(rows: Tensor, outputs: int) -> bool:
    """The choice depends on the processor and the shapes alone, so a resumed run makes it alike."""
    plain_float = rows.is_cpu and rows.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    many_rows = rows.numel() // rows.shape[-1] >= ROW_MULTIPLE // 2
    return bool(ONEDNN_IS_FASTER) and plain_float and many_rows and rows.numel() * outputs >= FEWEST_MULTIPLICATIONS


def summed_outer_products(left: Tensor, right: Tensor, rows: Tensor) -> Tensor:
    """`left[rows].T @ right[rows]`, without a gradient."""
    padded = torch.cat([rows, rows.new_zeros(-len(rows) % ROW_MULTIPLE)])
    left, right = left.index_select(0, padded), right.index_select(0, padded)
    right[len(rows) :] = 0
    return product(right.T, left.T).T if suits_onednn(left, right.shape[1]) else left.T @ right


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`, by the faster way."""
    if not suits_onednn(inputs, len(weight)):
        return functional.linear(inputs, weight, bias)
    return Linear.apply(inputs.flatten(0, -2), weight, bias).unflatten(0, inputs.shape[:-1])
