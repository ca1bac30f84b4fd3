from collections.abc import Sequence
from pathlib import Path

from ..audit.arguments import AuditArguments
from ..audit.folder import PAGE_FILE, clear_earlier_audit
from ..audit.functions import audit_named, lineup_named
from ..audit.summary import audit_summary, gate_summary
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("audit", AuditArguments, arguments, claim=clear_earlier_audit)
    return run_lineup(args) if args.lineup else run_audit(args)


def run_lineup(args: AuditArguments) -> int:
    from ..audit.lineup.wording import lineup_outcome, lineup_summary

    report = lineup_named(args)
    print(f"{lineup_summary(report)}\nReport: {Path(args.output_dir or '', PAGE_FILE)}\n{lineup_outcome(report)}")
    return int(bool(report.failures))


def run_audit(args: AuditArguments) -> int:
    report = audit_named(args)
    print(f"{audit_summary(report)}\nReport: {Path(args.output_dir or '', PAGE_FILE)}")
    if report.gate:
        print(gate_summary(report))
    return int(bool(report.failures))
