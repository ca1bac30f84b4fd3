from collections.abc import Sequence

from ..workflows.style import train_style
from ..workflows.style_arguments import StyleArguments
from .settings import SettingsParser


def run(arguments: Sequence[str]) -> None:
    train_style(SettingsParser("train-style", StyleArguments).parse_settings(arguments))
