import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm
from transformers import set_seed

from ..errors import UsageError
from ..inference.loading import load_rewriter
from ..inference.rewriting import find_rewrites, next_style, one_line, rewrite
from ..inference.writing import write_lines
from ..labels import LabelSet
from ..models.style_model import Request, StyleModel
from ..reports.diff import word_diff
from .parsing import Parser, check_input_and_output, positive_integer, require_text_output, seed_number
from .styles import add_own_style, style_named, texts_with_styles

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
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--to", metavar="LABEL", help="the style to write in")
    target.add_argument("--to_column", metavar="COLUMN", help="a column with each row's target")
    target.add_argument(
        "--away_from", metavar="COLUMN", help="a column with each row's own style: write the next, or opposite, one"
    )
    parser.add_argument("--output", type=Path, help="a text file for one line per row (default: standard output)")
    parser.add_argument("--diff", action="store_true", help="mark the words that changed, as [-old-] {+new+}")
    add_own_style(parser)
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add = parser.add_argument_group("for an editor").add_argument
    add("--strength", type=float, help="higher changes more words to reach the style, and 0 none (default: 1)")
    add("--fast", help="try one mask at a time, with no judge of fluency", **switch)
    add("--candidates", type=positive_integer, metavar="N", help="write JSON Lines, with up to N rewrites and scores")
    add("--bf16", help="run in bfloat16: faster on processors that have it, and far slower on others", **switch)
    add = parser.add_argument_group("for a GRU").add_argument
    add("--num_beams", type=positive_integer, help="beams to search with; 1 is greedy (default: the model's)")
    add("--sample", help="sample, instead of searching", **switch)
    add("--seed", type=seed_number, default=0, help="for --sample (default: 0)")
    return parser


def run(arguments: Sequence[str]) -> None:
    args = rewrite_parser().parse(arguments)
    check_input_and_output(args.input, args.output)
    if not (args.candidates and args.output and args.output.suffix == ".jsonl"):
        require_text_output(args.output)
    if args.strength is not None and not 0 <= args.strength < math.inf:
        raise UsageError(f"--strength must be 0 or more, not {args.strength}. The default is 1.")

    model, tokenizer = load_rewriter(args.model, args.device, bool(args.bf16))
    set_seed(args.seed)
    options = options_for(args, model)
    rows, echoed = tee(requests(args, LabelSet(model.config.style_names)))
    coloured = sys.stdout.isatty() and not (args.output or args.candidates)

    def shown(source: str, text: str) -> str:
        return word_diff(one_line(source), one_line(text), coloured) if args.diff else text

    lines: Iterable[str]
    if args.candidates:
        found = zip(find_rewrites(model, tokenizer, rows, args.batch_size, **options), echoed, strict=True)
        lines = (
            json.dumps(
                {
                    "candidates": [
                        {"text": shown(source, text), "score": score and round(score, 2)} for text, score in own
                    ]
                }
            )
            for own, (source, *_) in found
        )
    else:
        rewritten = zip(rewrite(model, tokenizer, rows, args.batch_size, **options), echoed, strict=True)
        lines = (shown(source, text) for text, (source, *_) in rewritten)
    write_lines(tqdm(lines, "Rewriting", unit=" rows", leave=False, delay=1), args.output)


def options_for(args: Namespace, model: StyleModel) -> dict[str, Any]:
    options: dict[str, Any] = {"do_sample": False} if "sample" in model.rewrite_flags else {}
    options |= {"num_beams": 1} if args.sample else {}
    for flag, option in MODEL_FLAGS.items():
        if (value := getattr(args, flag)) is not None:
            if flag not in model.rewrite_flags:
                raise UsageError(f"{args.model} is {model.described_as}. Leave out --{flag}.")
            options |= {option: value} if option else {}
    return options


def requests(args: Namespace, styles: LabelSet) -> Iterator[Request]:
    columns = [args.to_column, args.away_from or args.attribute_column]
    fixed = [style_named(args.to, "--to", styles), style_named(args.source, "--from", styles)]
    for text, (target, source) in texts_with_styles(args, columns, fixed, styles):
        yield Request(text, next_style(source, len(styles)) if target is None else target, source)
