"""The audit's report: one HTML file, with inline SVG and no script."""

import numpy as np

from ..reports.page import render_page
from .decision import further_lines, opening_of, verdict_caveats, worst_case
from .finding import Finding
from .result import AuditReport
from .wording import GAPS, attack_verdict, gap_cell, information, with_interval

# Okabe and Ito's colours, which stay apart under colour blindness. Further classes share the grey.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999")
MOST_POINTS, PLOT_SIZE = 1200, 300


def colour(index: int) -> str:
    return COLOURS[min(index, len(COLOURS) - 1)]


def dots(plane: np.ndarray, y: np.ndarray) -> list[tuple[float, float, str]]:
    """A sample of the points in the plot's coordinates. Outliers are drawn at its edge."""
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_POINTS]
    low, high = np.quantile(plane, [0.003, 0.997], axis=0)
    shares = np.divide(plane[rows] - low, high - low, out=np.full((len(rows), 2), 0.5), where=high > low)
    places = (8 + (PLOT_SIZE - 16) * shares.clip(0, 1)).round(1)
    return [(x, PLOT_SIZE - up, colour(value)) for (x, up), value in zip(places.tolist(), y[rows], strict=True)]


def audit_page(report: AuditReport, template: str = "audit/page.html.jinja", **more: object) -> str:
    by_attribute: dict[str, list[Finding]] = {}
    for finding in report.findings:
        by_attribute.setdefault(finding.attribute, []).append(finding)
    return render_page(
        template,
        report=report,
        by_attribute=by_attribute,
        verdict=attack_verdict,
        opening=opening_of(report),
        verdict_caveats=verdict_caveats,
        further_lines=further_lines,
        worst_case=worst_case,
        gap_cell=gap_cell,
        information=information,
        with_interval=with_interval,
        gap_titles=GAPS,
        dots=dots,
        colour=colour,
        **more,
    )
