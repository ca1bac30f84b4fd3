from collections.abc import Sequence

from ..workflows.style.arguments import StyleArguments
from ..workflows.style.train import train_style
from .process import set_up_for_training
from .settings import SettingsParser


def run(arguments: Sequence[str]) -> None:
    args = SettingsParser("train-style", StyleArguments).parse_settings(arguments)
    with set_up_for_training(args) as callbacks:
        train_style(args, callbacks)
