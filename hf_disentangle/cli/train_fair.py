from collections.abc import Sequence

from ..workflows.fair.arguments import FairArguments
from ..workflows.fair.train import train_fair
from .process import set_up_for_training
from .settings import SettingsParser


def run(arguments: Sequence[str]) -> int:
    args = SettingsParser("train-fair", FairArguments).parse_settings(arguments)
    with set_up_for_training(args) as callbacks:
        results = train_fair(args, callbacks)
    return int(results.get("verdict", "met") != "met")
