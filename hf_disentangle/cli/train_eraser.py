from collections.abc import Sequence

from ..jobs.eraser.arguments import EraserArguments
from ..jobs.eraser.train import train_eraser
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    results = train_eraser(parse_settings("train-eraser", EraserArguments, arguments))
    return int(results.get("verdict", "met") != "met")
