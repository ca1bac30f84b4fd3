"""`trainer.audit()`: attacks the vector that a trainer penalised, on rows that it did not train on."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import DataLoader

from ..audit.folder import clear_earlier_audit
from ..audit.rows import AuditRows
from ..audit.run import run_audit
from ..audit.sample import MOST_AUDITED_ROWS
from ..audit.settings import AuditSettings
from ..audit.summary import audit_summary, gate_summary
from ..data.attribute import DEFAULT_BINS, Attribute
from ..data.matrices import as_vectors
from ..errors import UsageError, listed
from ..pretrained.bottleneck import bottleneck_in, what_was_cleaned
from ..pretrained.latents import latent_of, watching_head
from .term_trainer import TermTrainer
from .terms import evaluating
from .training_rows import cells_in, label_column_of

#: By its column, an attribute as the training set had it.
TrainedAttribute = Callable[[str], Attribute | None]


def audit_trained(
    trainer: TermTrainer,
    dataset: Dataset | None,
    trained_attribute: TrainedAttribute,
    output_dir: str | Path | None,
    max_rows: int,
    seed: int,
    **settings: Any,
) -> dict[str, Any]:
    """`settings` are those of `audit_vectors`."""
    is_main = trainer.is_world_process_zero()
    clear_earlier_audit(output_dir := output_dir if is_main else None)
    chosen = AuditSettings(output_dir=output_dir, max_rows=max_rows, bins=0, seed=seed, **settings)
    if dataset is None or isinstance(dataset, dict):
        raise UsageError(
            "audit() needs one set of rows that the model did not train on. "
            "Give the trainer an eval_dataset, or call trainer.audit(rows)."
        )
    if not hasattr(dataset, "__len__"):
        dataset = list(islice(dataset, MOST_AUDITED_ROWS))
    if not len(dataset):
        raise UsageError("The set to audit has no rows. Give audit() a few hundred or more.")
    rows, name = rows_to_audit(trainer, dataset, trained_attribute), Path(trainer.args.output_dir).resolve().name
    rows.fitted[name], rows.provenance.models[name] = trained_on(trainer, dataset), f"step {trainer.state.global_step}"
    if bottleneck := bottleneck_in(trainer.model):
        rows.notes.append(what_was_cleaned(bottleneck))

    def vectors(kept: np.ndarray) -> tuple[np.ndarray, list[str] | None]:
        z, guesses = latents_and_guesses(trainer, dataset, kept)
        return as_vectors(z, len(kept)), [class_names(trainer)[guess] for guess in guesses] if rows.task else None

    report = run_audit({name: vectors}, rows, chosen)
    if is_main:
        print(audit_summary(report))
        if report.gate:
            print(gate_summary(report))
    return report.to_json()


def trained_on(trainer: TermTrainer, dataset: Dataset) -> np.ndarray:
    """Which rows equal one of the training set's in every column that both have. A stream is not read again."""
    train = trainer.train_dataset
    if not trainer.state.global_step or not hasattr(train, "__len__") or not hasattr(train, "__getitem__"):
        return np.zeros(len(dataset), dtype=bool)
    columns = [name for name in dataset[0] if name in train[0]]

    def hashes(rows: Any) -> Iterator[int]:
        for row in rows if isinstance(rows, Dataset) else map(rows.__getitem__, range(len(rows))):
            yield hash(repr([cell.tolist() if hasattr(cell := row[name], "tolist") else cell for name in columns]))

    return np.isin(np.fromiter(hashes(dataset), int), np.fromiter(hashes(train), int))


def class_names(trainer: TermTrainer) -> dict[int, str]:
    return getattr(getattr(trainer.model, "config", None), "id2label", None) or {}


def rows_to_audit(trainer: TermTrainer, dataset: Dataset, trained_attribute: TrainedAttribute) -> AuditRows:
    columns = list(dataset[0])
    attributes = [
        audited_attribute(trained_attribute, dataset, name, columns) for name in trainer.args.attribute_columns
    ]
    label_column, names, task = label_column_of(dataset), class_names(trainer), None
    if label_column and len(names) > 1:
        labels = [np.asarray(cell).tolist() for cell in cells_in(dataset, label_column)]
        if all(isinstance(label, int) for label in labels) and set(names) <= set(labels):
            task = (label_column, [names.get(label) for label in labels])
    texts = list(cells_in(dataset, "text")) if "text" in columns else None
    numbers = {attribute.name: attribute.numbers for attribute in attributes if attribute.numbers is not None}
    return AuditRows({attribute.name: attribute.names() for attribute in attributes}, texts, task=task, numbers=numbers)


def audited_attribute(
    trained_attribute: TrainedAttribute, dataset: Dataset, name: str, columns: list[str]
) -> Attribute:
    """Read from these rows alone, so that a value which training never saw is attacked too."""
    if name not in columns:
        raise UsageError(f"The set to audit has no column {name!r}, only {listed(columns)}. Keep it when you tokenise.")
    classes = getattr((getattr(dataset, "features", None) or {}).get(name), "names", None)
    if classes:
        return Attribute.of(name, (None if cell in (None, -1) else classes[cell] for cell in cells_in(dataset, name)))
    trained = trained_attribute(name)
    if trained and trained.is_numeric:
        cells = list(cells_in(dataset, name))
        return Attribute(name, trained.values, trained.ids_of(cells), trained.numbers_of(cells))
    return Attribute.of(name, cells_in(dataset, name), 0 if trained else DEFAULT_BINS)


def latents_and_guesses(trainer: TermTrainer, dataset: Dataset, kept: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Every process reads all the rows, so each returns the whole report."""
    model, latents, guesses = trainer.model, [], list[int]()
    with trainer.evaluation_collator():
        collate = trainer._get_collator_with_removed_columns(trainer.data_collator)
    batches = DataLoader(
        dataset, trainer.args.eval_batch_size, sampler=kept.tolist(), collate_fn=collate, generator=torch.Generator()
    )
    for batch in batches:
        inputs = trainer.model_inputs(trainer._prepare_inputs(batch))
        with evaluating(model), watching_head(model) as head_inputs:
            outputs = model(**inputs)
        latents.append(latent_of(outputs, head_inputs, inputs, model).float().cpu())
        guesses += outputs["logits"].argmax(-1).tolist() if "logits" in outputs else []
    return torch.cat(latents).numpy(), guesses
