"""`export`: any encoder or classifier as ONNX, or an eraser's folder written anew in today's layout."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...erasure.estimator import Eraser
from ...erasure.fingerprints import fitted_record, record_fitted
from ...erasure.stored import ERASER_CONFIG
from ...errors import UsageError
from ...files.folders import COMMANDS, SEAL, is_empty, text_of_card, whole_folder
from ...files.model_files import CARD_FILE, ERASER, SHARED_REPORTS, WEIGHTS, files_in
from ...options import REQUIRED, option, positional
from ...pretrained.adapter_folder import file_in
from ...pretrained.embedding import SIDE_HELP
from ...pretrained.erased_encoder import encoder_under, save_with_encoder
from ...pretrained.loading import loading
from ...reports.provenance import Provenance
from .wording import conversion_summary, converted_card, onnx_card, onnx_summary


@dataclass(frozen=True, kw_only=True)
class ExportArguments:
    model: str = positional("MODEL", "A folder or a Hub id.")
    output_dir: Path = option(REQUIRED, "A folder that holds no model.")
    onnx: bool = option(
        False, "Write ONNX. Without it, an eraser's folder is written anew, with its encoder's weights."
    )
    side: str | None = option(None, SIDE_HELP, choices=("plain", "queries", "documents"))
    prompt: str | None = None
    link_encoder: bool = option(False, "Keep a linked encoder linked, and pin its commit.")
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        if self.link_encoder if self.onnx else (self.side or self.prompt):
            raise UsageError("--side and --prompt go with --onnx, and --link_encoder does not. Leave one out.")


def export_model(args: ExportArguments) -> str:
    """Gives what to tell the user."""
    if args.output_dir.is_dir() and not is_empty(args.output_dir) and files_in(args.output_dir, [*WEIGHTS, *ERASER]):
        raise UsageError(f"--output_dir {args.output_dir} holds a model, which the export would replace. Name another.")
    return exported_as_onnx(args) if args.onnx else rewritten_eraser(args)


def exported_as_onnx(args: ExportArguments) -> str:
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise UsageError("Exporting needs three more packages. Run: pip install 'hf-disentangle[onnx]'")
    from .onnx_graph import GRAPH_FILE, graph_of, write_checked

    graph = graph_of(args.model, args.side, args.prompt, args.trust_remote_code)
    with whole_folder(args.output_dir) as draft:
        gap = write_checked(graph, draft)
        card = onnx_card(Provenance.of([args.model]), GRAPH_FILE, graph.inputs, graph.output, gap)
        (draft / CARD_FILE).write_text(card, "utf-8")
    return onnx_summary(args.output_dir / GRAPH_FILE, graph.output, gap)


def rewritten_eraser(args: ExportArguments) -> str:
    with loading(args.model):
        if not (file_in(args.model, ERASER_CONFIG) and file_in(args.model, "modules.json")):
            raise UsageError(f"{args.model} is not an eraser with an encoder, so only --onnx applies. Add that flag.")
        reports = [path for name in SHARED_REPORTS if (path := file_in(args.model, name))]
    eraser = Eraser.from_pretrained(args.model)
    embed = encoder_under(args.model, eraser, args.link_encoder, args.trust_remote_code)
    with whole_folder(args.output_dir) as draft:
        eraser.save_pretrained(draft)
        oldest = save_with_encoder(embed, eraser, draft, args.trust_remote_code)
        for path in reports:
            shutil.copyfile(path, draft / Path(path).name)
        card = text_of_card(draft / CARD_FILE).partition(SEAL.format(COMMANDS))[0]
        (draft / CARD_FILE).write_text(converted_card(card, oldest, args.link_encoder), "utf-8")
    if (record := fitted_record(args.model)) is not None:
        record_fitted(args.output_dir, record)
    return conversion_summary(args.output_dir, oldest)
