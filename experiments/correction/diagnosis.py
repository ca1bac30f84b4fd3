"""Why does a critic read less than a fresh attacker? Each reading here removes one suspect."""

import copy

import torch
from torch import Tensor, nn

from hf_disentangle.objectives import Rows
from hf_disentangle.objectives.base import CriticNetwork, classifier_loss
from hf_disentangle.objectives.critics import Critics

STEPS, BATCH, RATE, BUFFER = 400, 128, 3e-3, 512


def balanced_accuracy(scores: Tensor, y: Tensor) -> float:
    return round(100 * float((y.bincount((scores.argmax(1) == y).float()) / y.bincount()).mean()), 2)


def trained(network: nn.Module, z: Tensor, y: Tensor) -> nn.Module:
    optimizer = torch.optim.Adam(network.requires_grad_().train().parameters(), RATE, fused=True)
    weights = 1 / y.bincount()[y]
    for drawn in torch.randint(len(y), (STEPS, BATCH)):
        rows = Rows.of(z[drawn], y[drawn], weights=weights[drawn])
        optimizer.zero_grad()
        classifier_loss(network(rows).log_softmax(1), rows)[0].backward()
        optimizer.step()
    return network.eval()


def diagnose(critics: Critics, z: Tensor, y: Tensor, new_z: Tensor, new_y: Tensor) -> dict[str, float]:
    """Balanced accuracies on the new rows. The encoder stands still, and all see `z` as the critics do."""
    objective = critics.cpu().eval().objective
    if critics.whitener is not None:
        z, new_z = critics.whitener(z), critics.whitener(new_z)
    readers = {
        "first_critic": objective.classifier,
        "first_critic_goes_on": trained(copy.deepcopy(objective.classifier), z, y),
        "fresh_critic": trained(CriticNetwork(objective.config), z, y),
        "fresh_critic_on_512_rows": trained(CriticNetwork(objective.config), z[:BUFFER], y[:BUFFER]),
    }
    new = Rows.of(new_z, new_y)
    with torch.no_grad():
        scores = {name: reader(new) for name, reader in readers.items()}
        if hasattr(objective, "log_ratio"):
            scores["both_critics"] = objective.log_q(new) + objective.get_submodule("log_ratio")(new)
    return {name: balanced_accuracy(predictions, new_y) for name, predictions in scores.items()}
