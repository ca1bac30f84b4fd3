"""The model card. Of the user's data it holds only the names of the corpus, its columns and its labels."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from .terminal import printable
from .wording import SCORES, budget_verdict, fair_rows, information, run_verdict


@dataclass(frozen=True)
class Run:
    name: str
    config: Any
    penalty: str | None
    settings: Mapping[str, Any]  # those that differ from their defaults
    results: Mapping[str, Any]


def code(text: str, least_ticks: int = 1) -> str:
    """Markdown code that the text cannot close."""
    ticks = "`" * max([least_ticks - 1, *map(len, re.findall("`+", text))]) + "`"
    if least_ticks > 1:
        return f"{ticks}\n{text}\n{ticks}"
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def command_line(command: str, run: Run) -> str:
    def spelled(value: Any) -> str:
        items = value if isinstance(value, list) else [json.dumps(value) if isinstance(value, dict | bool) else value]
        return shlex.join(map(str, items))

    flags = [f"--{key} {spelled(value)}" for key, value in run.settings.items()]
    return " \\\n  ".join([f"hf-disentangle {command}", *flags, f"--output_dir {shlex.quote(run.name)}"])


def render(template: str, run: Run, task: str, tag: str, figures: Mapping[str, tuple[str, Any]], **more: Any) -> str:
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
    templates = Environment(
        loader=PackageLoader(__package__ or ""), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["code"] = code
    return templates.get_template(template).render(metadata=metadata.to_yaml(), **vars(run), **more)


def usage(name: str, task: str, call: str) -> str:
    loading = f'pipeline("{task}", model={json.dumps(name)}, trust_remote_code=True)'
    return f"from transformers import pipeline\n\npipe = {loading}\npipe({call})"


def style_card(run: Run) -> str:
    results = run.results
    titles = {key: title for key, (title, _) in SCORES.items()}
    titles |= {"attacker_accuracy": "Attacker's balanced accuracy on z", "eval_loss": "Validation loss"}
    return render(
        "style_card.md.jinja",
        run,
        "text-generation",
        "style-transfer",
        {key: (title, results.get(key)) for key, title in titles.items()},
        scores=[
            (title, format(results[key], spec)) for key, (title, spec) in SCORES.items() if results.get(key) is not None
        ],
        verdict=run_verdict(results) if "verdict" in results else None,
        information=information(results) if "mutual_information" in results else None,
        usage=usage(run.name, "style-transfer", f'"Your text.", to={json.dumps(run.config.style_names[-1])}'),
        command=command_line("train-style", run),
    )


def fair_card(run: Run) -> str:
    results = run.results
    figures = {
        "accuracy": ("Accuracy", results.get("accuracy")),
        "eval_loss": ("Validation loss", results["eval_loss"]),
    }
    for number, (name, part) in enumerate(results.get("attributes", {}).items(), 1):
        figures[f"leakage_{number}"] = f"Attackers' balanced accuracy on {name}", part.get("leakage")
    return render(
        "fair_card.md.jinja",
        run,
        "text-classification",
        "fairness",
        figures,
        rows=fair_rows(results, lambda name: code(name).replace("|", "\\|")) if "attributes" in results else None,
        verdict=budget_verdict(results) if "verdict" in results else None,
        usage=usage(run.name, "text-classification", '"Your text."'),
        command=command_line("train-fair", run),
    )
