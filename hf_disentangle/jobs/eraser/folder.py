"""An eraser's output folder: the model, which is whole or absent, and then its reports."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ...erasure.estimator import Eraser
from ...erasure.fingerprints import fingerprints, record_fitted
from ...errors import RunStopped, is_full_disk, whole_message
from ...files.folders import saving, write_card
from ...files.json_file import write_json
from ...files.model_files import AUDIT_FILE, PAGE_FILE, RESULTS_FILE
from ...pretrained.embedding import SentenceEmbedder
from ...pretrained.erased_encoder import save_with_encoder
from ...reports.card import TrainedRun
from ...reports.provenance import Provenance, revision_of, short_name
from .arguments import EraserArguments
from .plot import FRONTIER_FILE, plot_erasure
from .result import SAVED, EraserResults
from .rows import EraserRows
from .wording import eraser_card, eraser_page

NOT_ON_CARDS = ("output_dir", "device", "push_to_hub", "hub_model_id", "hub_private_repo", "quotes")


def card_settings(args: EraserArguments) -> dict[str, Any]:
    """Those that differ from their defaults, with each path cut to its last part."""
    chosen: dict[str, Any] = {}
    for field in fields(args):
        value = getattr(args, field.name)
        if field.name in ("model", "dataset", "vectors", "labels") and value is not None:
            value = short_name(value) if isinstance(value, str | Path) else "DATASET"
        if isinstance(value, list | tuple):
            value = list(value) or field.default
        if field.name not in NOT_ON_CARDS and value != field.default:
            chosen[field.name] = value
    return chosen


def save_eraser(
    args: EraserArguments, eraser: Eraser, embed: SentenceEmbedder | None, seen: EraserRows, results: EraserResults
) -> EraserResults:
    """With a card for `results`, which come back with what only the saved folder can tell."""
    folder = Path(args.output_dir)
    try:
        with saving(folder) as draft:
            eraser.save_pretrained(draft)
            tried = save_with_encoder(embed, eraser, draft, args.trust_remote_code) if embed else None
            source = Provenance.of([str(args.model or args.vectors)], args.labels or args.dataset)
            provenance = replace(source, models={**source.models, folder.resolve().name: revision_of(draft)})
            results = replace(results, oldest_release=tried, provenance=provenance)
            write_reports(args, results, draft)
    except Exception as error:
        if embed is None or is_full_disk(error):
            raise
        eraser.save_pretrained(folder)
        raise RunStopped(
            f"The eraser cannot be saved on top of {args.model}: {whole_message(error)} It is in {folder} by itself, "
            "unaudited, to apply to that model's vectors."
        ) from error
    erased = (vector for z in seen.sides.values() for vector in eraser.erased(z))
    record_fitted(folder, seen.fingerprints(), fingerprints(erased))
    return results


def write_reports(args: EraserArguments, results: EraserResults, folder: Path) -> None:
    """Into a draft."""
    if results.final and results.audit:
        plot_erasure(results, folder / FRONTIER_FILE)
        # A gate that reads the top-level verdict must get the erased vectors', not the worse ones from before.
        if after := [found for found in results.audit.findings if found.model.startswith(SAVED)]:
            (folder / PAGE_FILE).write_text(eraser_page(results, (folder / FRONTIER_FILE).read_bytes()), "utf-8")
            judged = replace(results.audit, findings=after, gate=args.gate())
            write_json(folder / AUDIT_FILE, judged.to_json())
    write_json(folder / RESULTS_FILE, results.to_json())
    name = args.hub_model_id or Path(args.output_dir).resolve().name
    write_card(folder, eraser_card(TrainedRun(name, None, None, card_settings(args)), results))
