"""The first paper's attacker: a perceptron with two hidden layers of 128, LeakyReLU and dropout 0.1."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, leaky_relu, linear
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim.adamw import adamw

from ..views import Views
from .split import Split

WIDTH, DROPOUT = 128, 0.1
ADAMW: dict[str, Any] = {"lr": 2e-3, "weight_decay": 0.1, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8}
BATCH_SIZE, STEPS_PER_CHECK, MOST_CHECKS = 128, 20, 150
MASK_ROWS = 1024  # of dropout masks, drawn once: drawing them at each step takes a third of its time


def mlp(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    scores = []
    for split in splits:
        # An audit may run inside someone's training loop, whose modes and random numbers it must not share.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
            torch.default_generator.manual_seed(split.seed)
            scores.append(fit_and_score(torch.from_numpy(views.compact), y, split))
    return scores


def logits_of(z: Tensor, layers: list[Tensor], masks: Tensor | None = None) -> Tensor:
    for depth in (0, 1):
        z = leaky_relu(linear(z, *layers[2 * depth : 2 * depth + 2]))
        z = z if masks is None else z * masks[depth]
    return linear(z, *layers[4:])


def fit_and_score(z: Tensor, y: np.ndarray, split: Split) -> np.ndarray:
    fit, stop = split.fit[~split.stop], split.fit[split.stop]
    if not len(fit) or not len(stop):
        fit = stop = split.fit
    targets, stop_weights = torch.from_numpy(y), torch.from_numpy(split.weights(y, stop)).float()
    weights, stop_z = torch.zeros(len(y)), z[stop]
    weights[fit] = torch.from_numpy(split.weights(y, fit)).float()
    sizes = (z.shape[1], WIDTH), (WIDTH, WIDTH), (WIDTH, int(y.max()) + 1)
    layers: list[Tensor] = [part for size in sizes for part in nn.Linear(*size).parameters()]
    # For AdamW as a function: making the class imports torch's compiler, which takes longer than a small audit.
    vector_to_parameters(flat := parameters_to_vector(layers).detach(), layers)
    means, squares, steps = [torch.zeros_like(flat)], [torch.zeros_like(flat)], [torch.zeros(())]
    masks = (torch.rand(2, MASK_ROWS + BATCH_SIZE, WIDTH) > DROPOUT) / (1 - DROPOUT)

    # A hard leak shows only after a plateau, while the loss already rises from overconfidence: so stop by accuracy.
    # Among hundreds of dimensions, where steps are dear, such leaks are left to the trees.
    patience = max(4, min(16 if z.shape[1] <= WIDTH else 5, 8 * len(fit) // (BATCH_SIZE * STEPS_PER_CHECK)))
    best, best_check, best_layers = -np.inf, 0, layers
    for check in range(MOST_CHECKS):
        batches = torch.multinomial(weights, STEPS_PER_CHECK * BATCH_SIZE, replacement=True).split(BATCH_SIZE)
        for rows, first in zip(batches, torch.randint(MASK_ROWS, (STEPS_PER_CHECK,)).tolist(), strict=True):
            logits = logits_of(z.index_select(0, rows), layers, masks[:, first : first + BATCH_SIZE])
            gradient = parameters_to_vector(torch.autograd.grad(cross_entropy(logits, targets[rows]), layers))
            adamw([flat], [gradient], means, squares, [], steps, fused=True, amsgrad=False, maximize=False, **ADAMW)
        with torch.no_grad():
            right = logits_of(stop_z, layers).argmax(1) == targets[stop]
        if (accuracy := float(stop_weights @ right.float())) > best:
            best, best_check, best_layers = accuracy, check, [part.detach().clone() for part in layers]
        if check - best_check >= patience:
            break
    return logits_of(z[split.scored], best_layers).log_softmax(1).numpy()
