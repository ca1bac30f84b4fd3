import json
from collections.abc import Sequence
from pathlib import Path

from tqdm.auto import tqdm

from ..columns.labels import text_of
from ..data.files import read_column
from ..inference.embedding import Embedded, load_classifier
from ..inference.rewriting import one_line
from ..inference.writing import write_lines
from .parsing import Parser, check_input_and_output, require_text_output


def run(arguments: Sequence[str]) -> None:
    parser = Parser("predict")
    parser.add_model_and_input(batch_size=64)
    parser.add_argument("--output", type=Path, help="a text file for one line per row (default: standard output)")
    parser.add_argument("--probabilities", action="store_true", help="write JSON Lines, with each label's probability")
    parser.add_argument("--trust_remote_code", action="store_true", help="run code that comes with the model")
    parser.add_prompt()
    args = parser.parse(arguments)
    check_input_and_output(args.input, args.output)
    if not (args.probabilities and args.output and args.output.suffix == ".jsonl"):
        require_text_output(args.output)

    classify = load_classifier(args.model, args.device, args.trust_remote_code, args.prompt)
    rows = classify(map(text_of, read_column(args.input, args.text_column, args.encoding)), args.batch_size)
    lines = (
        json.dumps({"label": row.label, "probabilities": row.probabilities}) if args.probabilities else answer_of(row)
        for row in tqdm(rows, "Predicting", unit=" rows", leave=False, delay=1)
    )
    write_lines(lines, args.output)


def answer_of(row: Embedded) -> str:
    """The likeliest label. A head with one output has only one, so there it is the score."""
    scores = list((row.probabilities or {}).values())
    return f"{scores[0]:.6g}" if len(scores) == 1 else one_line(row.label or "")
