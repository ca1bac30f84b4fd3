import json
from collections.abc import Sequence
from dataclasses import dataclass

from tqdm.auto import tqdm

from ..files.row_writer import write_lines
from ..jobs.style.rewriting import one_line
from ..options import option
from ..pretrained.embedding import Embedded, load_classifier
from .row_by_row import ModelAndInput, require_text_output
from .settings import parse_settings


@dataclass(frozen=True, kw_only=True)
class PredictSettings(ModelAndInput):
    probabilities: bool = option(False, "Write JSON Lines, with each label's probability.")
    trust_remote_code: bool = False
    prompt: str | None = None


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("predict", PredictSettings, arguments)
    if not (args.probabilities and args.output and args.output.suffix == ".jsonl"):
        require_text_output(args.output)

    classify = load_classifier(args.model, args.device, args.trust_remote_code, args.prompt)
    rows = classify(args.texts(), args.batch_size)
    lines = (
        json.dumps({"label": row.label, "probabilities": row.probabilities}) if args.probabilities else answer_of(row)
        for row in tqdm(rows, "Predicting", unit=" rows", leave=False, delay=1)
    )
    write_lines(lines, args.output)


def answer_of(row: Embedded) -> str:
    """The likeliest label. A head with one output has only one, so there it is the score."""
    scores = list((row.probabilities or {}).values())
    return f"{scores[0]:.6g}" if len(scores) == 1 else one_line(row.label or "")
