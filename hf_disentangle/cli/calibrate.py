from collections.abc import Sequence

from ..workflows.style.calibrate import CalibrateSettings, calibrate
from ..workflows.style.calibration import CALIBRATION_ROWS
from .parsing import Parser, positive_integer, seed_number, settings_from


def run(arguments: Sequence[str]) -> None:
    parser = Parser("calibrate")
    add = parser.add_argument
    add("model", help="a rewriter's folder, whose config.json is changed")
    add("--dataset", required=True, help="texts like those that it will rewrite; its validation split is used")
    add("--attribute_column", help="the column with each text's own style")
    add("--target_column", help="the column with each text's rewrite, or a list of them")
    add("--target_style_column", help="the column with the rewrite's style, for three styles or more")
    parser.add_reading_flags()
    add("--max_rows", type=positive_integer, default=CALIBRATION_ROWS, help="(default: %(default)s)")
    add("--device", help="such as cpu or cuda:1 (default: the best at hand)")
    add("--seed", type=seed_number, default=0, help="(default: 0)")
    add = parser.add_argument_group("for an editor").add_argument
    add("--ranking", action="store_true", help="also fit the weights by which it ranks its candidates")
    add("--classifier", default="fasttext", help="a text-classification model (default: fastText, fitted on train)")
    add("--language_model", default="distilbert/distilgpt2", help="for fluency, or none (default: %(default)s)")
    args = parser.parse(arguments)

    limits, fit = calibrate(settings_from(args, CalibrateSettings))
    if fit:
        outcome = "The new weights are saved" if fit.merit_after > fit.merit_before else "The old weights stay"
        print(f"Merit of the chosen rewrites: {fit.merit_before:.3f} before, {fit.merit_after:.3f} after. {outcome}.")
    print(
        f"A text now counts as in its style above log-odds of {limits.log_odds:g}, with no word over "
        f"{limits.leftover:g} for another. A rewrite may lose or invent {limits.drift:g} content words."
    )
    print(f"Saved in {args.model}/config.json.")
