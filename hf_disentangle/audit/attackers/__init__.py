"""Fresh attackers of different families.

Each takes the views, the class ids and a list of splits. For each split it fits on the first rows, with classes
weighted equally, and returns a score per class for the second. Higher means likelier.
"""

from collections.abc import Callable

import numpy as np

from ..views import Views
from .kernel import kernel, unwhitened_kernel
from .linear import linear
from .mlp import mlp
from .neighbours import neighbours
from .rules import traces
from .split import Split
from .trees import trees

Attacker = Callable[[Views, np.ndarray, list[Split]], list[np.ndarray]]

ATTACKERS: dict[str, Attacker] = {
    "linear": linear,
    "mlp": mlp,
    "kernel": kernel,
    "unwhitened_kernel": unwhitened_kernel,
    "trees": trees,
    "neighbours": neighbours,
    "traces": traces,
}
