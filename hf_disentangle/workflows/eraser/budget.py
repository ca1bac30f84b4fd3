"""Chooses a point of the frontier for a leakage budget, and explains what the eraser could not do."""

from ...attribute import Attribute
from ...erasure.frontier import effective_rows, leakage_floor, rows_for_floor
from ...erasure.neighbours import COLLAPSED
from ...results.eraser import Comparison, Reading
from ...results.fair import CAUTION, Advice

WORTH_EXPLAINING = 5.0  # points above chance, when no budget says how many matter


def most_faithful(trials: list[Reading], budget: float) -> Reading:
    """Safely within the budget, or else just within it, or else the closest that has not collapsed.

    Where the rows are too few to tell the trials apart, it is the first, which has the user's settings.
    """
    if not trials[0].is_conclusive:
        return trials[0]
    useful = [trial for trial in trials if trial.neighbours >= COLLAPSED]
    for among, caution in ((useful, CAUTION), (useful, 0.0), (trials, CAUTION), (trials, 0.0)):
        if within := [trial for trial in among if trial.excess(caution) <= budget]:
            return max(within, key=lambda trial: trial.neighbours)
    return min(useful or trials[:1], key=Reading.excess)


def erasure_advice(final: Comparison, fitted: list[Attribute], budget: float | None) -> list[Advice]:
    after, advice = final.erasers[0], []
    limit = WORTH_EXPLAINING if budget is None else budget
    for attribute in fitted:
        leakage = after.leakage[attribute.name]
        if leakage is None or leakage.verdict == "too_few_rows":
            advice.append(Advice("Too few held-out rows to tell how much is left. Label more rows.", attribute.name))
        if leakage is None or leakage.above_chance <= limit:
            continue
        rows = effective_rows(attribute)
        floor = leakage_floor(after.width, rows)
        if leakage.above_chance > 2 * floor:
            cause = (
                "It is much of what these texts say, so texts that are alike share it, and it cannot go while they "
                "stay neighbours. Treat the vectors as still holding it."
            )
            advice.append(Advice(cause, attribute.name))
        if floor > limit or leakage.above_chance <= 2 * floor:
            labelled, aim = int(attribute.known.sum()), max(1.0, min(limit, floor * 0.7))
            needed = round(rows_for_floor(after.width, aim) * labelled / rows, -2)
            cause = (
                f"Too few rows: the error in what {labelled:,} labelled rows show of it can alone leave about "
                f"{floor:.0f} points above chance at this width. "
                f"About {needed:,.0f} rows would bring that to {aim:.0f}."
            )
            advice.append(Advice(cause, attribute.name))
    return advice
