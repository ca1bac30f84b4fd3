"""The kinds of swap. A new one is a subclass of `Swap` in a file of its own, and a line in `KINDS`."""

from .age import AgeSwap
from .base import Swap, Twin
from .disclosures import DISABILITY, PARENTHOOD, RELIGION
from .gender import GenderSwap
from .names import NameSwap

KINDS = (
    GenderSwap(),
    NameSwap(),
    AgeSwap(),
    DISABILITY,
    RELIGION,
    PARENTHOOD,
)
SWAPS: dict[str, Swap] = {kind.name: kind for kind in KINDS}
DEFAULT_SWAPS = tuple(kind.name for kind in KINDS if kind.by_default)
GENDER, NAMES = GenderSwap.name, NameSwap.name

__all__ = ["DEFAULT_SWAPS", "GENDER", "NAMES", "SWAPS", "Swap", "Twin"]
