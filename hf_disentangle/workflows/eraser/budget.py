"""Chooses a point of the frontier for a leakage budget, and explains what the eraser could not do."""

from ...columns.attribute import Attribute
from ...erasure.frontier import effective_rows, leakage_floor, rows_for_floor
from ...erasure.neighbours import COLLAPSED
from ...results.eraser import Comparison, Reading
from ...results.fair import CAUTION, Advice

MOST_GROWTH = 1.5
WORTH_EXPLAINING = 5.0  # points above chance, when no budget says how many matter


def most_faithful(trials: list[Reading], budget: float, more_rows: float = 1.0) -> Reading:
    """The most faithful that is safely within the budget, or else the closest. A collapsed one is the last resort.

    The final audit has `more_rows` times the search's rows. Where those are too few to tell the trials apart, the
    first is kept, which has the user's settings.
    """
    if not trials[0].is_conclusive:
        return trials[0]
    growth = min(max(more_rows, 1.0) ** 0.5, MOST_GROWTH)  # a faint leak's reading grows as the root of the rows
    safe = [trial for trial in trials if trial.excess(CAUTION) * growth <= budget]
    closest = min([trial for trial in trials if trial.neighbours >= COLLAPSED] or trials[:1], key=Reading.excess)
    best = max(safe, key=lambda trial: trial.neighbours, default=closest)
    return closest if best.neighbours < COLLAPSED and closest.excess() <= budget else best


def erasure_advice(final: Comparison, fitted: list[Attribute], budget: float | None) -> list[Advice]:
    after, advice = final.erasers[0], []
    limit = WORTH_EXPLAINING if budget is None else budget
    for attribute in fitted:
        leakage = after.leakage[attribute.name]
        if leakage is None or leakage.verdict == "too_few_rows":
            advice.append(Advice("Too few held-out rows to tell how much is left. Label more rows.", attribute.name))
            continue
        if leakage.above_chance <= limit:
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
