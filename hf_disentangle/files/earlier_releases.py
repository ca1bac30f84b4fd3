"""Earlier releases kept no record of their files. Their reports and cards are known by what they say of themselves."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .cards import is_untouched
from .model_files import AUDIT_FILE, CARD_FILE, MODEL, PAGE_FILE, RESULTS_FILE, SWAP_FILE


def signed_files(folder: Path) -> Iterator[tuple[str, str]]:
    """Each one's name, and the job that wrote it."""
    if (folder / CARD_FILE).is_file() and is_untouched(folder / CARD_FILE):
        yield CARD_FILE, MODEL
    if "package_version" in str(report_in(folder / RESULTS_FILE).get("provenance")):
        yield RESULTS_FILE, MODEL
    audit, swaps = report_in(folder / AUDIT_FILE), report_in(folder / SWAP_FILE)
    if {"format_version", "verdict", "results"} <= audit.keys():
        ends_a_run = any((folder / name).exists() for name in (RESULTS_FILE, "eraser.json"))
        job = "audit" if audit.get("job", None if ends_a_run else "audit") == "audit" else MODEL
        yield from with_page(folder, AUDIT_FILE, job, b"<h1>Leakage audit:")
    if {"format_version", "decision", "provenance"} <= swaps.keys():
        yield from with_page(folder, SWAP_FILE, "swap-test", b"<h1>Swap test")


def with_page(folder: Path, figures: str, job: str, heading: bytes) -> Iterator[tuple[str, str]]:
    yield figures, job
    if (folder / PAGE_FILE).is_file() and heading in (folder / PAGE_FILE).read_bytes():
        yield PAGE_FILE, job


def report_in(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
