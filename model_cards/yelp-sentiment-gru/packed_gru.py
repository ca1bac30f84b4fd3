"""Runs an `nn.GRU`'s weights over sentences of mixed length, without computing any padding.

On a CPU, torch's backward pass for packed input fills a full-size gradient at every time step, and runs each
direction apart. This one does neither, so random batches cost no more than batches of one length,
whose attribute mix would be skewed. Other devices use torch's kernels.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad
from torch.nn.utils.rnn import PackedSequence


@dataclass
class Packing:
    """Where each token goes when a batch is laid out by time step, longest sentence first."""

    sizes: list[int]  # sentences still running at each step
    order: Tensor  # the batch's rows, longest first
    rows: Tensor  # for each packed token, its row in the batch
    steps: Tensor  # and its position in that row
    ranks: Tensor  # and its row's place in `order`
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
            ranks=ranks,
            mirror=starts[sorted_lengths[ranks] - 1 - steps] + ranks,
            last=starts[lengths - 1] + order.argsort(),
        )


@dataclass
class Lanes:
    """A packing for all directions at once: by time step, then direction, then sentence. Each step is one block."""

    sizes: list[int]
    places: Tensor  # by direction and packed token, its place here
    previous: Tensor  # for each place, its predecessor's in the first states followed by all later ones
    directions: Tensor  # for each place, its direction
    tokens: Tensor  # and the packed token that it reads

    @classmethod
    def of(cls, packing: Packing, count: int) -> "Lanes":
        sizes, lane = torch.tensor([packing.sizes[0], *packing.sizes]), torch.arange(count)[:, None]
        starts = count * (sizes.cumsum(0) - sizes)
        previous, places = (starts[at] + lane * sizes[at] + packing.ranks for at in (packing.steps, packing.steps + 1))
        places = places - starts[1]
        back = places.flatten().argsort()
        tokens = torch.stack([torch.arange(len(packing.mirror)), packing.mirror][:count])
        return cls(packing.sizes, places, previous.flatten()[back], back // places.shape[1], tokens.flatten()[back])

    def blocks(self, rows: Tensor, sizes: list[int] | None = None) -> list[Tensor]:
        count = len(self.places)
        return [part.view(count, -1, rows.shape[1]) for part in rows.split([count * n for n in sizes or self.sizes])]


class Recurrence(torch.autograd.Function):
    """One layer. `gates` holds the input's share of the three gates, with every bias but the candidate's `bias`.

    It is overwritten.
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, first: Tensor, weight: Tensor, bias: Tensor, lanes: Lanes) -> Tensor:
        count, rows, width = first.shape
        history = gates.new_empty(count * rows + len(gates), width)
        history[: count * rows] = first.flatten(0, 1)
        states = history[count * rows :]
        recurrent, candidates = gates.data, gates[:, 2 * width :].clone(memory_format=torch.contiguous_format)
        recurrent[:, 2 * width :] = bias.index_select(0, lanes.directions) if count > 1 else bias
        transposed, state = weight.mT.contiguous(), first
        for size, step_gates, candidate, out in zip(
            lanes.sizes, *map(lanes.blocks, (recurrent, candidates, states)), strict=True
        ):
            state = state if size == state.shape[1] else state.narrow(1, 0, size)
            reset, update, recalled = step_gates.baddbmm_(state, transposed).chunk(3, 2)
            step_gates.narrow(2, 0, 2 * width).sigmoid_()
            state = torch.lerp(candidate.addcmul_(reset, recalled).tanh_(), state, update, out=out)
        ctx.save_for_backward(history, recurrent, candidates, weight)
        ctx.lanes = lanes
        return states

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad_states: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, None]:
        history, recurrent, candidates, weight = ctx.saved_tensors
        lanes, (count, _, width) = ctx.lanes, weight.shape
        reset, update, recalled = recurrent.chunk(3, 1)
        before = history.index_select(0, lanes.previous)

        # Each gate's gradient is the state's times a factor that needs no recurrence, so all steps share these calls.
        grad_gates = torch.empty_like(recurrent)
        of_reset, of_update, of_recalled = grad_gates.chunk(3, 1)
        of_candidate = torch.ops.aten.tanh_backward(1 - update, candidates)
        torch.mul(of_candidate, reset, out=of_recalled)
        torch.ops.aten.sigmoid_backward.grad_input(of_candidate * recalled, reset, grad_input=of_reset)
        torch.ops.aten.sigmoid_backward.grad_input(before - candidates, update, grad_input=of_update)

        grad_history = torch.cat([grad_states.new_zeros(len(history) - len(before), width), grad_states])
        grads = lanes.blocks(grad_history, [lanes.sizes[0], *lanes.sizes])
        steps = zip(lanes.sizes, grads[:-1], grads[1:], *map(lanes.blocks, (grad_gates, update)), strict=True)
        for size, earlier, grad, of_gates, kept in reversed(list(steps)):
            of_gates.view(count, size, 3, width).mul_(grad.unsqueeze(2))
            earlier.narrow(1, 0, size).add_(torch.bmm(of_gates, weight).addcmul_(grad, kept))

        grad_weight = torch.stack(
            [grad_gates.index_select(0, places).T @ before.index_select(0, places) for places in lanes.places]
        )
        grad_bias = torch.eye(count, dtype=weight.dtype)[:, lanes.directions] @ of_recalled
        torch.mul(of_candidate, grad_history[-len(before) :], out=of_recalled)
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
        return run_torch_gru(gru, vectors, tokens, packing, first, context)
    suffixes, width = ["", "_reverse"] if gru.bidirectional else [""], gru.hidden_size
    count, lanes = len(suffixes), Lanes.of(packing, len(suffixes))
    if first is None:
        first = vectors.new_zeros(gru.num_layers * count, len(packing.order), width)
    # For each packed token, where each direction's state at that token is.
    outputs = torch.stack([lanes.places[0], lanes.places[-1][packing.mirror]][:count], 1).flatten()
    finals = []
    for layer, start in enumerate(first.index_select(1, packing.order).split(count)):
        input_weight, input_bias, weight, bias = (
            torch.stack([getattr(gru, f"{name}_l{layer}{suffix}") for suffix in suffixes])
            for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
        )
        input_weight, input_bias = input_weight.flatten(0, 1), input_bias + pad(bias[:, : 2 * width], (0, width))
        gates = linear(vectors, input_weight[:, : vectors.shape[1]], input_bias.flatten()).view(-1, 3 * width)
        if layer == 0 or count > 1:
            gates = gates.index_select(0, count * (lanes.tokens if layer else tokens[lanes.tokens]) + lanes.directions)
        if layer == 0 and context is not None:
            of_context = linear(context, input_weight[:, vectors.shape[1] :]).view(-1, 3 * width)
            gates = gates + of_context.index_select(0, count * packing.rows[lanes.tokens] + lanes.directions)
        states = Recurrence.apply(gates.to(weight.dtype), start.to(weight.dtype), weight, bias[:, 2 * width :], lanes)
        finals.append(states.index_select(0, lanes.places[:, packing.last].flatten()).view(count, -1, width))
        vectors = states.index_select(0, outputs).view(-1, count * width) if count > 1 else states
    return vectors, torch.cat(finals)


def run_torch_gru(
    gru: nn.GRU, vectors: Tensor, tokens: Tensor, packing: Packing, first: Tensor | None, context: Tensor | None
) -> tuple[Tensor, Tensor]:
    inputs = vectors[tokens]
    if context is not None:
        inputs = torch.cat([inputs, context[packing.rows].to(inputs.dtype)], 1)
    packed = PackedSequence(inputs, torch.tensor(packing.sizes), packing.order)
    states, finals = gru(packed, None if first is None else first.to(inputs.dtype).contiguous())
    return states.data, finals
