from collections.abc import Sequence
from pathlib import Path

from ..workflows.eraser.arguments import EraserArguments
from ..workflows.eraser.train import train_eraser
from .parsing import Parser, positive_integer, seed_number, settings_from


def eraser_parser() -> Parser:
    parser = Parser("train-eraser")
    add = parser.add_argument

    def tunable(name: str, kind: type, description: str) -> None:
        default = getattr(EraserArguments, name)
        add(f"--{name}", type=kind, default=default, help=f"{description} (default: {default})")

    add("model", nargs="?", metavar="MODEL", help="an encoder's folder or Hub id")
    add("--dataset", help="a file, a folder of splits, a Hub id or a named corpus")
    add("--attribute_column", nargs="+", action="extend", default=[], metavar="COLUMN", help="the attributes to erase")
    add("--output_dir", type=Path, required=True, help="an empty folder for the eraser, its card and its report")
    add("--vectors", type=Path, metavar="NPY", help="saved vectors, one per row, in place of a model")
    add("--labels", type=Path, help="the vectors' attribute: one label a line, a .npy array, or a table")
    add(
        "--label_column",
        metavar="COLUMN",
        help="a label that should survive; a probe tests it, and training never sees it",
    )
    add("--group_column", metavar="COLUMN", help="such as the author; a group stays on one side of every split")
    add("--leakage_budget", type=float, metavar="POINTS", help="keep the most faithful eraser this close to chance")
    add("--strict", action="store_true", help="judge the budget by the upper end of the interval")
    add("--frontier", action="store_true", help="trace leakage against neighbours kept, without a budget")
    add("--no_audit", action="store_true", help="set no rows aside, and measure no leakage")
    tunable("strength", float, "how hard to remove; more keeps fewer neighbours")
    add("--width", type=positive_integer, help="the output's width (default: enough for most of the variance)")
    add("--steps", type=positive_integer, help="training steps (default: more for more rows)")
    tunable("objective", str, "hsic, kl, renyi, adversarial, vclub, none, or your own as module:Class")
    tunable("bins", int, "the audit's quantiles for a numeric attribute, or 0 to take its numbers as classes")
    add("--seed", type=seed_number, default=0, help="(default: 0)")
    add("--prompt_name", help="the encoder's prompt to fit with, which becomes the saved model's default")
    parser.add_prompt()
    add("--link_encoder", action="store_true", help="save the encoder's Hub id in place of its weights")
    add("--device", help="such as cpu or cuda:1 (default: the best at hand)")
    add("--trust_remote_code", action="store_true", help="run code that comes with the model")
    add("--push_to_hub", action="store_true", help="upload the eraser and its card, without any text")
    add("--hub_model_id", help="the repository (default: the folder's name)")
    add("--hub_private_repo", action="store_true", default=None, help="create it as private")
    parser.add_reading_flags()
    return parser


def run(arguments: Sequence[str]) -> int:
    results = train_eraser(settings_from(eraser_parser().parse(arguments), EraserArguments))
    return int(results.get("verdict", "met") != "met")
