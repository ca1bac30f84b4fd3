"""All that an earlier release's checkpoints and runs need, so that they resume as they began."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.attribute import DEFAULT_BINS, Attribute

#: What held before a checkpoint recorded it.
UNRECORDED = {"data": None, "bins": 0, "penalty_cap": 0.0, "task_gradient": None, "rebalance": False}
#: By a command's settings class, the defaults that have changed since. `run_settings.json` leaves defaults out.
EARLIER_DEFAULTS: dict[str, dict[str, Any]] = {
    "StyleArguments": {"held_out_share": 0.1},
    "FairArguments": {"bins": DEFAULT_BINS, "keep": "last"},
}
MOMENTS = "objective.moments.means"
RETIRED_SETTINGS = ("architecture",)


def settings_it_began_with(args: object, stored: Mapping[str, Any], state: Mapping[str, Any] | None) -> dict[str, Any]:
    """Those whose default has changed, from a run's stored settings and its last checkpoint."""
    classes = (base.__name__ for base in type(args).__mro__)
    earlier = next(filter(None, map(EARLIER_DEFAULTS.get, classes)), {})
    is_earlier = state is not None and state["data"] is None
    began = {name: stored.get(name, value) for name, value in earlier.items() if is_earlier or name in stored}
    critics = (term.get("critics", ()) for term in (state["terms"] if state else ()))
    if getattr(args, "objective", None) == "moments" and any(weights and MOMENTS not in weights for weights in critics):
        began["objective"] = stored.get("objective", "renyi")  # the GRU's earlier default
    return began


def bins_it_began_with(state: Mapping[str, Any], attributes: Sequence[Attribute]) -> list[int | None]:
    """For each attribute. The rule that tells codes from quantities has changed, but the critics know their classes."""
    sizes = [term.get("config", {}).get("num_classes") for term in state["terms"]][: len(attributes)]
    if state["bins"] is not None or len(sizes) < len(attributes) or None in sizes:
        return [state["bins"]] * len(attributes)
    return [
        None if size == len(attribute.values) else DEFAULT_BINS if size <= DEFAULT_BINS else 0
        for attribute, size in zip(attributes, sizes, strict=True)
    ]
