"""A run of `train-style`, from a shared autoencoder or from nothing."""

import hashlib
import json
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
import yaml
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.runs.reuse import keep_between_runs
from hf_disentangle.jobs.style.arguments import StyleArguments
from hf_disentangle.jobs.style.train import train_style
from hf_disentangle.objectives.registry import find_objective
from hf_disentangle.pretrained.embedding import StyleEmbedder
from hf_disentangle.pretrained.loading import load_rewriter
from hf_disentangle.training.checkpoints import last_checkpoint, read_state
from hf_disentangle.training.penalty import Penalty

from .diagnosis import diagnose
from .runs import OutOfTime, PlannedRun, Settings, Workplace

PAPER = yaml.safe_load((Path(__file__).parents[2] / "recipes/configs/paper/sentiment.yaml").read_text("utf-8"))
SMALL = {"tiered_softmax": True, "num_layers": 1, "vocab_size": 2000, "max_length": 24}
AUTOENCODER = SMALL | {
    "objective": "none",
    "schedule": "joint",
    "final_scores": False,
    "lr_scheduler_type": "linear",
    "train_sampling_strategy": "group_by_length",
    "learning_rate": 0.005,
    "max_steps": 2500,
}
SCORING = {"eval_split": "validation", "conditional_scores": False, "language_model": "none", "num_beams": 1}
STYLE_COLUMNS = {"yelp": "sentiment", "happydb": "social"}
FIT_ROWS = 12_000  # as for the final attackers
SCORES = ("style_accuracy", "content_bleu", "attacker_accuracy", "paper_attacker_accuracy")
LOGGED = ("attribute_critic_loss", "attribute_critic_accuracy", "ratio_critic_loss")
share_between_runs = cache(keep_between_runs)  # once in each process


class Timekeeper(TrainerCallback):
    """Saves and stops at the deadline, and keeps the log."""

    def __init__(self, place: Workplace) -> None:
        self.place, self.stopping = place, False
        self.history: list[dict[str, float]] = []

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.stopping = self.place.is_late and state.global_step < state.max_steps
        control.should_save |= self.stopping

    def on_save(self, *_: Any, **__: Any) -> None:
        if self.stopping:
            raise OutOfTime

    def on_train_end(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        self.history = [entry for entry in state.log_history if entry["step"] > state.max_steps / 2]


def train_rewriter(corpus: str, settings: Settings, folder: Path, place: Workplace) -> dict[str, float]:
    """The scores, and the critics' figures over the second half of the run."""
    fixed = {"dataset": str(place.data / corpus), "attribute_column": STYLE_COLUMNS[corpus]}
    fixed |= {"output_dir": str(folder), "resume_from_checkpoint": "true"}
    keeper = Timekeeper(place)
    args = StyleArguments(**{**PAPER, **SCORING, **settings, **fixed}, disable_tqdm=True)
    results = train_style(args, [keeper])
    logged = {name: [entry[name] for entry in keeper.history if name in entry] for name in LOGGED}
    figures = {name: results[name] for name in SCORES if name in results}
    return figures | {name: fmean(values) for name, values in logged.items() if values} | diagnose_run(args)


def diagnose_run(args: StyleArguments) -> dict[str, float]:
    objective, checkpoint = find_objective(args.objective), last_checkpoint(args.output_dir)
    if objective is None or checkpoint is None:
        return {}
    embed, splits, sides = StyleEmbedder(*load_rewriter(args.output_dir, "cpu")), open_dataset(args.dataset), []
    for split in ("train", args.eval_split):
        rows = list(splits[split](["text", args.attribute_column]))
        texts, styles = zip(
            *(rows[row] for row in np.random.default_rng(0).permutation(len(rows))[:FIT_ROWS]), strict=True
        )
        attribute = Attribute.of(args.attribute_column, styles, 0)
        sides += [torch.tensor(np.stack([row.vector for row in embed(texts, 256)])), torch.tensor(attribute.ids)]
    penalty = Penalty(objective, args.for_trainer(), [attribute], 0)
    penalty.load_state_dict(read_state(checkpoint)["terms"][0])
    assert penalty.critics is not None
    return diagnose(penalty.critics, *sides)


def shared_autoencoder(corpus: str, place: Workplace) -> Path:
    folder = place.output / "autoencoders" / corpus
    if not (folder / "README.md").is_file():
        train_rewriter(corpus, AUTOENCODER, folder, place)
    return folder


def measure_style(corpus: str, run: PlannedRun, place: Workplace) -> Settings:
    share_between_runs()
    start = {"start_from": str(shared_autoencoder(corpus, place))} if run.prepare else {}
    # A checkpoint of other settings must not be resumed.
    digest = hashlib.sha256(json.dumps(run.settings, sort_keys=True).encode()).hexdigest()[:8]
    folder = place.output / f"{run.name}-{digest}"
    figures = train_rewriter(corpus, {**run.settings, **start, "seed": run.seed}, folder, place)
    return {name: round(value, 4) for name, value in figures.items()}
