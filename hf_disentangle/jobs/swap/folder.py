"""The files that a swap test writes."""

from pathlib import Path

from ...files.folders import claim_folder

JOB, SWAP_FILE, SWAP_PAGE = "swap-test", "swap.json", "report.html"


def claim_swap_folder(folder: str | Path | None) -> None:
    """Before anything can fail, so that a run that stops leaves no earlier pass."""
    claim_folder(folder, JOB, [SWAP_FILE, SWAP_PAGE])
