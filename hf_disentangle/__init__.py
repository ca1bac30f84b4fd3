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
    from .audit.functions import audit_lineup as audit_lineup
    from .audit.functions import audit_models as audit_models
    from .audit.functions import audit_vectors as audit_vectors
    from .erasure.estimator import Eraser as Eraser
    from .jobs.blind.arguments import BlindArguments as BlindArguments
    from .jobs.blind.run import blind as blind
    from .jobs.eraser.arguments import EraserArguments as EraserArguments
    from .jobs.eraser.train import train_eraser as train_eraser
    from .jobs.fair.arguments import FairArguments as FairArguments
    from .jobs.fair.train import train_fair as train_fair
    from .jobs.style.arguments import StyleArguments as StyleArguments
    from .jobs.style.train import train_style as train_style
    from .jobs.swap.arguments import SwapArguments as SwapArguments
    from .jobs.swap.run import swap_test as swap_test
    from .people.masking import mask_texts as mask_texts
    from .people.twins import make_twins as make_twins
    from .training.arguments import DisentangleArguments as DisentangleArguments
    from .training.health_check import HealthCheckCallback as HealthCheckCallback
    from .training.trainer import DisentangleTrainer as DisentangleTrainer

#: Each public name that is imported when it is first used, and its module.
_LAZY_NAMES = {
    "BlindArguments": "jobs.blind.arguments",
    "DisentangleArguments": "training.arguments",
    "DisentangleTrainer": "training.trainer",
    "Eraser": "erasure.estimator",
    "EraserArguments": "jobs.eraser.arguments",
    "FairArguments": "jobs.fair.arguments",
    "HealthCheckCallback": "training.health_check",
    "StyleArguments": "jobs.style.arguments",
    "SwapArguments": "jobs.swap.arguments",
    "audit_lineup": "audit.functions",
    "audit_models": "audit.functions",
    "audit_vectors": "audit.functions",
    "blind": "jobs.blind.run",
    "make_twins": "people.twins",
    "mask_texts": "people.masking",
    "swap_test": "jobs.swap.run",
    "train_eraser": "jobs.eraser.train",
    "train_fair": "jobs.fair.train",
    "train_style": "jobs.style.train",
}
__all__ = ["RunStopped", "UsageError", "__version__", "metric_path"]
__all__ += _LAZY_NAMES


def __dir__() -> list[str]:
    return [*__all__, "models"]


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module(".models", __name__)
    if name not in _LAZY_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY_NAMES[name]}", __name__), name)


when_imported("transformers", lambda: import_module(".models", __name__))
