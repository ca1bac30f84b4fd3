"""`export`: a model as ONNX, an adapter merged into its base model, or an eraser's folder written anew."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from ...erasure.estimator import Eraser
from ...erasure.fingerprints import fitted_record, record_fitted
from ...erasure.stored import ERASER_CONFIG
from ...errors import UsageError
from ...files.cards import text_of_card, unsealed
from ...files.folders import claim_folder, is_empty, saving
from ...files.model_files import CARD_FILE, ERASER, MODEL_FILES, SHARED_REPORTS, WEIGHTS, files_in
from ...options import REQUIRED, option, positional
from ...pretrained.embedding import SIDE_HELP
from ...pretrained.erased_encoder import encoder_under, save_with_encoder
from ...pretrained.loading import loading
from ...pretrained.model_files import MODULES, file_in
from ...reports.provenance import Provenance, short_name
from .plain_folder import write_merged
from .wording import converted_card, merged_card, onnx_card

JOB = "export"


@dataclass(frozen=True, kw_only=True)
class ExportArguments:
    model: str = positional("MODEL", "A folder or a Hub id.")
    output_dir: Path = option(REQUIRED, "A folder that holds no model.")
    onnx: bool = option(
        False, "Write ONNX. Without it, an adapter or an eraser is written as a folder with all its weights."
    )
    side: str | None = option(None, SIDE_HELP, choices=("plain", "queries", "documents"))
    prompt: str | None = None
    caller_adds_prompt: bool = option(False, "Leave the prompt out of the ONNX export's tokenizer.")
    link_encoder: bool = option(False, "Keep a linked encoder linked, and pin its commit.")
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        if self.link_encoder if self.onnx else (self.side or self.prompt or self.caller_adds_prompt):
            raise UsageError("Sides and prompts go with --onnx, and --link_encoder does not. Leave one out.")


def export_model(args: ExportArguments) -> str:
    """Gives what to tell the user."""
    if args.output_dir.is_dir() and not is_empty(args.output_dir) and files_in(args.output_dir, [*WEIGHTS, *ERASER]):
        raise UsageError(f"--output_dir {args.output_dir} holds a model, which the export would replace. Name another.")
    claim_folder(args.output_dir, JOB, MODEL_FILES)
    if args.onnx:
        return exported_as_onnx(args)
    with loading(args.model):
        is_eraser = file_in(args.model, ERASER_CONFIG) and file_in(args.model, MODULES)
        is_adapter = file_in(args.model, ADAPTER_CONFIG_NAME) and not file_in(args.model, CONFIG_NAME)
    if is_eraser:
        return rewritten_eraser(args)
    if not is_adapter:
        raise UsageError(f"{args.model} is not an eraser with an encoder, nor an adapter, so only --onnx applies.")
    if args.link_encoder:
        raise UsageError(f"{args.model} is not an eraser. Leave out --link_encoder.")
    return merged_adapter(args)


def exported_as_onnx(args: ExportArguments) -> str:
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise UsageError("Exporting needs the extra `onnx`: pip install onnx onnxruntime onnxscript.")
    from .onnx_graph import GRAPH_FILE, graph_of, write_checked
    from .serving_files import write_server_settings, write_tokenizer

    graph = graph_of(args.model, args.side, args.prompt, args.trust_remote_code)
    adds_prompt = not args.caller_adds_prompt
    with saving(args.output_dir, JOB) as draft:
        gap = write_checked(graph, write_tokenizer(graph, draft, adds_prompt), draft, adds_prompt)
        write_server_settings(graph, draft, adds_prompt)
        prompt = "" if adds_prompt else graph.prompt
        card = onnx_card(Provenance.of([args.model]), GRAPH_FILE, graph.inputs, graph.output, gap, prompt)
        (draft / CARD_FILE).write_text(card, "utf-8")
    return f"Wrote {args.output_dir / GRAPH_FILE}. Its {graph.output} differs from the model's by at most {gap:.1e}."


def merged_adapter(args: ExportArguments) -> str:
    with saving(args.output_dir, JOB) as draft:
        base, revision = write_merged(args.model, draft, args.trust_remote_code)
        card = text_of_card(Path(path)) if (path := file_in(args.model, CARD_FILE)) else ""
        (draft / CARD_FILE).write_text(merged_card(unsealed(card), short_name(base), revision), "utf-8")
    return f"Wrote the merged model to {args.output_dir}. It loads as {short_name(base)} does."


def rewritten_eraser(args: ExportArguments) -> str:
    with loading(args.model):
        reports = [path for name in SHARED_REPORTS if (path := file_in(args.model, name))]
    eraser = Eraser.from_pretrained(args.model)
    embed = encoder_under(args.model, eraser, args.link_encoder, args.trust_remote_code)
    with saving(args.output_dir, JOB) as draft:
        eraser.save_pretrained(draft)
        release = save_with_encoder(embed, eraser, draft, args.trust_remote_code)
        for path in reports:
            shutil.copyfile(path, draft / Path(path).name)
        card = unsealed(text_of_card(draft / CARD_FILE))
        (draft / CARD_FILE).write_text(converted_card(card, release, args.link_encoder), "utf-8")
    if (record := fitted_record(args.model)) is not None:
        record_fitted(args.output_dir, record)
    loads = f"It loads only in sentence-transformers, and was checked with {release}."
    return f"Wrote the eraser to {args.output_dir}. {loads}"
