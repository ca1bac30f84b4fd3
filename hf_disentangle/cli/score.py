from collections.abc import Sequence
from pathlib import Path

from ..metrics.fluency import DEFAULT_LANGUAGE_MODEL
from ..reports.json_file import write_json
from ..reports.style import score_table
from ..workflows.style.score_files import ScoreSettings, score_files
from .parsing import Parser, check_input_and_output, positive_integer, settings_from


def run(arguments: Sequence[str]) -> None:
    parser = Parser("score")
    parser.add_rewrite_files(needs_styles=False)
    add = parser.add_argument
    add("--references_column", "--target_column", help="a column with one or several rewrites to compare with")
    add("--normalize", action="store_true", help="first undo differences of case and spacing between all the texts")
    add("--classifier", default="fasttext", help="a text-classification model (default: fastText, fitted on train)")
    add("--language_model", default=DEFAULT_LANGUAGE_MODEL, help="for fluency, or none (default: %(default)s)")
    add("--fine_tune_steps", type=positive_integer, help="first fine-tune the language model on the train split")
    add("--word_vectors", help="a .vec or GloVe text file (default: learned from the train split)")
    add("--attribute_words", help="a file of words for the cosine to ignore (default: learned from the train split)")
    add("--device", help="for the language model and a pretrained classifier (default: the best at hand)")
    add("--output", type=Path, help="also write the scores to this JSON file")
    args = parser.parse(arguments)
    for path in args.rewrites:
        check_input_and_output(path, args.output)

    scores = score_files(settings_from(args, ScoreSettings))
    print(score_table(scores))
    if args.output:
        write_json(args.output, {name: own.to_json() for name, own in scores.items()})
