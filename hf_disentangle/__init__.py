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
    from .blinding.masking import mask_texts
    from .erasure.estimator import Eraser
    from .swaps.twins import make_twins
    from .training.arguments import DisentangleArguments
    from .training.health_check import HealthCheckCallback
    from .training.trainer import DisentangleTrainer
    from .workflows.audit import audit_models, audit_vectors
    from .workflows.blind.arguments import BlindArguments
    from .workflows.blind.run import blind
    from .workflows.eraser.arguments import EraserArguments
    from .workflows.eraser.train import train_eraser
    from .workflows.fair.arguments import FairArguments
    from .workflows.fair.train import train_fair
    from .workflows.style.arguments import StyleArguments
    from .workflows.style.train import train_style
    from .workflows.swap.arguments import SwapArguments
    from .workflows.swap.run import swap_test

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
    "BlindArguments": "workflows.blind.arguments",
    "DisentangleArguments": "training.arguments",
    "DisentangleTrainer": "training.trainer",
    "Eraser": "erasure.estimator",
    "EraserArguments": "workflows.eraser.arguments",
    "FairArguments": "workflows.fair.arguments",
    "HealthCheckCallback": "training.health_check",
    "StyleArguments": "workflows.style.arguments",
    "SwapArguments": "workflows.swap.arguments",
    "audit_models": "workflows.audit",
    "audit_vectors": "workflows.audit",
    "blind": "workflows.blind.run",
    "make_twins": "swaps.twins",
    "mask_texts": "blinding.masking",
    "swap_test": "workflows.swap.run",
    "train_eraser": "workflows.eraser.train",
    "train_fair": "workflows.fair",
    "train_style": "workflows.style",
}


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module(".models", __name__)
    if name not in _LOADED_WHEN_USED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LOADED_WHEN_USED[name]}", __name__), name)


when_imported("transformers", lambda: import_module(".models", __name__))
