import torch

from .errors import UsageError


def choose_device(name: str | None) -> torch.device:
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is not None and name.partition(":")[0] not in ("cpu", best.type):
        raise UsageError(f"This machine has no device {name!r}. Use --device {best.type}.")
    return torch.device(name or best)
