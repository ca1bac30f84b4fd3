"""Runs an `nn.GRU`'s weights over sentences of mixed length, without computing any padding.

On a CPU, the stock backward pass for packed input fills a full-size gradient at every time step, and adds to the
weights' gradients step by step. This one does neither, so random batches cost no more than batches of one length,
whose attribute mix would be skewed. Other devices use the stock kernels.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.nn.utils.rnn import PackedSequence


@dataclass
class Packing:
    """Where each token goes when a batch is laid out by time step, longest sentence first."""

    sizes: list[int]  # sentences still running at each step
    order: Tensor  # the batch's rows, longest first
    rows: Tensor  # for each packed token, its row in the batch
    steps: Tensor  # and its position in that row
    previous: Tensor  # where its predecessor is, in the first states followed by the packed states
    mirror: Tensor  # the packed token at the same distance from the other end of its sentence
    last: Tensor  # for each row of the batch, its last packed token

    @classmethod
    def of(cls, lengths: Tensor) -> "Packing":
        sorted_lengths, order = lengths.sort(descending=True, stable=True)
        running = torch.arange(int(sorted_lengths[0]), device=lengths.device)[:, None] < sorted_lengths
        steps, ranks = running.nonzero(as_tuple=True)
        sizes = running.sum(1)
        starts = sizes.cumsum(0) - sizes
        return cls(
            sizes=sizes.tolist(),
            order=order,
            rows=order[ranks],
            steps=steps,
            previous=torch.where(steps > 0, len(lengths) + starts[steps - 1], 0) + ranks,
            mirror=starts[sorted_lengths[ranks] - 1 - steps] + ranks,
            last=starts[lengths - 1] + order.argsort(),
        )


class Recurrence(torch.autograd.Function):
    """One layer in one direction. `gates` holds the input's share of the three gates."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, first: Tensor, weight: Tensor, bias: Tensor, packing: Packing) -> Tensor:
        width, sizes = first.shape[1], packing.sizes
        history = gates.new_empty(len(first) + len(gates), width)
        history[: len(first)] = first
        states = history[len(first) :]
        recurrent, candidates = torch.empty_like(gates), torch.empty_like(states)
        transposed = weight.t().contiguous()
        both, (reset, update, recalled) = recurrent[:, : 2 * width], recurrent.chunk(3, 1)
        parts = (recurrent, both, reset, update, recalled, *gates.split(2 * width, 1), candidates, states)
        state = first
        for size, whole, both, reset, update, recalled, fed, fed_new, candidate, out in zip(
            sizes, *(part.split(sizes) for part in parts), strict=True
        ):
            state = state[:size]
            torch.addmm(bias, state, transposed, out=whole)
            both.add_(fed).sigmoid_()
            torch.addcmul(fed_new, reset, recalled, out=candidate).tanh_()
            state = torch.lerp(candidate, state, update, out=out)
        ctx.save_for_backward(history, recurrent, candidates, weight)
        ctx.packing = packing
        return states

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad_states: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, None]:
        history, recurrent, candidates, weight = ctx.saved_tensors
        sizes = ctx.packing.sizes
        reset, update, recalled = recurrent.chunk(3, 1)
        before = history.index_select(0, ctx.packing.previous)

        # Each gate's gradient is the state's times a factor that needs no recurrence, so all steps share these calls.
        grad_gates = torch.empty_like(recurrent)
        of_reset, of_update, of_recalled = grad_gates.chunk(3, 1)
        of_candidate = torch.ops.aten.tanh_backward(1 - update, candidates)
        torch.mul(of_candidate, reset, out=of_recalled)
        torch.ops.aten.sigmoid_backward.grad_input(of_candidate * recalled, reset, grad_input=of_reset)
        torch.ops.aten.sigmoid_backward.grad_input(before - candidates, update, grad_input=of_update)

        grad_history = torch.cat([grad_states.new_zeros(sizes[0], weight.shape[1]), grad_states])
        grads = grad_history.split([sizes[0], *sizes])
        parts = (grad_gates, grad_gates.view(len(before), 3, -1), update)
        steps = zip(sizes, grads[:-1], grads[1:], *(part.split(sizes) for part in parts), strict=True)
        for size, earlier, grad, flat, by_gate, kept in reversed(list(steps)):
            by_gate.mul_(grad[:, None])
            earlier[:size].addcmul_(grad, kept).addmm_(flat, weight)

        grad_weight, grad_bias = grad_gates.t() @ before, grad_gates.sum(0)
        torch.mul(of_candidate, grad_history[sizes[0] :], out=of_recalled)
        return grad_gates, grads[0], grad_weight, grad_bias, None


def run_gru(
    gru: nn.GRU,
    vectors: Tensor,
    tokens: Tensor,
    packing: Packing,
    first: Tensor | None = None,
    context: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The top layer's packed states, and every layer's final state, as `nn.GRU` gives them.

    A packed token's input is `vectors[token]`, followed by its row of `context`. Each distinct vector and each
    context is multiplied by the first layer's weights only once.
    """
    if vectors.device.type != "cpu":
        return run_stock_gru(gru, vectors, tokens, packing, first, context)
    suffixes = ["", "_reverse"] if gru.bidirectional else [""]
    if first is None:
        first = vectors.new_zeros(gru.num_layers * len(suffixes), len(packing.order), gru.hidden_size)
    finals: list[Tensor] = []
    for layer in range(gru.num_layers):
        outputs = []
        for suffix in suffixes:
            input_weight, input_bias, weight, bias = (
                getattr(gru, f"{name}_l{layer}{suffix}") for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
            )
            if layer == 0:
                gates = linear(vectors, input_weight[:, : vectors.shape[1]], input_bias)
                gates = gates.index_select(0, tokens[packing.mirror] if suffix else tokens)
                if context is not None:
                    gates = gates + linear(context, input_weight[:, vectors.shape[1] :]).index_select(0, packing.rows)
            else:
                gates = linear(vectors.index_select(0, packing.mirror) if suffix else vectors, input_weight, input_bias)
            start = first[len(finals)].index_select(0, packing.order)
            states = Recurrence.apply(gates.to(weight.dtype), start.to(weight.dtype), weight, bias, packing)
            finals.append(states.index_select(0, packing.last))
            outputs.append(states.index_select(0, packing.mirror) if suffix else states)
        vectors = torch.cat(outputs, 1) if gru.bidirectional else outputs[0]
    return vectors, torch.stack(finals)


def run_stock_gru(
    gru: nn.GRU, vectors: Tensor, tokens: Tensor, packing: Packing, first: Tensor | None, context: Tensor | None
) -> tuple[Tensor, Tensor]:
    inputs = vectors[tokens]
    if context is not None:
        inputs = torch.cat([inputs, context[packing.rows].to(inputs.dtype)], 1)
    packed = PackedSequence(inputs, torch.tensor(packing.sizes), packing.order)
    states, finals = gru(packed, None if first is None else first.to(inputs.dtype).contiguous())
    return states.data, finals
