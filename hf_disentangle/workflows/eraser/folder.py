"""An eraser's output folder: its reports, and what of it may be published."""

import shutil
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo

from ...erasure.estimator import Eraser
from ...errors import UsageError
from ...inference.loading import loading
from ...reports.card import TrainedRun
from ...reports.eraser import eraser_card
from ...reports.eraser_page import eraser_page
from ...reports.eraser_plot import FRONTIER_FILE, plot_erasure
from ...reports.json_file import write_json
from ...results.eraser import EraserResults
from ...training.hub import CARD_FILE, RESULTS_FILE, push_export
from ...whole_files import write_whole
from ..runs.folder import is_empty
from .arguments import EraserArguments

NOT_ON_CARDS = ("output_dir", "device", "push_to_hub", "hub_model_id", "hub_private_repo")


def check_empty(folder: Path) -> None:
    if not is_empty(folder):
        raise UsageError(f"--output_dir {folder} is not empty. Name a new or empty folder.")


def card_settings(args: EraserArguments) -> dict[str, Any]:
    """Those that differ from their defaults, with each path cut to its last part."""
    chosen = {}
    for field in fields(args):
        value = getattr(args, field.name)
        if field.name in ("model", "dataset", "vectors", "labels") and value is not None:
            named = isinstance(value, str | Path)
            value = "DATASET" if not named else Path(value).resolve().name if Path(value).exists() else str(value)
        if field.name not in NOT_ON_CARDS and value != field.default and value != []:
            chosen[field.name] = list(value) if isinstance(value, tuple) else value
    return chosen


def write_reports(args: EraserArguments, results: EraserResults) -> None:
    folder = Path(args.output_dir)
    write_json(folder / RESULTS_FILE, results.to_json())
    if results.final and results.audit:
        plot_erasure(results, folder / FRONTIER_FILE)
        write_whole(folder / "report.html", eraser_page(results, (folder / FRONTIER_FILE).read_bytes()))
        # A gate that reads the top-level verdict must get the erased vectors', not the worse ones from before.
        if after := [found for found in results.audit.findings if found.model == results.final.erasers[0].name]:
            write_json(folder / "audit.json", replace(results.audit, findings=after).to_json())
    run = TrainedRun(args.hub_model_id or folder.resolve().name, None, None, card_settings(args))
    write_whole(folder / CARD_FILE, eraser_card(run, results))


def push_eraser(folder: str, repo_id: str, revision: str | None) -> CommitInfo:
    """The model is loaded and saved anew, so that no report, fingerprint or stray file goes with it."""
    from sentence_transformers import SentenceTransformer

    eraser = Eraser.from_pretrained(folder)
    with loading(folder):
        model = SentenceTransformer(folder, device="cpu") if Path(folder, "modules.json").is_file() else None

    def save(export: str) -> None:
        eraser.save_pretrained(export)
        if model is not None:
            model.save(export, create_model_card=False)
        if Path(folder, FRONTIER_FILE).is_file():
            shutil.copy(Path(folder, FRONTIER_FILE), export)

    return push_export(save, folder, repo_id, None, revision, "Upload the eraser")
