"""The README's recipe for a pretrained classifier, beside the same run without each of its parts.

python -m benchmarks.classifier_recipe --train F --holdout F --test F --label_column L --attribute_column C --runs DIR

Fresh attackers are fitted on the holdout file and scored on the test file. Runs already in DIR are not repeated.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed

from hf_disentangle import DisentangleArguments, DisentangleTrainer, audit_vectors
from hf_disentangle.audit.fairness import gaps, rates
from hf_disentangle.data.attribute import DEFAULT_BINS, Attribute
from hf_disentangle.pretrained.embedding import load_classifier

ARMS: dict[str, dict[str, Any] | None] = {
    "plain": None,
    "wide": {"bottleneck_size": 0, "rebalance": False},
    "rebalanced": {"rebalance": True, "objective": "none"},
    "bottleneck": {"bottleneck_size": 4, "rebalance": True, "objective": "none"},
    "recipe": {},
}


def train(options: argparse.Namespace, rows: Dataset, changes: dict[str, Any] | None, seed: int, folder: str) -> None:
    set_seed(seed)
    names = sorted(set(rows[options.label_column]))
    tokenizer = AutoTokenizer.from_pretrained(options.model, model_max_length=options.max_length)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = AutoModelForSequenceClassification.from_pretrained(
        options.model, id2label=dict(enumerate(names)), pad_token_id=tokenizer.pad_token_id
    )
    if options.lora:
        model = get_peft_model(model, LoraConfig(task_type="SEQ_CLS"))
    rows = rows.map(
        lambda row: {**tokenizer(row["text"], truncation=True), "labels": names.index(row[options.label_column])}
    )
    settings = {
        "learning_rate": options.learning_rate,
        "per_device_train_batch_size": 32,
        "num_train_epochs": options.epochs,
        "seed": seed,
        "save_strategy": "no",
        "logging_steps": 25,
        "disable_tqdm": True,
    }
    if changes is None:
        trainer = Trainer(model, TrainingArguments(folder, **settings), train_dataset=rows, processing_class=tokenizer)
    else:
        args = DisentangleArguments(folder, attribute_column=options.attribute_column, **settings, **changes)
        trainer = DisentangleTrainer(model, args, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


def figures(options: argparse.Namespace, run: Path, holdout: Dataset, test: Dataset) -> list[float]:
    saved, column = np.load(run), options.attribute_column
    is_test = np.arange(len(saved["z"])) >= len(holdout)
    labels = np.array([*holdout[options.label_column], *test[options.label_column]])
    attribute = Attribute.of(column, [*holdout[column], *test[column]], DEFAULT_BINS)
    leakage = audit_vectors(saved["z"], attribute.names(), is_test=is_test.tolist())["leakage"]
    names, true = np.unique(labels[is_test], return_inverse=True)
    predicted = np.searchsorted(names, saved["predictions"][is_test])
    parity, true_positive, _ = gaps(rates(predicted, true, attribute.ids[is_test], np.ones(len(true))))
    return [100 * np.mean(predicted == true), leakage, true_positive, parity]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "holdout", "test", "label_column", "attribute_column", "runs"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--lora", action="store_true")
    parser.add_argument("--learning_rate", type=float, default=1e-4)
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--max_length", type=int, default=64)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    options = parser.parse_args()

    rows, holdout, test = (Dataset.from_json(name) for name in (options.train, options.holdout, options.test))
    Path(options.runs).mkdir(parents=True, exist_ok=True)
    runs = {(arm, seed): Path(options.runs, f"{arm}-{seed}.npz") for arm in options.arms for seed in options.seeds}
    for (arm, seed), run in runs.items():
        if not run.exists():
            with tempfile.TemporaryDirectory() as folder:
                train(options, rows, ARMS[arm], seed, folder)
                embedded = list(load_classifier(folder)([*holdout["text"], *test["text"]]))
            # By number, since an adapter that a plain `Trainer` saved has lost its labels' names.
            best = np.argmax([list((row.probabilities or {}).values()) for row in embedded], axis=1)
            np.savez(run, z=[row.vector for row in embedded], predictions=np.unique(rows[options.label_column])[best])

    print("| Run | Accuracy | Strongest attacker | True-positive gap | Parity gap |\n" + "| --- " * 5 + "|")
    for arm in options.arms:
        table = np.array([figures(options, runs[arm, seed], holdout, test) for seed in options.seeds])
        spreads = [f" ± {spread:.1f}" for spread in table.std(0, ddof=1)] if len(table) > 1 else [""] * 4
        cells = (f"{mean:.1f}{spread}" for mean, spread in zip(table.mean(0), spreads, strict=True))
        print(f"| {arm} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
