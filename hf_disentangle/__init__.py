"""Take an attribute out of a text representation, and show how much is left.

Importing the package registers its models with the Auto classes, and the `style-transfer` pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import models  # noqa: F401
from .errors import RunStopped, UsageError
from .metrics import metric_path
from .version import __version__

if TYPE_CHECKING:
    from .training.arguments import DisentangleArguments
    from .training.health_check import HealthCheckCallback
    from .training.trainer import DisentangleTrainer
    from .workflows.audit import audit_models, audit_vectors
    from .workflows.fair import train_fair
    from .workflows.fair_arguments import FairArguments
    from .workflows.style import train_style
    from .workflows.style_arguments import StyleArguments

__all__ = [
    "DisentangleArguments",
    "DisentangleTrainer",
    "FairArguments",
    "HealthCheckCallback",
    "RunStopped",
    "StyleArguments",
    "UsageError",
    "__version__",
    "audit_models",
    "audit_vectors",
    "metric_path",
    "train_fair",
    "train_style",
]

_LOADED_WHEN_USED = {
    "DisentangleArguments": "training.arguments",
    "DisentangleTrainer": "training.trainer",
    "FairArguments": "workflows.fair_arguments",
    "HealthCheckCallback": "training.health_check",
    "StyleArguments": "workflows.style_arguments",
    "audit_models": "workflows.audit",
    "audit_vectors": "workflows.audit",
    "train_fair": "workflows.fair",
    "train_style": "workflows.style",
}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_WHEN_USED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LOADED_WHEN_USED[name]}", __name__), name)
