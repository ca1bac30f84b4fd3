from collections.abc import Sequence

from ..jobs.mask.arguments import MaskArguments
from ..jobs.mask.run import mask_table, summary
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("mask", MaskArguments, arguments)
    print(summary(mask_table(args), args))
