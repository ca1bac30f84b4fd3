"""An eraser's report: the audit's page, with what the eraser kept."""

from base64 import b64encode

from ..results.eraser import EraserResults
from .eraser import eraser_outcome, eraser_rows, trial_rows
from .page import audit_page


def eraser_page(results: EraserResults, plot: bytes) -> str:
    assert results.audit is not None
    tables = {"rows": eraser_rows(results), "trials": trial_rows(results), "outcome": eraser_outcome(results)}
    return audit_page(results.audit, "eraser.html.jinja", results=results, plot=b64encode(plot).decode(), **tables)
