"""Every run, the cheapest and most telling first."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from .frozen import FairTask, measure_fair
from .planted import measure_planted
from .rewriter import SMALL, STYLE_COLUMNS, measure_style, shared_autoencoder
from .runs import PlannedRun

SEEDS = (0, 1, 2)
CURES = {"shared_gate": "SharedGate", "wider": "Wider", "restarted": "Restarted"}
OBJECTIVES = {name: name for name in ("adversarial", "vclub", "kl", "renyi", "moments")} | {
    name: f"experiments.correction.cures:{kind}" for name, kind in CURES.items()
}
PLANTED: dict[str, dict[str, Any]] = {
    name: {"objective": name, "mi_weight": 10} for name in ("adversarial", "vclub", "kl", "renyi", "moments")
}
AMAZON = FairTask("amazon", "sentiment", "category")
#: The arms for the test splits were chosen on the development rows of Amazon and Yelp, and HappyDB had no say in them.
FAIR_ON_TEST = [(name, 0.4) for name in ("adversarial", "kl", "moments")]
REWRITERS_ON_TEST = [("adversarial", 3), ("moments", 1)]
#: The task, the width of z, and each arm's objective and λ.
FAIR: dict[str, tuple[FairTask, int, list[tuple[str, float]]]] = {
    "fair_wide": (
        AMAZON,
        64,
        [(name, 0.4) for name in ("adversarial", "kl", *CURES, "moments")] + [("adversarial", 1), ("moments", 1)],
    ),
    "fair_narrow": (AMAZON, 4, [(name, 1) for name in ("adversarial", "kl", "moments")]),
    "fair_amazon_test": (FairTask("amazon", "sentiment", "category", on_test=True), 64, FAIR_ON_TEST),
    "fair_happydb_test": (FairTask("happydb", "social", "country", on_test=True), 64, FAIR_ON_TEST),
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
    measure = {corpus: partial(measure_style, corpus) for corpus in STYLE_COLUMNS}
    autoencoder = {corpus: partial(shared_autoencoder, corpus) for corpus in STYLE_COLUMNS}
    for seed in SEEDS:
        for arm, settings in PLANTED.items():
            yield PlannedRun("planted", arm, seed, settings, measure_planted)
    for seed in SEEDS:
        for part, (task, width, arms) in FAIR.items():
            for name, weight in arms:
                settings = {"objective": OBJECTIVES[name], "latent_size": width, "mi_weight": weight}
                yield PlannedRun(part, f"{name}-{weight}", seed, settings, partial(measure_fair, task), task.vectors)
    for seed in SEEDS:
        for corpus in STYLE_COLUMNS:
            for name, weight in REWRITERS_ON_TEST:
                settings = rungs["default"] | {"objective": name, "mi_weight": weight, "eval_split": "test"}
                part, arm = f"gru_{corpus}_test", f"{name}-{weight}"
                yield PlannedRun(part, arm, seed, settings, measure[corpus], autoencoder[corpus])
    for seed in SEEDS:
        for name, weight in ON_YELP:
            settings = rungs["default"] | {"objective": OBJECTIVES[name], "mi_weight": weight}
            yield PlannedRun("yelp", f"{name}-{weight}", seed, settings, measure["yelp"], autoencoder["yelp"])
        for arm, settings in rungs.items():
            yield PlannedRun("ladder", arm, seed, settings, measure["yelp"], autoencoder["yelp"])
    for seed in SEEDS:
        for name in ("renyi", "moments"):
            settings = SMALL | rungs["default"] | {"objective": name, "mi_weight": 1, "max_steps": 2000}
            yield PlannedRun("default_from_nothing", name, seed, settings, measure["yelp"])
    for seed in SEEDS:
        for name in ("adversarial", "vclub", "renyi"):
            settings = SMALL | rungs["paper"] | {"objective": name, "max_steps": 8000}
            yield PlannedRun("from_nothing", name, seed, settings, measure["yelp"])
