"""The two losses that shape an eraser: one keeps the rows' distances, and one takes the attribute out."""

import torch
from torch import Tensor

from ..objectives.base import Objective, ObjectiveConfig
from ..objectives.critics import Critics, CriticsConfig
from ..objectives.hsic import HSIC, dependence
from ..objectives.registry import find_objective
from .targets import Targets

TEMPERATURE = 0.08  # of the mean squared distance
DISTANCE_WEIGHT = 200.0


def distortion(before: Tensor, after: Tensor) -> Tensor:
    """How far each row's choice of a neighbour has moved, and the mean squared change of all squared distances.

    Without the second term, a strong penalty collapses the map. Both count distances relative to their mean, since
    some encoders crowd all texts into a narrow cone.
    """
    scale = before.mean().clamp(min=1e-12)
    itself = torch.eye(len(before), device=before.device) * 1e4
    chosen = (before / (-TEMPERATURE * scale) - itself).softmax(1)
    log_choice = (after / (-TEMPERATURE * scale) - itself).log_softmax(1)
    return DISTANCE_WEIGHT * ((after - before) / scale).square().mean() - (chosen * log_choice).sum(1).mean()


class Removal:
    """A penalty on a batch's outputs, given their squared distances and row numbers. This one is `none`."""

    usual_weight, needs_erased_input = 1.0, True

    def __call__(self, z: Tensor, distances: Tensor, drawn: Tensor) -> Tensor:
        return z.new_zeros(())


class KernelRemoval(Removal):
    """HSIC, which takes soft labels and numbers as they are."""

    usual_weight, needs_erased_input = 800.0, False

    def __init__(self, targets: Targets) -> None:
        self.targets = targets.mixed

    def __call__(self, z: Tensor, distances: Tensor, drawn: Tensor) -> Tensor:
        return dependence(distances, self.targets[drawn].to(z.device), z.new_ones(len(z)))


class CriticRemoval(Removal):
    """Any other objective, with critics for each attribute. They need classes, so they see a number's range.

    The map reads only linearly erased rows. Otherwise it learns to fool the critics with the attribute itself.
    """

    def __init__(self, objective: type[Objective], targets: Targets, width: int, device: torch.device) -> None:
        self.ids, settings = targets.ids, CriticsConfig(batch_size=512, buffer_size=4096)
        self.strata, last = targets.strata, int(targets.strata.max())
        configs = [ObjectiveConfig(width, int(top) + 1, last + 1 if last else 0) for top in self.ids.amax(0)]
        self.critics = [Critics(objective(config), settings, device) for config in configs]

    def __call__(self, z: Tensor, distances: Tensor, drawn: Tensor) -> Tensor:
        total = z.new_zeros(())
        for critics, y in zip(self.critics, self.ids[drawn].T.to(z.device), strict=True):
            ids = torch.stack([y, self.strata[drawn].to(z.device)], 1)
            critics.observe(z, ids)
            critics.learn()
            total = total + critics.penalty(z, ids)
        return total


def removal_for(name: str, targets: Targets, width: int, device: torch.device) -> Removal:
    objective = find_objective(name)
    if objective is None:
        return Removal()
    return KernelRemoval(targets) if objective is HSIC else CriticRemoval(objective, targets, width, device)
