"""The files that a swap test writes."""

from pathlib import Path

from ...files.folders import claim_folder
from ...files.model_files import PAGE_FILE, SWAP_FILE

JOB = "swap-test"


def claim_swap_folder(folder: str | Path | None) -> None:
    """Before anything can fail, so that a run that stops leaves no earlier pass."""
    claim_folder(folder, JOB, [SWAP_FILE, PAGE_FILE])
