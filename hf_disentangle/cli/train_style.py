from collections.abc import Sequence

from ..jobs.style.arguments import StyleArguments
from ..jobs.style.train import train_style
from .process import set_up_for_training
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("train-style", StyleArguments, arguments)
    with set_up_for_training(args) as callbacks:
        train_style(args, callbacks)
