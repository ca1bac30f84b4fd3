"""The model card. Of the user's data it holds only the names of the corpus, its columns and its labels."""

import json
import re
import shlex
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined
from transformers import PreTrainedConfig

from ..results.eraser import EraserResults
from ..results.fair import FairResults
from ..results.style import StyleResults
from .eraser_wording import eraser_outcome, eraser_rows, trial_rows
from .terminal import printable
from .wording import SCORES, budget_verdict, fair_rows, information, score_cells, status_counts, style_verdict


@dataclass(frozen=True)
class TrainedRun:
    name: str
    config: PreTrainedConfig  # None for an eraser
    penalty: str | None
    settings: Mapping[str, Any]  # those that differ from their defaults


def code(text: str, least_ticks: int = 1) -> str:
    """Markdown code that the text cannot close."""
    ticks = "`" * max([least_ticks - 1, *map(len, re.findall("`+", text))]) + "`"
    if least_ticks > 1:
        return f"{ticks}\n{text}\n{ticks}"
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def code_in_table(text: str) -> str:
    return code(text).replace("|", "\\|")


def command_line(command: str, run: TrainedRun, switches: Container[str] = ()) -> str:
    def spelled(value: object) -> str:
        items = value if isinstance(value, list) else [json.dumps(value) if isinstance(value, dict | bool) else value]
        return shlex.join(map(str, items))

    flags = [f"--{key}" if key in switches else f"--{key} {spelled(value)}" for key, value in run.settings.items()]
    return " \\\n  ".join([f"hf-disentangle {command}", *flags, f"--output_dir {shlex.quote(run.name)}"])


def render(
    template: str, run: TrainedRun, task: str, tag: str, figures: Mapping[str, tuple[str, float | None]], **more: object
) -> str:
    """`figures` has a title and a value for each key of the card's index."""
    dataset, backbone = run.settings["dataset"], run.settings.get("backbone")
    metadata = ModelCardData(
        library_name="transformers",
        tags=["hf-disentangle", tag, "custom_code"],
        model_name=run.name,
        base_model=backbone if backbone and "/" in backbone and not Path(backbone).exists() else None,
        eval_results=[
            EvalResult(task, dataset, dataset, key, round(value, 4), metric_name=title)
            for key, (title, value) in figures.items()
            if value is not None
        ],
    )
    return filled(template, run, metadata, **more)


def filled(template: str, run: TrainedRun, metadata: ModelCardData, **more: object) -> str:
    templates = Environment(
        loader=PackageLoader(__package__ or ""), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["code"] = code
    return templates.get_template(template).render(metadata=metadata.to_yaml(), **vars(run), **more)


def usage(name: str, task: str, call: str) -> str:
    loading = f'pipeline("{task}", model={json.dumps(name)}, trust_remote_code=True)'
    return f"from transformers import pipeline\n\npipe = {loading}\npipe({call})"


def style_card(run: TrainedRun, results: StyleResults, summary: str, limits: str) -> str:
    """`summary` and `limits` are Markdown, about the kind of model."""
    stored, scores = results.to_json(), results.scores
    titles = {key: title for key, (title, _) in SCORES.items()}
    titles |= {"attacker_accuracy": "Attacker's balanced accuracy on z", "eval_loss": "Validation loss"}
    return render(
        "style_card.md.jinja",
        run,
        "text-generation",
        "style-transfer",
        {key: (title, stored.get(key)) for key, title in titles.items()},
        training=results.training,
        scores=scores,
        summary=summary,
        limits=limits,
        score_cells=score_cells,
        status_counts=status_counts,
        verdict=style_verdict,
        information=information,
        usage=usage(run.name, "style-transfer", f'"Your text.", to={json.dumps(run.config.written_styles[-1])}'),
        command=command_line("train-style", run),
    )


def fair_card(run: TrainedRun, results: FairResults) -> str:
    scores = results.scores
    figures = {
        "accuracy": ("Accuracy", scores.model.accuracy if scores else None),
        "eval_loss": ("Validation loss", results.training.metrics["eval_loss"]),
    }
    for number, (name, leakage) in enumerate(scores.model.weighted.leakage.items() if scores else (), 1):
        if leakage:
            figures[f"leakage_{number}"] = f"Attackers' balanced accuracy on {name}", leakage.strongest.value
    return render(
        "fair_card.md.jinja",
        run,
        "text-classification",
        "fairness",
        figures,
        training=results.training,
        scores=scores,
        rows=fair_rows(scores, code_in_table) if scores else None,
        verdict=budget_verdict,
        usage=usage(run.name, "text-classification", '"Your text."'),
        command=command_line("train-fair", run),
    )


def eraser_card(run: TrainedRun, results: EraserResults) -> str:
    flags, name = dict(run.settings), json.dumps(run.name)
    command, metadata = "train-eraser", ModelCardData(tags=["hf-disentangle", "concept-erasure"])
    example = f"from hf_disentangle import Eraser\n\nerased = Eraser.from_pretrained({name}).transform(vectors)"
    if model := flags.pop("model", None):
        command += f" {shlex.quote(model)}"
        metadata.library_name, metadata.pipeline_tag = "sentence-transformers", "sentence-similarity"
        metadata.base_model = model if "/" in model else None
        example = (
            f'from sentence_transformers import SentenceTransformer\n\nSentenceTransformer({name}).encode("Your text.")'
        )
    switches = [key for key, value in flags.items() if value is True]
    return filled(
        "eraser_card.md.jinja",
        run,
        metadata,
        results=results,
        outcome=eraser_outcome(results, code),
        rows=eraser_rows(results, code_in_table),
        trials=trial_rows(results, code_in_table),
        usage=example,
        command=command_line(command, replace(run, settings=flags), switches),
    )
