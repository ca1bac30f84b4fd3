from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..files.model_files import PAGE_FILE
from ..jobs.swap.arguments import SwapArguments
from ..jobs.swap.folder import claim_swap_folder
from ..options import REQUIRED, option, positional
from .settings import parse_settings


@dataclass(kw_only=True)
class SwapInputs:
    models: list[str] = positional(
        "MODEL",
        "Embedding models, sparse encoders, rerankers or classifiers, as folders or Hub ids, to compare side by side. "
        "RETRIEVER+RERANKER tests the two as one system. With --ask: text generators, zero-shot classifiers, or names "
        "at --endpoint.",
    )
    dataset: str = option(REQUIRED, "The texts: a file, a folder of splits, a Hub id or a named corpus.")
    queries: str | None = option(None, "For a search: a text file with one query a line, or a table.", metavar="FILE")
    output_dir: Path = option(REQUIRED, "Where to write report.html and swap.json, and to keep paid answers.")


@dataclass(kw_only=True)
class SwapCommand(SwapArguments, SwapInputs):
    pass


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("swap-test", SwapCommand, arguments, claim=claim_swap_folder)
    from ..jobs.swap.run import swap_test

    report = swap_test(args.models, args.dataset, args.queries, args, output_dir=args.output_dir)
    print(f"{report}\nReport: {args.output_dir / PAGE_FILE}")
    return int(report.decision == "failed")
