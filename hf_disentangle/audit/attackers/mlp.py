"""The first paper's attacker: a perceptron with two hidden layers of 128, LeakyReLU and dropout 0.1."""

import copy

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from ..views import Views
from .split import Split

BATCH_SIZE, STEPS_PER_CHECK, MOST_CHECKS = 128, 20, 150


def mlp(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    scores = []
    for split in splits:
        # An audit may run inside someone's training loop, whose modes and random numbers it must not share.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
            torch.default_generator.manual_seed(split.seed)
            scores.append(fit_and_score(torch.from_numpy(views.white), y, split))
    return scores


def fit_and_score(z: torch.Tensor, y: np.ndarray, split: Split) -> np.ndarray:
    fit, stop = split.fit[~split.stop], split.fit[split.stop]
    if not len(fit) or not len(stop):
        fit = stop = split.fit
    targets, stop_weights = torch.from_numpy(y), torch.from_numpy(split.weights(y, stop)).float()
    weights = torch.zeros(len(y))
    weights[fit] = torch.from_numpy(split.weights(y, fit)).float()
    hidden = [layer for size in (z.shape[1], 128) for layer in (nn.Linear(size, 128), nn.LeakyReLU(), nn.Dropout(0.1))]
    network = nn.Sequential(*hidden, nn.Linear(128, int(y.max()) + 1))
    optimizer = torch.optim.AdamW(network.parameters(), lr=2e-3, weight_decay=0.1, fused=True)

    # A hard leak shows only after a plateau, while the loss already rises from overconfidence: so stop by accuracy.
    patience = max(4, min(20, 8 * len(fit) // (BATCH_SIZE * STEPS_PER_CHECK)))
    best, best_check, best_network = -np.inf, 0, network
    for check in range(MOST_CHECKS):
        network.train()
        for rows in torch.multinomial(weights, STEPS_PER_CHECK * BATCH_SIZE, replacement=True).split(BATCH_SIZE):
            optimizer.zero_grad()
            cross_entropy(network(z[rows]), targets[rows]).backward()
            optimizer.step()
        with torch.no_grad():
            right = network.eval()(z[stop]).argmax(1) == targets[stop]
        if (accuracy := float(stop_weights @ right.float())) > best:
            best, best_check, best_network = accuracy, check, copy.deepcopy(network)
        if check - best_check >= patience:
            break
    with torch.no_grad():
        return best_network(z[split.scored]).log_softmax(1).numpy()
