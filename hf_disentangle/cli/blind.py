from collections.abc import Sequence

from ..jobs.blind.arguments import BlindArguments
from ..jobs.blind.run import blind
from .process import set_up_for_training
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("blind", BlindArguments, arguments)
    with set_up_for_training(args) as callbacks:
        blind(args, callbacks)
    return 0
