from collections.abc import Sequence

from ..workflows.fair import train_fair
from ..workflows.fair_arguments import FairArguments
from .settings import SettingsParser


def run(arguments: Sequence[str]) -> int:
    results = train_fair(SettingsParser("train-fair", FairArguments).parse_settings(arguments))
    return int(results.get("verdict", "met") != "met")
