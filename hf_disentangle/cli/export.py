from collections.abc import Sequence

from ..jobs.export.run import ExportArguments, export_model
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    print(export_model(parse_settings("export", ExportArguments, arguments)))
