from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from ..audit.arguments import AuditArguments
from ..audit.folder import PAGE_FILE, clear_earlier_audit
from ..audit.functions import audit_named
from ..audit.summary import audit_summary, gate_summary
from ..errors import UsageError
from .flags import flags_of
from .settings import FlagParser, settings_in


def run(arguments: Sequence[str]) -> int:
    try:
        given = FlagParser("audit", flags_of(AuditArguments)).given(arguments)
    except UsageError:
        clear_earlier_audit(typed_output_dir(arguments))
        raise
    for folder in given.get("output_dir", ())[:1]:  # before a mistake in any other value can stop the run
        clear_earlier_audit(folder)
    args = settings_in(AuditArguments, given)
    report = audit_named(args)
    print(f"{audit_summary(report)}\nReport: {Path(args.output_dir or '', PAGE_FILE)}")
    if report.gate:
        print(gate_summary(report))
    return int(bool(report.failures))


def typed_output_dir(arguments: Sequence[str]) -> str | None:
    """Among arguments that could not be read as a whole."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--output_dir", "--output-dir", nargs="?")
    return parser.parse_known_args(arguments)[0].output_dir
