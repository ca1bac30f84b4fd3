from collections.abc import Sequence
from pathlib import Path

from ..audit.arguments import AuditArguments
from ..audit.folder import clear_earlier_audit
from ..audit.functions import audit_named, lineup_named
from ..audit.summary import audit_summary, gate_summary
from ..files.model_files import PAGE_FILE
from .settings import parse_settings


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("audit", AuditArguments, arguments, claim=clear_earlier_audit)
    page = Path(args.output_dir or "", PAGE_FILE)
    if args.lineup:
        from ..audit.lineup.wording import lineup_outcome, lineup_summary

        lineup = lineup_named(args)
        print(f"{lineup_summary(lineup)}\nReport: {page}\n{lineup_outcome(lineup)}")
        return int(bool(lineup.failures))
    report = audit_named(args)
    print(f"{audit_summary(report)}\nReport: {page}")
    if report.gate:
        print(gate_summary(report))
    return int(bool(report.failures))
