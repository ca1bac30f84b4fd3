from collections.abc import Sequence

from ..workflows.style.arguments import StyleArguments
from ..workflows.style.train import train_style
from .process import set_up_for_training
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("train-style", StyleArguments, arguments)
    with set_up_for_training(args) as callbacks:
        train_style(args, callbacks)
