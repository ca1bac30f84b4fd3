"""An audit's two files. They are this run's or absent, and take the place of no other job's."""

from pathlib import Path

from ..files.folders import MODEL, claim_folder, saving
from ..files.json_file import write_json
from .page import audit_page
from .result import AUDIT_JOB, AuditReport

AUDIT_FILE, PAGE_FILE = "audit.json", "report.html"


def clear_earlier_audit(output_dir: str | Path | None) -> None:
    claim_folder(output_dir, AUDIT_JOB, [AUDIT_FILE, PAGE_FILE])


def write_audit(report: AuditReport, folder: Path) -> None:
    """The audit that ends a training run belongs to its model."""
    with saving(folder, AUDIT_JOB if report.job == AUDIT_JOB else MODEL, adds=True) as draft:
        (draft / PAGE_FILE).write_text(audit_page(report), "utf-8")
        write_json(draft / AUDIT_FILE, report.to_json())
