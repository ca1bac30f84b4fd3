from collections.abc import Sequence
from pathlib import Path

from ..audit.arguments import AuditArguments
from ..audit.folder import PAGE_FILE, clear_earlier_audit
from ..audit.functions import audit_named
from ..audit.summary import audit_summary, gate_summary
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("audit", AuditArguments, arguments, claim=clear_earlier_audit)
    report = audit_named(args)
    print(f"{audit_summary(report)}\nReport: {Path(args.output_dir or '', PAGE_FILE)}")
    if report.gate:
        print(gate_summary(report))
    return int(bool(report.failures))
