from collections.abc import Sequence
from pathlib import Path

from ..metrics.fluency import DEFAULT_LANGUAGE_MODEL
from ..reports.terminal import score_table
from ..workflows.run_folder import write_json
from ..workflows.style_scores import score_files
from .parsing import Parser, check_input_and_output, positive_integer


def run(arguments: Sequence[str]) -> None:
    parser = Parser("score")
    add = parser.add_argument
    add("rewrites", nargs="+", type=Path, help="text files or tables, with one rewrite for each row of the split")
    add("--dataset", required=True, help="the data that was rewritten; the judges learn from its train split")
    add("--attribute_column", required=True, help="the column with each row's own style")
    add("--split", help="the split that was rewritten (default: test, else validation, else the only one)")
    add("--references_column", help="a column with one or several human rewrites")
    add("--rewrites_column", default="text", help="the column to read when the rewrites are a table (default: text)")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--to", metavar="LABEL", help="the target (default: the next, or opposite, style of each row)")
    target.add_argument("--to_column", metavar="COLUMN", help="a column with each row's target")
    add("--classifier", default="fasttext", help="a text-classification model (default: fastText, fitted on train)")
    add("--language_model", default=DEFAULT_LANGUAGE_MODEL, help="for fluency, or none (default: %(default)s)")
    add("--fine_tune_steps", type=positive_integer, help="first fine-tune the language model on the train split")
    add("--word_vectors", help="a .vec or GloVe text file (default: learned from the train split)")
    add("--attribute_words", help="a file of words for the cosine to ignore (default: learned from the train split)")
    add("--output", type=Path, help="also write the scores to this JSON file")
    add("--seed", type=int, default=0, help="(default: 0)")
    parser.add_reading_flags()
    args = parser.parse(arguments)
    for path in args.rewrites:
        check_input_and_output(path, args.output)

    scores = score_files(args)
    print(score_table(scores))
    if args.output:
        args.output.parent.mkdir(parents=True, exist_ok=True)
        write_json(args.output, scores)
