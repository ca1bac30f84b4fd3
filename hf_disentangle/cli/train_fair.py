from collections.abc import Sequence

from ..jobs.fair.arguments import FairArguments
from ..jobs.fair.train import train_fair
from .process import set_up_for_training
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("train-fair", FairArguments, arguments)
    with set_up_for_training(args) as callbacks:
        results = train_fair(args, callbacks)
    return int(results.get("verdict", "met") != "met")
