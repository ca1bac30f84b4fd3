from collections.abc import Sequence

from ..workflows.blind.arguments import BlindArguments
from ..workflows.blind.run import blind
from .process import set_up_for_training
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("blind", BlindArguments, arguments)
    with set_up_for_training(args) as callbacks:
        blind(args, callbacks)
    return 0
