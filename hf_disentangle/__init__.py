"""Take an attribute out of a text representation, and show how much is left.

Importing the package registers its models with the Auto classes, and the `style-transfer` pipeline. It does so as soon
as transformers is imported, before or after it, so that a program without transformers does not wait for it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import RunStopped, UsageError
from .import_hooks import when_imported
from .metrics import metric_path
from .version import __version__

if TYPE_CHECKING:
    from .audit.functions import audit_models, audit_vectors
    from .erasure.estimator import Eraser
    from .jobs.blind.arguments import BlindArguments
    from .jobs.blind.run import blind
    from .jobs.eraser.arguments import EraserArguments
    from .jobs.eraser.train import train_eraser
    from .jobs.fair.arguments import FairArguments
    from .jobs.fair.train import train_fair
    from .jobs.style.arguments import StyleArguments
    from .jobs.style.train import train_style
    from .jobs.swap.arguments import SwapArguments
    from .jobs.swap.run import swap_test
    from .people.masking import mask_texts
    from .people.twins import make_twins
    from .training.arguments import DisentangleArguments
    from .training.health_check import HealthCheckCallback
    from .training.trainer import DisentangleTrainer

__all__ = [
    "BlindArguments",
    "DisentangleArguments",
    "DisentangleTrainer",
    "Eraser",
    "EraserArguments",
    "FairArguments",
    "HealthCheckCallback",
    "RunStopped",
    "StyleArguments",
    "SwapArguments",
    "UsageError",
    "__version__",
    "audit_models",
    "audit_vectors",
    "blind",
    "make_twins",
    "mask_texts",
    "metric_path",
    "swap_test",
    "train_eraser",
    "train_fair",
    "train_style",
]

_LOADED_WHEN_USED = {
    "BlindArguments": "jobs.blind.arguments",
    "DisentangleArguments": "training.arguments",
    "DisentangleTrainer": "training.trainer",
    "Eraser": "erasure.estimator",
    "EraserArguments": "jobs.eraser.arguments",
    "FairArguments": "jobs.fair.arguments",
    "HealthCheckCallback": "training.health_check",
    "StyleArguments": "jobs.style.arguments",
    "SwapArguments": "jobs.swap.arguments",
    "audit_models": "audit.functions",
    "audit_vectors": "audit.functions",
    "blind": "jobs.blind.run",
    "make_twins": "people.twins",
    "mask_texts": "people.masking",
    "swap_test": "jobs.swap.run",
    "train_eraser": "jobs.eraser.train",
    "train_fair": "jobs.fair",
    "train_style": "jobs.style",
}


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module(".models", __name__)
    if name not in _LOADED_WHEN_USED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LOADED_WHEN_USED[name]}", __name__), name)


when_imported("transformers", lambda: import_module(".models", __name__))
