from collections.abc import Callable
from pkgutil import resolve_name

from ..errors import UsageError, suggestion
from .adversarial import Adversarial
from .base import Objective
from .hsic import HSIC
from .kl import KL
from .moments import Moments
from .renyi import Renyi
from .vclub import VClub

OBJECTIVES: dict[str, type[Objective] | None] = {
    "kl": KL,
    "renyi": Renyi,
    "moments": Moments,
    "adversarial": Adversarial,
    "vclub": VClub,
    "hsic": HSIC,
    "none": None,
}
OBJECTIVE_HELP = f"{', '.join(OBJECTIVES)}, or your own as module:Class."


def register_objective(name: str) -> Callable[[type[Objective]], type[Objective]]:
    """A class decorator that makes `objective=name` choose the class.

    Args:
        name: One that no other objective has.

    Returns:
        The decorator, which gives the class back unchanged.

    Example:
        >>> @register_objective("confusion")
        ... class Confusion(Objective):
        ...     def penalty(self, rows):
        ...         return -rows.mean(self.log_q(rows).mean(1))
    """

    def register(objective: type[Objective]) -> type[Objective]:
        taken = OBJECTIVES.get(name, objective)
        # A notebook cell run twice defines the same class anew.
        if taken is None or (taken.__module__, taken.__qualname__) != (objective.__module__, objective.__qualname__):
            raise UsageError(f"The objective name {name!r} is taken. Choose another.")
        OBJECTIVES[name] = objective
        return objective

    return register


def find_objective(name: str) -> type[Objective] | None:
    """The class with a registered name or at `module:Class`. `none` has no class."""
    if name in OBJECTIVES:
        return OBJECTIVES[name]
    if ":" not in name:
        raise UsageError(
            f"There is no objective {name!r}.{suggestion(name, OBJECTIVES)} "
            f"Choose one of {', '.join(OBJECTIVES)}, or give your own as module:Class."
        )
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"Cannot import the objective {name}: {error}. Put its folder on PYTHONPATH.") from error
    if not (isinstance(found, type) and issubclass(found, Objective)):
        raise UsageError(f"{name} must be a subclass of hf_disentangle.objectives.Objective.")
    return found
