from pathlib import Path

from ..research.sweep_plots import frontier, plotting
from .result import EraserResults, Reading

FRONTIER_FILE = "frontier.png"


def plot_erasure(results: EraserResults, path: Path) -> None:
    """Leakage against neighbours kept: for the search's trials if there were any, and for the saved eraser."""
    assert results.final is not None
    shown, worst = results.frontier or results.final, ", worst attribute" if len(results.attributes) > 1 else ""
    beyond = bool(results.budget and results.budget.beyond_label)
    worst += ", within labels" if beyond else ""
    with plotting(path, "Neighbours kept, %", f"Leakage, points above chance{worst}") as axes:

        def place_of(reading: Reading) -> tuple[float, float]:
            return reading.neighbours, reading.excess(0, beyond)

        def draw(readings: list[Reading], label: str, marker: str, colour: str) -> None:
            if measured := [reading for reading in readings if any(reading.leakage.values())]:
                across, up = zip(*map(place_of, measured), strict=True)
                margins = [reading.excess(1, beyond) - reading.excess(0, beyond) for reading in measured]
                axes.errorbar(across, up, margins, fmt=marker, color=colour, label=label, capsize=3, elinewidth=0.8)

        draw([shown.before], "Before", "s", "#000000")
        draw([shown.leace], "LEACE", "D", "#e69f00")
        draw([results.passed_over] if results.passed_over else [], "Network", "^", "#0072b2")
        if results.frontier:
            draw(shown.erasers, "Trials, with width", "o", "#0072b2")
            best = frontier([(kept, -leak) for kept, leak in map(place_of, shown.erasers)], more_is_better=True)
            axes.plot([kept for kept, _ in best], [-leak for _, leak in best], color="#0072b2")
            for trial in shown.erasers:
                axes.annotate(str(trial.width), place_of(trial), (4, 5), textcoords="offset points", fontsize=8)
        draw(results.final.erasers, "Saved eraser,\non the final rows", "*", "#009e73")
        axes.axhline(0, color="grey", linestyle=":", label="Chance")
        if results.budget is not None:
            axes.axhline(results.budget.gate.limit, color="#d55e00", linestyle="--", label="Budget")
