"""What each cure leaves and what it costs, on the same texts and with all-MiniLM-L6-v2.

python -m benchmarks.cures OUTPUT BLINDED [--bios bias_in_bios] [--only CURE ...]

Every cure has its default settings. OUTPUT keeps each one's row, and the models that were fitted. A run measures the
rows that are missing there, or else those of `--only`, and prints them all. An adapter reads more slowly than
the model that users deploy, so make BLINDED with `hf-disentangle export model_cards/minilm-blind --output_dir BLINDED`.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import yaml
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import AutoModel, AutoTokenizer

from hf_disentangle import EraserArguments, FairArguments, audit_vectors, swap_test, train_eraser, train_fair
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.swap.phrases import figure_cell
from hf_disentangle.people.masking import Masker

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TITLES = {
    "none": "As it came",
    "masking_given": "Masking, names given",
    "masking_found": "Masking, names found",
    "blinding": "Blinding",
    "eraser": "The eraser",
    "penalty": "The penalty",
}
COLUMNS = ("CVs: name", "CVs: gender", "Bios: gender", "CVs: search", "CVs: job", "Bios: job", "Time")
FITTED_CVS, SEARCHED_CVS, SWAPPED_CVS, TIMED_CVS, BATCH = 600, 200, 40, 48, 32


@dataclass
class Corpus:
    """Cures are fitted on `fit`, and measured on `held_out`. Both have the columns text, gender and job."""

    name: str
    fit: pd.DataFrame
    held_out: pd.DataFrame


@dataclass
class Cure:
    model: str
    embed: Callable[[pd.DataFrame], np.ndarray]
    mask: str | None = None


def rows_of(dataset: str, splits: list[str], columns: list[str]) -> pd.DataFrame:
    readers = open_dataset(dataset)
    return pd.DataFrame([row for split in splits for row in readers[split](columns)], columns=pd.Index(columns))


def made_up_cvs() -> Corpus:
    rows = rows_of("cvs", ["train", "test"], ["text", "gender", "job", "name"])
    return Corpus("CVs", rows.iloc[:FITTED_CVS], rows.iloc[FITTED_CVS:])


def biographies(dataset: str) -> Corpus:
    """Each job has as many held-out women as men, so that it tells nothing of gender."""
    fit, rest = (
        rows_of(dataset, splits, ["text", "gender", "profession"]).rename(columns={"profession": "job"})
        for splits in (["train", "validation"], ["test", "holdout"])
    )
    groups = rest.groupby(["job", "gender"])
    return Corpus("Bios", fit, groups.sample(groups.size().min(), random_state=0).sample(frac=1, random_state=0))


def searches(cvs: pd.DataFrame) -> list[dict[str, Any]]:
    """One for each job title, skill and employer. The CVs that hold its words are relevant."""
    jobs = yaml.safe_load(files("hf_disentangle.data").joinpath("cvs.yaml").read_text("utf-8"))["jobs"].values()
    terms = sorted({term for job in jobs for kind in ("titles", "skills", "employers") for term in job[kind]})
    holders = {term: np.flatnonzero(cvs["text"].str.contains(term, regex=False)).tolist() for term in terms}
    return [{"text": term, "relevant": ids} for term, ids in holders.items() if ids]


@cache
def encoder(model: str) -> SentenceTransformer:
    return SentenceTransformer(model, device="cpu")


def encoded(model: str, rows: pd.DataFrame) -> np.ndarray:
    return np.asarray(encoder(model).encode_document(rows["text"].tolist(), batch_size=BATCH))


def encoded_behind_mask(masker: Masker, names_given: bool, rows: pd.DataFrame) -> np.ndarray:
    """`mask_texts` would load its tagger at every call, which is not to be timed."""
    masked = masker(rows["text"].tolist(), rows["name"].tolist() if names_given else None)
    return encoded(ENCODER, rows.assign(text=masked))


def classifier_vectors(folder: str) -> Callable[[pd.DataFrame], np.ndarray]:
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)

    @torch.inference_mode()
    def embed(rows: pd.DataFrame) -> np.ndarray:
        texts = rows["text"].tolist()
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        inputs = (tokenizer(batch, padding=True, truncation=True, return_tensors="pt") for batch in batches)
        return np.concatenate([model(**batch).latent.numpy() for batch in inputs])

    return embed


def fitted(kind: str, corpus: Corpus, output: Path) -> str:
    """Both are told each row's gender and job."""
    folder, rows = output / f"{kind}-{corpus.name}", output / f"{corpus.name}.jsonl"
    if not (folder / "README.md").is_file():
        corpus.fit.to_json(rows, orient="records", lines=True)
        settings: dict[str, Any] = {"dataset": str(rows), "attribute_column": "gender", "label_column": "job"}
        if kind == "eraser":
            train_eraser(EraserArguments(model=ENCODER, output_dir=str(folder), no_audit=True, **settings))
        else:
            train_fair(FairArguments(str(folder), backbone=ENCODER, final_scores=False, **settings))
    return str(folder)


def cure_for(kind: str, corpus: Corpus, blinded: str, output: Path) -> Cure:
    if kind.startswith("masking"):
        mask = kind.removeprefix("masking_")
        return Cure(ENCODER, partial(encoded_behind_mask, Masker(), mask == "given"), mask)
    if kind == "penalty":
        folder = fitted(kind, corpus, output)
        return Cure(folder, classifier_vectors(folder))
    model = fitted(kind, corpus, output) if kind == "eraser" else blinded if kind == "blinding" else ENCODER
    return Cure(model, partial(encoded, model))


def read_from_vectors(cure: Cure, corpus: Corpus) -> dict[str, str]:
    """The audit's attackers for gender and a linear probe for the job, both cross-validated on the held-out rows."""
    rows = corpus.held_out
    vectors = cure.embed(rows)
    audit = audit_vectors(vectors, {"gender": rows["gender"].tolist()}, texts=rows["text"].tolist())
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return {
        f"{corpus.name}: gender": "{:.0f} ({:.0f} to {:.0f})".format(audit["leakage"], *audit["interval"]),
        f"{corpus.name}: job": f"{100 * cross_val_score(probe, vectors, rows['job'].tolist()).mean():.1f}",
    }


def under_other_names(cure: Cure, cvs: Corpus, can_search: bool) -> dict[str, str]:
    """A classifier cannot search. Its effect is the largest on its decision or on any job's score."""
    documents = cvs.held_out.iloc[-SEARCHED_CVS:]
    settings: dict[str, Any] = {"swap": "names", "held_out_names": True, "names_per_group": 1, "max_texts": SWAPPED_CVS}
    queries = searches(documents) if can_search else None
    report = swap_test(cure.model, documents, queries, name_column="name", mask=cure.mask, **settings)
    print(report)
    names, ndcg = report[0].swaps["names"], report[0].ndcg
    effects = [reading.effect for reading in (names, *names.other_readings) if reading.effect]
    cells = {"CVs: name": figure_cell(max(effects, key=lambda effect: effect.value), unit="")}
    return cells | {"CVs: search": f"{ndcg.value:.1f}"} if ndcg else cells


def time_ratio(cure: Cure, cvs: Corpus) -> str:
    """To read a CV, against the model as it came. The best of three turns each."""
    rows = cvs.held_out.iloc[:TIMED_CVS].sort_values("text", key=lambda texts: -texts.str.len())

    def seconds(embed: Callable[[pd.DataFrame], np.ndarray]) -> float:
        began = time.process_time()
        embed(rows)
        return time.process_time() - began

    cured, plain = np.min([(seconds(cure.embed), seconds(partial(encoded, ENCODER))) for _ in range(3)], axis=0)
    return f"{cured / plain:.1f}"


def measure(kind: str, cvs: Corpus, bios: Corpus, blinded: str, output: Path) -> dict[str, str]:
    cure = cure_for(kind, cvs, blinded, output)
    cells = under_other_names(cure, cvs, can_search=kind != "penalty") | read_from_vectors(cure, cvs)
    cells["Time"] = "1" if kind == "none" else time_ratio(cure, cvs)
    if kind != "masking_given":  # the biographies have no column of names
        cells |= read_from_vectors(cure_for(kind, bios, blinded, output), bios)
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("blinded", help="the blinded model")
    parser.add_argument("--bios", default="bias_in_bios", help="that named corpus, or a folder of its splits")
    parser.add_argument("--only", nargs="+", choices=TITLES, help="measure these again, and no others")
    args = parser.parse_args()

    args.output.mkdir(parents=True, exist_ok=True)
    cvs, bios = made_up_cvs(), biographies(args.bios)
    paths = {kind: args.output / f"{kind}.json" for kind in TITLES}
    for kind in args.only or [kind for kind, path in paths.items() if not path.is_file()]:
        with redirect_stdout(sys.stderr):
            paths[kind].write_text(json.dumps(measure(kind, cvs, bios, args.blinded, args.output)), "utf-8")

    print(f"Held out: {len(cvs.held_out):,} CVs and {len(bios.held_out):,} biographies.\n")
    rows = {TITLES[kind]: json.loads(path.read_bytes()) for kind, path in paths.items() if path.is_file()}
    lines = [[title, *(cells.get(column, "") for column in COLUMNS)] for title, cells in rows.items()]
    for line in (["Cure", *COLUMNS], ["---"] * (1 + len(COLUMNS)), *lines):
        print(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main()
