"""How much gender can be read after blinding, beside the eraser, LEACE, and the papers' penalty on the encoder itself.

python -m benchmarks.blinding_leakage cures|penalties --unseen BIOS [--blinded FOLDER] [--dataset people]

Every cure is fitted on the training rows of `--dataset`, and attacked on its other rows and on `--unseen`.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from datasets import Dataset
from sentence_transformers import SentenceTransformer
from torch import Tensor
from transformers import DataCollatorWithPadding

from hf_disentangle import BlindArguments, DisentangleArguments, DisentangleTrainer, Eraser, blind
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.erasure.neighbours import neighbours_kept
from hf_disentangle.jobs.blind.pretrained_model import load_pretrained_model
from hf_disentangle.training.terms import LossTerm, Step

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PENALTY_WEIGHTS = {"hsic": 1.0, "kl": 0.3, "renyi": 0.3}


@dataclass
class Rows:
    texts: list[str]
    genders: list[str]
    pages: list[str] | None = None

    def leakage(self, z: np.ndarray) -> float:
        sample = draw_sample(z, Attribute.of("gender", self.genders), Evidence(authors=self.pages), 0)
        return measure_leakage(z, sample).leakage.strongest.value


def people(dataset: str, *splits: str) -> Rows:
    readers = open_dataset(dataset)
    rows = [row for split in splits for row in readers[split](["text", "gender", "page"])]
    return Rows(*([str(cell) for cell in column] for column in zip(*rows, strict=True)))


def with_equal_groups(dataset: str, label: str) -> Rows:
    """As many rows of each gender for each label, so that the label tells nothing."""
    groups = defaultdict(list)
    for read in open_dataset(dataset).values():
        for text, gender, job in read(["text", "gender", label]):
            groups[job, gender].append((str(text), str(gender)))
    size = min(map(len, groups.values()))
    rows = [row for key in sorted(groups) for row in Random(0).sample(groups[key], size)]
    return Rows([text for text, _ in rows], [gender for _, gender in rows])


class StayClose(LossTerm):
    columns = ("vector",)

    def loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        drift = (step.latent - step.batch["vector"]).square().sum(-1).mean()
        return drift, {"drift": drift}


def tune_with_penalty(start: str, fit: Rows, vectors: np.ndarray, objective: str, folder: Path) -> None:
    model = load_pretrained_model(start)
    tokens = model.tokenizer(fit.texts, truncation=True, max_length=128)
    rows = Dataset.from_dict({**tokens, "gender": fit.genders, "vector": vectors})
    settings: dict[str, Any] = {"objective": objective, "mi_weight": PENALTY_WEIGHTS[objective], "penalty_cap": 0}
    settings |= {"learning_rate": 1e-3, "per_device_train_batch_size": 32, "num_train_epochs": 2, "logging_steps": 20}
    settings |= {"train_sampling_strategy": "group_by_length", "save_strategy": "no", "disable_tqdm": True}
    model.reader.start_tuning(lora_rank=32)
    args = DisentangleArguments(str(folder), attribute_column="gender", **settings)
    DisentangleTrainer(model.reader, args, DataCollatorWithPadding(model.tokenizer), rows, terms=[StayClose()]).train()
    model.reader.end_tuning()
    model.save(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=["cures", "penalties"])
    parser.add_argument("--unseen", required=True, help="a corpus with the columns text, gender and --label_column")
    parser.add_argument("--label_column", default="profession")
    parser.add_argument("--dataset", default="people")
    parser.add_argument("--blinded", default="model_cards/minilm-blind")
    args = parser.parse_args()
    fit, held_out = people(args.dataset, "train"), people(args.dataset, "test", "holdout")
    unseen = with_equal_groups(args.unseen, args.label_column)
    print(f"{len(unseen.texts):,} unseen rows\n\n| Cure | Leakage | Neighbours kept | Leakage on unseen |")

    def embedded(model: str, *parts: Rows) -> list[np.ndarray]:
        encoder = SentenceTransformer(model)
        return [np.asarray(encoder.encode(rows.texts)) for rows in parts]

    def report(name: str, seen: np.ndarray, other: np.ndarray, cure: Callable[..., np.ndarray] = np.asarray) -> None:
        kept = neighbours_kept(original[0], cure(seen), Attribute.of("gender", held_out.genders).ids)
        leaks = held_out.leakage(cure(seen)), unseen.leakage(cure(other))
        print(f"| {name} | {leaks[0]:.1f} | {kept:.1f} | {leaks[1]:.1f} |", flush=True)

    original = embedded(ENCODER, held_out, unseen)
    with tempfile.TemporaryDirectory() as scratch:
        tied = str(Path(scratch) / "gender")
        with redirect_stdout(sys.stderr):
            blind(BlindArguments(model=ENCODER, hide=["gender"], output_dir=tied, final_scores=False))
        if args.study == "penalties":
            (vectors,) = embedded(tied, fit)
            for objective in PENALTY_WEIGHTS:
                with redirect_stdout(sys.stderr):
                    tune_with_penalty(tied, fit, vectors, objective, Path(scratch) / objective)
                seen, other = embedded(str(Path(scratch) / objective), held_out, unseen)
                report(f"--hide gender, with {objective}", seen, other)
            return
        for name, model in {"As it came": ENCODER, "--hide gender": tied, "--hide gender names": args.blinded}.items():
            (vectors,) = embedded(model, fit)
            seen, other = original if model == ENCODER else embedded(model, held_out, unseen)
            report(name, seen, other)
            for method in ("leace", "network") if model == ENCODER else ("network",):
                report(f"{name}, then {method}", seen, other, Eraser(method=method).fit(vectors, fit.genders).transform)


if __name__ == "__main__":
    main()
