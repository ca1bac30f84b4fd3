from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm
from transformers import set_seed

from ..data.files import is_table, read_column, read_table
from ..data.labels import LabelSet, text_of
from ..errors import UsageError, listed
from ..inference.loading import load_style_model
from ..inference.rewriting import next_style, rewrite
from ..inference.writing import write_lines
from .parsing import Parser, check_input_and_output, positive_integer


def run(arguments: Sequence[str]) -> None:
    parser = Parser("rewrite")
    parser.add_model_and_input(batch_size=128)
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--to", metavar="LABEL", help="the style to write in")
    target.add_argument("--to_column", metavar="COLUMN", help="a column with each row's target")
    target.add_argument(
        "--away_from", metavar="COLUMN", help="a column with each row's own style: write the next, or opposite, one"
    )
    parser.add_argument("--output", type=Path, help="a text file for one line per row (default: standard output)")
    parser.add_argument(
        "--num_beams", type=positive_integer, help="beams to search with; 1 is greedy (default: the model's)"
    )
    parser.add_argument("--sample", action="store_true", help="sample, instead of searching")
    parser.add_argument("--seed", type=int, default=0, help="for --sample (default: 0)")
    args = parser.parse(arguments)
    check_input_and_output(args.input, args.output)
    if args.output and is_table(args.output):
        raise UsageError(f"The output is plain text, one line per row. Name it {args.output.stem}.txt.")

    model, tokenizer = load_style_model(args.model, args.device)
    set_seed(args.seed)
    generation = {"do_sample": args.sample}
    if args.num_beams or args.sample:
        generation["num_beams"] = args.num_beams or 1
    lines = rewrite(model, tokenizer, requests(args, LabelSet(model.config.style_names)), args.batch_size, **generation)
    write_lines(tqdm(lines, "Rewriting", unit=" rows", leave=False, delay=1), args.output)


def requests(args: Any, styles: LabelSet) -> Iterator[tuple[str, int]]:
    if args.to is not None:
        (target,) = styles.ids([args.to], "--to")
        if target < 0:
            raise UsageError(f"--to is blank. Use one of: {listed(styles)}.")
        yield from ((text_of(cell), target) for cell in read_column(args.input, args.text_column, args.encoding))
        return
    column = args.to_column or args.away_from
    if not is_table(args.input):
        raise UsageError(f"{args.input} is not a table, so it has no column {column!r}. Use --to LABEL.")
    for number, (text, label) in enumerate(read_table(args.input, [args.text_column, column], args.encoding), 1):
        (style,) = styles.ids([label], f"row {number} of the column {column!r}")
        if style < 0:
            raise UsageError(f"Row {number} has no {column}. Fill it in, or use --to LABEL.")
        yield text_of(text), style if args.to_column else next_style(style, len(styles))
