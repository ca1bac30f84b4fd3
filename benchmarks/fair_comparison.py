"""Ways to keep an attribute from a classifier over a frozen backbone, on equal terms and over three seeds.

python -m benchmarks.fair_comparison --dataset D --attribute_column C --label_column L --backbone NAME
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from concept_erasure import LeaceEraser

from hf_disentangle import FairArguments
from hf_disentangle.audit.fairness import gaps, rates
from hf_disentangle.audit.weights import independent_weights
from hf_disentangle.data.labelled import load_labelled
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.fair.fitting import FairFitter, Fitted
from hf_disentangle.jobs.fair.judging import FairnessJudge
from hf_disentangle.jobs.runs.steps import train_quietly

PENALTIES = {"Adversary": "adversarial", "vCLUB-S": "vclub", "KL": "kl", "Rényi": "renyi"}
SEEDS, ERASER_ROWS = (0, 1, 2), 50_000


def erased(fitter: FairFitter, seed: int) -> torch.Tensor:
    """The eraser is fitted on rebalanced rows, or it would take the label out with the attribute."""
    train, attribute = fitter.train, fitter.data.attributes[0].ids
    weights = independent_weights(fitter.data.labels.ids[train], [attribute[train]]) * (attribute[train] >= 0)
    rows = np.random.default_rng(seed).choice(train, ERASER_ROWS, p=weights / weights.sum())
    features, concept = fitter.features.double(), torch.nn.functional.one_hot(torch.from_numpy(attribute[rows]))
    return LeaceEraser.fit(features[rows], concept.double())(features).float()


def methods(fitter: FairFitter, judge: FairnessJudge, seed: int) -> Iterator[tuple[str, Fitted]]:
    def fit(**changes: Any) -> Fitted:
        trainer = fitter.trainer(Path(fitter.args.output_dir), seed=seed, data_seed=seed, **changes)
        train_quietly(trainer, False)
        return fitter.outputs(trainer, judge.rows)

    yield "No penalty, no rebalancing", fit(objective="none", rebalance=False)
    rebalanced = fit(objective="none")
    yield "Rebalancing alone", rebalanced
    yield "Its bare logits as `z`", Fitted(rebalanced.logits[:, 1:] - rebalanced.logits[:, :1], rebalanced.logits)
    features, fitter.features = fitter.features, erased(fitter, seed)
    yield "LEACE", fit(objective="none")
    fitter.features = features
    yield from ((name, fit(objective=objective)) for name, objective in PENALTIES.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("dataset", "attribute_column", "label_column", "backbone"):
        parser.add_argument(f"--{name}", required=True)
    options, figures = parser.parse_args(), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        equal_terms: dict[str, Any] = {"keep": "last"}
        args = FairArguments(folder, **vars(options), **equal_terms, save_strategy="no", disable_tqdm=True)
        data = load_labelled(
            open_dataset(args.dataset), "text", args.label_column, args.attribute_columns, args.bins, 0
        )
        fitter, (attribute,) = FairFitter(args, data), data.attributes
        for seed in SEEDS:
            judge = FairnessJudge(data, "test", seed)
            rows = judge.scored[attribute.ids[judge.scored] >= 0]
            for name, fitted in methods(fitter, judge, seed):
                reading = judge(fitted)
                leakage = reading.leakage[attribute.name]
                assert leakage is not None, "Too few rows to attack."
                predicted = fitted.logits[rows].argmax(1)
                _, gap, _ = gaps(rates(predicted, data.labels.ids[rows], attribute.ids[rows], np.ones(len(rows))))
                figures[name].append((reading.accuracy, gap, leakage.strongest.value))
    print("| Method | Accuracy | True-positive-rate gap | Leakage |\n| --- | --- | --- | --- |")
    for name, seeds in figures.items():
        cells = (f"{figures.mean():.1f} ± {figures.std(ddof=1):.1f}" for figures in np.array(seeds).T)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
