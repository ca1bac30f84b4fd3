"""`trainer.audit()`: attacks the vector that a trainer penalised, on rows that it did not train on."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import DataLoader

from ...audit.checks import as_vectors
from ...audit.sample import MOST_AUDITED_ROWS
from ...columns.attribute import DEFAULT_BINS, Attribute
from ...errors import UsageError, listed
from ...reports.audit import audit_summary
from ...results.gate import Gate
from ...stock.bottleneck import bottleneck_in, what_was_cleaned
from ...stock.latents import latent_of, watching_head
from ...training.trainer import DisentangleTrainer
from ...training.training_rows import cells_in, label_column_of
from .rows import AuditRows
from .run import run_audit


def audit_trained(
    trainer: DisentangleTrainer,
    dataset: Dataset | None,
    output_dir: str | Path | None,
    max_rows: int,
    seed: int,
    *,
    max_leakage: float | None = None,
    strict: bool = True,
    max_exposure: float = 0.0,
    quotes: bool = False,
) -> dict[str, Any]:
    gate = Gate.of(max_leakage, strict, max_exposure)
    if dataset is None or isinstance(dataset, dict):
        raise UsageError(
            "audit() needs one set of rows that the model did not train on. "
            "Give the trainer an eval_dataset, or call trainer.audit(rows)."
        )
    if not hasattr(dataset, "__len__"):
        dataset = list(islice(dataset, MOST_AUDITED_ROWS))
    if not len(dataset):
        raise UsageError("The set to audit has no rows. Give audit() a few hundred or more.")
    rows, is_main = rows_to_audit(trainer, dataset), trainer.is_world_process_zero()
    if bottleneck := bottleneck_in(trainer.model):
        rows.notes.append(what_was_cleaned(bottleneck))

    def vectors(kept: np.ndarray) -> tuple[np.ndarray, list[str] | None]:
        z, guesses = latents_and_guesses(trainer, dataset, kept)
        return as_vectors(z, len(kept)), [class_names(trainer)[guess] for guess in guesses] if rows.task else None

    sources = {Path(trainer.args.output_dir).resolve().name: vectors}
    report = run_audit(sources, rows, output_dir if is_main else None, max_rows, 0, seed, gate=gate, quotes=quotes)
    if is_main:
        print(audit_summary(report))
    return report.to_json()


def class_names(trainer: DisentangleTrainer) -> dict[int, str]:
    return getattr(getattr(trainer.model, "config", None), "id2label", None) or {}


def rows_to_audit(trainer: DisentangleTrainer, dataset: Dataset) -> AuditRows:
    columns = list(dataset[0])
    attributes = [audited_attribute(trainer, dataset, name, columns) for name in trainer.args.attribute_columns]
    label_column, names, task = label_column_of(dataset), class_names(trainer), None
    if label_column and len(names) > 1:
        labels = [np.asarray(cell).tolist() for cell in cells_in(dataset, label_column)]
        if all(isinstance(label, int) for label in labels) and set(names) <= set(labels):
            task = (label_column, [names.get(label) for label in labels])
    texts = list(cells_in(dataset, "text")) if "text" in columns else None
    numbers = {own.name: own.numbers for own in attributes if own.numbers is not None}
    return AuditRows({own.name: own.names() for own in attributes}, texts, task=task, numbers=numbers)


def audited_attribute(trainer: DisentangleTrainer, dataset: Dataset, name: str, columns: list[str]) -> Attribute:
    """Read from these rows alone, so that a value which training never saw is attacked too."""
    if name not in columns:
        raise UsageError(f"The set to audit has no column {name!r}, only {listed(columns)}. Keep it when you tokenise.")
    classes = getattr((getattr(dataset, "features", None) or {}).get(name), "names", None)
    if classes:
        return Attribute.of(
            name, (classes[cell] if cell not in (None, -1) else None for cell in cells_in(dataset, name))
        )
    trained = next((own for own in trainer.attributes if own.name == name), None) if trainer.train_dataset else None
    if trained and trained.is_numeric:
        cells = list(cells_in(dataset, name))
        return Attribute(name, trained.values, trained.ids_of(cells), trained.numbers_of(cells))
    return Attribute.of(name, cells_in(dataset, name), 0 if trained else DEFAULT_BINS)


@torch.no_grad()
def latents_and_guesses(
    trainer: DisentangleTrainer, dataset: Dataset, kept: np.ndarray
) -> tuple[np.ndarray, list[int]]:
    """Every process reads all the rows, so each returns the whole report."""
    model, was_training, latents, guesses = trainer.model, trainer.model.training, [], list[int]()
    with trainer.evaluation_collator():
        collate = trainer._get_collator_with_removed_columns(trainer.data_collator)
    batches = DataLoader(
        dataset, trainer.args.eval_batch_size, sampler=kept.tolist(), collate_fn=collate, generator=torch.Generator()
    )
    model.eval()
    for batch in batches:
        inputs = trainer.model_inputs(trainer._prepare_inputs(batch))
        with watching_head(model) as head_inputs:
            outputs = model(**inputs)
        latents.append(latent_of(outputs, head_inputs, inputs, model).float().cpu())
        guesses += outputs["logits"].argmax(-1).tolist() if "logits" in outputs else []
    model.train(was_training)
    return torch.cat(latents).numpy(), guesses
