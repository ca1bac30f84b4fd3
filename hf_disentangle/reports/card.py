"""The model card. Of the user's data it holds only the names of the corpus, its columns and its labels."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from .terminal import printable
from .wording import SCORES, information, run_verdict


def code(text: str, least_ticks: int = 1) -> str:
    """Markdown code that the text cannot close."""
    ticks = "`" * max([least_ticks - 1, *map(len, re.findall("`+", text))]) + "`"
    if least_ticks > 1:
        return f"{ticks}\n{text}\n{ticks}"
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def style_card(
    name: str, styles: Sequence[str], penalty: str | None, settings: Mapping[str, Any], results: Mapping[str, Any]
) -> str:
    dataset = settings["dataset"]
    metrics = {key: title for key, (title, _) in SCORES.items()} | {
        "attacker_accuracy": "Attacker's balanced accuracy on z",
        "eval_loss": "Validation loss",
    }
    metadata = ModelCardData(
        library_name="transformers",
        tags=["hf-disentangle", "style-transfer", "custom_code"],
        model_name=name,
        eval_results=[
            EvalResult(
                "text-generation", dataset, dataset, key, round(results[key], 4), "Style transfer", metric_name=title
            )
            for key, title in metrics.items()
            if results.get(key) is not None
        ],
    )
    flags = [
        f"--{key} {shlex.quote(json.dumps(value) if isinstance(value, dict | bool) else str(item))}"
        for key, value in settings.items()
        for item in [" ".join(value) if isinstance(value, list) else value]
    ]
    templates = Environment(
        loader=PackageLoader(__package__ or ""), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["code"] = code
    return templates.get_template("style_card.md.jinja").render(
        metadata=metadata.to_yaml(),
        name=name,
        styles=list(styles),
        settings=settings,
        penalty=penalty,
        results=results,
        scores=[
            (title, format(results[key], spec)) for key, (title, spec) in SCORES.items() if results.get(key) is not None
        ],
        verdict=run_verdict(results) if "verdict" in results else None,
        information=information(results) if "mutual_information" in results else None,
        usage=f'from transformers import pipeline\n\nrewrite = pipeline("style-transfer", model={json.dumps(name)}, '
        f'trust_remote_code=True)\nrewrite("Your text.", to={json.dumps(styles[-1])})',
        command=" \\\n  ".join(["hf-disentangle train-style", *flags, f"--output_dir {shlex.quote(name)}"]),
    )
