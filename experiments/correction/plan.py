"""Every run, the cheapest and most telling first."""

from collections.abc import Iterator
from typing import Any

from .frozen import frozen_vectors, measure_fair
from .planted import measure_planted
from .runs import PlannedRun
from .yelp import SMALL, measure_style, shared_autoencoder

SEEDS = (0, 1, 2)
CURES = {"shared_gate": "SharedGate", "wider": "Wider", "restarted": "Restarted"}
OBJECTIVES = {name: name for name in ("adversarial", "vclub", "kl", "renyi", "moments")} | {
    name: f"experiments.correction.cures:{kind}" for name, kind in CURES.items()
}
PLANTED: dict[str, dict[str, Any]] = {
    name: {"objective": name, "mi_weight": 10} for name in ("adversarial", "vclub", "kl", "renyi", "moments")
}
#: The width of z, and each arm's objective and λ.
FAIR: dict[str, tuple[int, list[tuple[str, float]]]] = {
    "fair_wide": (
        64,
        [(name, 0.4) for name in ("adversarial", "kl", *CURES, "moments")] + [("adversarial", 1), ("moments", 1)],
    ),
    "fair_narrow": (4, [(name, 1) for name in ("adversarial", "kl", "moments")]),
}
ON_YELP = [("adversarial", 1), ("renyi", 1), ("moments", 1), ("adversarial", 3), ("adversarial", 10)]

#: From the paper's recipe to our default. Each rung keeps the changes above it.
RUNGS: dict[str, dict[str, Any]] = {
    "paper": {"mi_weight": 10, "max_steps": 500, "per_device_train_batch_size": 64, "critic_steps": 3},
    "joint": {"schedule": "joint"},
    "whitened": {"whiten": True},
    "faster_critics": {"critic_learning_rate": 0.003, "critic_dropout": 0.0},
    "gated": {"gate_penalty": True, "balance_attribute": True, "mi_warmup_share": 0.1},
    "decaying_rate": {"learning_rate": 0.003, "lr_scheduler_type": "linear"},
    "noise": {"latent_noise": 0.3},
    "word_swap": {"word_swap": 0.5},
    "larger_batches": {"per_device_train_batch_size": 128, "critic_steps": 2},
    "default": {"objective": "moments"},
}


def ladder() -> dict[str, dict[str, Any]]:
    settings: dict[str, Any] = {}
    return {arm: (settings := settings | change) for arm, change in RUNGS.items()}


def planned_runs() -> Iterator[PlannedRun]:
    rungs = ladder()
    for seed in SEEDS:
        for arm, settings in PLANTED.items():
            yield PlannedRun("planted", arm, seed, settings, measure_planted)
    for seed in SEEDS:
        for part, (width, arms) in FAIR.items():
            for name, weight in arms:
                settings = {"objective": OBJECTIVES[name], "latent_size": width, "mi_weight": weight}
                yield PlannedRun(part, f"{name}-{weight}", seed, settings, measure_fair, frozen_vectors)
    for seed in SEEDS:
        for name, weight in ON_YELP:
            settings = rungs["default"] | {"objective": OBJECTIVES[name], "mi_weight": weight}
            yield PlannedRun("yelp", f"{name}-{weight}", seed, settings, measure_style, shared_autoencoder)
        for arm, settings in rungs.items():
            yield PlannedRun("ladder", arm, seed, settings, measure_style, shared_autoencoder)
    for seed in SEEDS:
        for name in ("renyi", "moments"):
            settings = SMALL | rungs["default"] | {"objective": name, "mi_weight": 1, "max_steps": 2000}
            yield PlannedRun("default_from_nothing", name, seed, settings, measure_style)
    for seed in SEEDS:
        for name in ("adversarial", "vclub", "renyi"):
            settings = SMALL | rungs["paper"] | {"objective": name, "max_steps": 8000}
            yield PlannedRun("from_nothing", name, seed, settings, measure_style)
