"""An eraser's report: the audit's page, with what the eraser kept."""

from base64 import b64encode

from ...audit.page import audit_page
from .result import EraserResults
from .wording import eraser_outcome, eraser_rows, trial_rows


def eraser_page(results: EraserResults, plot: bytes) -> str:
    assert results.audit is not None
    tables = {"rows": eraser_rows(results), "trials": trial_rows(results), "outcome": eraser_outcome(results)}
    return audit_page(
        results.audit, "jobs/eraser/page.html.jinja", results=results, plot=b64encode(plot).decode(), **tables
    )
