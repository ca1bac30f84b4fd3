"""Trains the map from a linear start."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..data.attribute import Attribute
from ..errors import RunStopped, UsageError
from ..objectives.hsic import squared_distances
from .linear import LinearErasure, Spread, leace, projection
from .losses import distortion, removal_for
from .neighbours import neighbours_kept, value_groups
from .network import ErasingMap, ScaledMap
from .rows import check_enough
from .settings import MapSettings
from .targets import MOST_LABELLER_AXES, Targets

BATCH_ROWS, WATCHED_ROWS, STEPS_PER_WATCH = 512, 1000, 10
ROWS_PER_STEP, FEWEST_STEPS, MOST_STEPS = 12, 200, 1500
KEPT_VARIANCE, NARROWEST_DEFAULT, WIDEST_DEFAULT = 0.95, 32, 1024
KEPT_VARIANCE_WITH_LABEL = 0.9999  # faint directions tell apart rows of one label, and hold much of a short query
LEARNING_RATE = 1e-3  # for a matrix of about 300 × 300; Adam moves a larger one further
ROWS_PER_DIMENSION = 20  # with fewer the map overfits, so its perceptron learns slowly and its penalty may ease
RIDGE = 0.1  # for the start, which needs one when there are about as many dimensions as rows
GAIN = 0.05  # the change in the logarithm of the penalty's weight, for each point of neighbours to spare
USUAL_NEIGHBOURS, POINTS_PER_DOUBLING = 77, 6  # to keep at a strength of 1, and how many fewer at twice that
WEAKEST = 1 / 8  # of the penalty's weight


class MapFitter:
    """What all maps for one set of rows share. `x` holds vectors of length one.

    An encoder that reads queries and documents in different ways has several sides. `x` then holds all the rows for
    one side after another, and one map serves them all, so that they stay comparable.
    """

    def __init__(self, x: Tensor, attributes: list[Attribute], seed: int, label: Attribute | None = None) -> None:
        self.x, self.attributes, self.label, self.spread = x, attributes, label, Spread.of(x)
        self.rows = len(attributes[0].ids)
        self.sides = len(x) // self.rows
        for attribute in attributes:
            check_enough(attribute, label)
        taken = self.sides * sum(2 if each.is_numeric else len(set(each.ids[each.known])) - 1 for each in attributes)
        self.widest = len(self.spread.variances) - taken
        if self.widest < 1:
            raise UsageError(
                f"The vectors vary in {len(self.spread.variances)} directions, and the attribute's values take up "
                f"{taken}, so nothing would be left. Give wider vectors, or merge some values."
            )
        kept = KEPT_VARIANCE if label is None else KEPT_VARIANCE_WITH_LABEL
        wanted = np.clip(self.spread.axes_holding(kept), NARROWEST_DEFAULT, WIDEST_DEFAULT)
        self.default_width = min(int(wanted), self.widest + 1)  # one more, for the mean
        axes, rng = self.spread.axes[:, :MOST_LABELLER_AXES], np.random.default_rng(seed)
        components = (x @ axes - self.spread.mean @ axes).split(self.rows)
        self.targets = Targets.stacked([Targets.of(side, attributes, label, rng) for side in components])
        given = self.targets.given
        self.start = LinearErasure.fit(x, given, self.spread, RIDGE * x.shape[1] / len(x))
        self.class_offsets = torch.linalg.pinv(given.T @ given, rtol=1e-5) @ (given.T @ x)
        self.plenty = min(1.0, len(x) / x.shape[1] / ROWS_PER_DIMENSION) ** 2
        self.watched = rng.permutation(len(x))[:WATCHED_ROWS]
        guessed = self.targets.ids[self.watched].T.numpy()
        self.watched_groups = value_groups([replace(a, ids=ids) for a, ids in zip(attributes, guessed, strict=True)])

    @torch.no_grad()
    def neighbours_kept(self, network: torch.nn.Module, device: torch.device | str = "cpu") -> float:
        """Among a sample of the fitted rows."""
        before = self.x[self.watched]
        return neighbours_kept(before.numpy(), network(before.to(device)).cpu().numpy(), self.watched_groups)

    def fit(self, settings: MapSettings, device: torch.device | str = "cpu") -> ErasingMap:
        if (settings.width or 0) > self.x.shape[1]:
            raise UsageError(f"width can be at most that of the vectors, {self.x.shape[1]}, not {settings.width}.")
        if settings.method != "network":
            closed_form = leace if settings.method == "leace" else projection
            return ErasingMap.affine(*closed_form(self.x, self.targets.given, self.spread))
        with torch.random.fork_rng(), torch.inference_mode(False), torch.enable_grad():
            torch.manual_seed(settings.seed)
            return self.train(settings, torch.device(device))

    def train(self, settings: MapSettings, device: torch.device) -> ErasingMap:
        x, targets, width = self.x, self.targets, settings.width or self.default_width
        steps = settings.steps or int(np.clip(len(x) / ROWS_PER_STEP, FEWEST_STEPS, MOST_STEPS))
        removal = removal_for(settings.objective, targets, width, device)
        network = ScaledMap(self.spread, self.start, width, removal.needs_erased_input).to(device)
        optimizer, schedule = self.optimizer_for(network, steps)
        # With few rows a strong penalty mostly fits chance patterns, so there it eases when it costs neighbours.
        weakest, weight = max(WEAKEST, self.plenty), settings.strength * removal.usual_weight * self.sides
        share, wanted = max(0.5, weakest), USUAL_NEIGHBOURS - POINTS_PER_DOUBLING * math.log2(settings.strength)
        for step in range(steps):
            drawn = torch.multinomial(targets.weights, min(BATCH_ROWS, len(x)))
            z = network(x[drawn].to(device))
            # The distances to keep are those left once each row's class mean is taken off: within a class, its own.
            before = squared_distances((x[drawn] - targets.given[drawn] @ self.class_offsets).to(device))
            after = squared_distances(z)
            loss = distortion(before, after) + share * weight * removal(z, after, drawn)
            if not loss.isfinite():
                raise RunStopped(f"The objective {settings.objective} diverged at step {step + 1}. Try another.")
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            if weakest < 1 and (step + 1) % STEPS_PER_WATCH == 0:
                spare = float(np.clip(self.neighbours_kept(network, device) - wanted, -10, 10))
                share = float(np.clip(share * math.exp(GAIN * spare), weakest, 1))
        return network.folded()

    def optimizer_for(
        self, network: ScaledMap, steps: int
    ) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
        rate = LEARNING_RATE * 300 / math.sqrt(max(self.x.shape[1], 96) * max(network.width, 60))
        groups: list[dict[str, Any]] = [
            {"params": network.map.linear.parameters()},
            {"params": network.perceptron(), "lr": rate * self.plenty},
        ]
        optimizer = torch.optim.Adam(groups, rate, fused=True)

        def warm_then_fall(step: int) -> float:
            done = (step + 0.5) / steps
            return min(10 * done, (1 + math.cos(math.pi * done)) / 2)

        return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, warm_then_fall)
