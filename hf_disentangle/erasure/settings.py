from dataclasses import dataclass
from numbers import Integral

from ..errors import UsageError, check_seed, listed
from ..objectives.registry import find_objective

STRONGEST = 100
METHODS = ("network", "leace", "projection")


@dataclass(frozen=True)
class MapSettings:
    """As `Eraser` describes them."""

    strength: float = 1.0
    width: int | None = None
    steps: int | None = None
    objective: str = "hsic"
    seed: int = 0
    method: str = "network"

    def __post_init__(self) -> None:
        find_objective(self.objective)
        if self.method not in METHODS:
            raise UsageError(f"There is no method {self.method!r}. Choose one of {listed(METHODS)}.")
        if self.method != "network" and self.width is not None:
            raise UsageError(f"The method {self.method} keeps the vectors' width. Leave width out.")
        if not 0 < self.strength <= STRONGEST:
            raise UsageError(
                f"strength must be above 0 and at most {STRONGEST}, not {self.strength}. The default is 1."
            )
        for name, least in (("width", 2), ("steps", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise UsageError(f"{name} must be a whole number of {least} or more, not {value}.")
        check_seed(self.seed or 0, "seed")
