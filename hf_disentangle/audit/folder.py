"""An audit's two files. They are this run's or absent, and take the place of no other job's."""

from pathlib import Path
from typing import Any

from ..files.folders import claim_folder, saving
from ..files.json_file import write_json
from ..files.model_files import AUDIT_FILE, MODEL, PAGE_FILE
from .page import audit_page
from .result import AUDIT_JOB, AuditReport


def clear_earlier_audit(output_dir: str | Path | None) -> None:
    claim_folder(output_dir, AUDIT_JOB, [AUDIT_FILE, PAGE_FILE])


def write_audit(report: AuditReport, folder: Path) -> None:
    """The audit that ends a training run belongs to its model."""
    write_files(folder, audit_page(report), report.to_json(), AUDIT_JOB if report.job == AUDIT_JOB else MODEL)


def write_files(folder: Path, page: str, figures: dict[str, Any], job: str = AUDIT_JOB) -> None:
    with saving(folder, job, adds=True) as draft:
        (draft / PAGE_FILE).write_text(page, "utf-8")
        write_json(draft / AUDIT_FILE, figures)
