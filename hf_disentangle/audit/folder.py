"""An audit's two files. They are this run's or absent, and take the place of no other job's."""

import json
from pathlib import Path

from ..errors import UsageError
from ..files.atomic import write_whole
from ..files.json_file import write_json
from .page import audit_page
from .result import AUDIT_JOB, AuditReport

AUDIT_FILE, PAGE_FILE = "audit.json", "report.html"
PAGE_HEADING = b"<h1>Leakage audit:"
OTHER_JOBS_FILES = ("all_results.json", "eraser.json")


def clear_earlier_audit(output_dir: str | Path | None) -> None:
    """Comes before anything that can fail, so that a stop leaves no earlier pass behind."""
    if output_dir is None:
        return
    folder = Path(output_dir)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give --output_dir a folder.")
    figures, page = folder / AUDIT_FILE, folder / PAGE_FILE
    for path, is_ours in ((figures, is_from_an_audit), (page, lambda own: PAGE_HEADING in own.read_bytes())):
        if path.exists() and not (path.is_file() and is_ours(path)):
            raise UsageError(f"{path} is another job's report, and would be lost. Give another --output_dir.")
    figures.unlink(missing_ok=True)
    page.unlink(missing_ok=True)


def is_from_an_audit(path: Path) -> bool:
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        return False
    if not isinstance(stored, dict) or not {"format_version", "verdict", "results"} <= stored.keys():
        return False
    if "job" in stored:
        return stored["job"] == AUDIT_JOB
    return not any(path.with_name(name).exists() for name in OTHER_JOBS_FILES)


def write_audit(report: AuditReport, folder: Path) -> None:
    write_whole(folder / PAGE_FILE, audit_page(report))
    try:
        write_json(folder / AUDIT_FILE, report.to_json())
    except BaseException:
        (folder / PAGE_FILE).unlink()
        raise
