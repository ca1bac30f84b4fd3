"""The model card. Of the user's data it holds only the names of the corpus, its columns and its labels."""

import json
import re
import shlex
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, StrictUndefined
from transformers import PreTrainedConfig

from .page import TEMPLATES
from .terminal import printable

#: Shows a name from the user's data: as it is in a terminal, and as `code` in a card.
Quoting = Callable[[str], str]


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
    templates = Environment(loader=TEMPLATES, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    templates.filters["code"] = code
    return templates.get_template(template).render(metadata=metadata.to_yaml(), **vars(run), **more)


def usage(name: str, task: str, call: str) -> str:
    loading = f'pipeline("{task}", model={json.dumps(name)}, trust_remote_code=True)'
    return f"from transformers import pipeline\n\npipe = {loading}\npipe({call})"
