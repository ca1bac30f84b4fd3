import json
import logging
import math
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm
from transformers import set_seed

from ..columns.labels import LabelSet, next_style
from ..errors import UsageError, listed
from ..inference.loading import load_rewriter
from ..inference.rewriting import check_rewrites, one_line
from ..inference.writing import write_lines
from ..models.configuration_base import StyleConfig
from ..models.rewrite_status import STATUSES
from ..models.style_model import CheckedRewrite, Request, StyleModel
from ..reports.diff import word_diff
from .parsing import Parser, check_input_and_output, positive_integer, require_text_output, seed_number
from .styles import add_own_style, style_named, texts_with_styles

logger = logging.getLogger(__name__)

#: The flags that only some kinds of model take, and the option of `rewriter` that each sets.
MODEL_FLAGS = {
    "num_beams": "num_beams",
    "sample": "do_sample",
    "strength": "strength",
    "fast": "fast",
    "candidates": "num_return_sequences",
    "bf16": None,
}


def rewrite_parser() -> Parser:
    parser = Parser("rewrite")
    parser.add_model_and_input(batch_size=128)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--to", metavar="LABEL", help="the style to write in, unless the model writes only one")
    target.add_argument("--to_column", metavar="COLUMN", help="a column with each row's target")
    target.add_argument(
        "--away_from", metavar="COLUMN", help="a column with each row's own style: write the next, or opposite, one"
    )
    parser.add_argument("--output", type=Path, help="a text file for one line per row (default: standard output)")
    parser.add_argument("--diff", action="store_true", help="mark the words that changed, as [-old-] {+new+}")
    parser.add_argument("--jsonl", action="store_true", help="write JSON Lines, with generated_text and status")
    parser.add_argument("--keep_failed_input", action="store_true", help="give back the input where a rewrite failed")
    add_own_style(parser)
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add = parser.add_argument_group("for an editor").add_argument
    add("--strength", type=float, help="higher changes more words to reach the style, and 0 none (default: 1)")
    add("--fast", help="try one mask at a time, with no judge of fluency", **switch)
    add("--candidates", type=positive_integer, metavar="N", help="write JSON Lines, with up to N rewrites and scores")
    add("--bf16", help="run in bfloat16: faster on processors that have it, and far slower on others", **switch)
    add = parser.add_argument_group("for a GRU; a direct rewriter takes --num_beams and --bf16").add_argument
    add("--num_beams", type=positive_integer, help="beams to search with; 1 is greedy (default: the model's)")
    add("--sample", help="sample, instead of searching", **switch)
    add("--seed", type=seed_number, default=0, help="for --sample (default: 0)")
    return parser


def run(arguments: Sequence[str]) -> None:
    args = rewrite_parser().parse(arguments)
    check_input_and_output(args.input, args.output)
    as_json, suffix = args.jsonl or args.candidates, args.output.suffix if args.output else None
    if suffix == ".jsonl" and not as_json:
        raise UsageError(f"Add --jsonl to write JSON Lines, or name the output {args.output.stem}.txt.")
    if suffix != ".jsonl":
        require_text_output(args.output)
    if args.strength is not None and not 0 <= args.strength < math.inf:
        raise UsageError(f"--strength must be 0 or more, not {args.strength}. The default is 1.")

    model, tokenizer = load_rewriter(args.model, args.device, bool(args.bf16))
    set_seed(args.seed)
    options = options_for(args, model)
    rows, echoed = tee(requests(args, model.config))
    coloured, counts = sys.stdout.isatty() and not (args.output or as_json), Counter[str]()

    def line(source: str, found: list[CheckedRewrite]) -> str:
        def shown(text: str) -> str:
            return word_diff(one_line(source), one_line(text), coloured) if args.diff else text

        best, record = found[0], dict[str, object]()
        counts[best.status] += 1
        if args.jsonl:
            record["generated_text"] = shown(best.text)
        if args.candidates:
            record["candidates"] = [
                {"text": shown(text), "score": score and round(score, 2)} for text, score, _ in found
            ]
        return json.dumps(record | {"status": best.status}) if as_json else shown(one_line(best.text))

    checked = check_rewrites(model, tokenizer, rows, args.batch_size, args.keep_failed_input, **options)
    lines = (line(request.text, found) for found, request in zip(checked, echoed, strict=True))
    write_lines(tqdm(lines, "Rewriting", unit=" rows", leave=False, delay=1), args.output)
    hint = " To see which, add --jsonl." if counts["failed"] and not as_json else ""
    logger.info(f"{', '.join(f'{counts[status]:,} {status}' for status in STATUSES)}.{hint}")


def options_for(args: Namespace, model: StyleModel) -> dict[str, Any]:
    options: dict[str, Any] = {"do_sample": False} if "sample" in model.rewrite_flags else {}
    options |= {"num_beams": 1} if args.sample else {}
    for flag, option in MODEL_FLAGS.items():
        if (value := getattr(args, flag)) is not None:
            if flag not in model.rewrite_flags:
                raise UsageError(f"{args.model} is {model.described_as}. Leave out --{flag}.")
            options |= {option: value} if option else {}
    return options


def requests(args: Namespace, config: StyleConfig) -> Iterator[Request]:
    styles, written, to = LabelSet(config.style_names), config.written_styles, args.to
    if to is None and not (args.to_column or args.away_from):
        if len(written) > 1:
            raise UsageError(
                f"Name the target with --to, --to_column or --away_from. The styles are {listed(written)}."
            )
        (to,) = written
    columns = [args.to_column, args.away_from or args.attribute_column]
    fixed = [style_named(to, "--to", styles), style_named(args.source, "--from", styles)]
    for text, (target, source) in texts_with_styles(args, columns, fixed, styles):
        target = next_style(source, len(styles)) if target is None else target
        if styles[target] not in written:
            raise UsageError(f"{args.model} cannot write {styles[target]!r}. It rewrites only into {listed(written)}.")
        yield Request(text, target, source)
