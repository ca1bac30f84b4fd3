from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..errors import UsageError, first_line
from ..models import GruStyleConfig


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turns a failure to load the model into one message."""
    if not Path(name).is_dir() and (Path(name).exists() or name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UsageError(f"There is no model folder {name}. Give a folder with a config.json, or a Hub id.")
    try:
        yield
    except UsageError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        raise UsageError(f"Cannot load the model {name}: {first_line(error)} Check the path or Hub id.") from error


def choose_device(name: str | None) -> torch.device:
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is not None and name.partition(":")[0] not in ("cpu", best.type):
        raise UsageError(f"This machine has no device {name!r}. Use --device {best.type}.")
    return torch.device(name or best)


def load_style_model(name: str, device: str | None = None) -> tuple[Any, Any]:
    with loading(name):
        model_type = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        if model_type != GruStyleConfig.model_type:
            raise UsageError(f"{name} is a {model_type} model, which has no styles. Give one made by train-style.")
        return AutoModel.from_pretrained(name).to(choose_device(device)), AutoTokenizer.from_pretrained(name)


def load_saved_run(folder: str) -> list[Any]:
    """The model in a trainer's output folder, with its head, and the tokenizer if one was saved."""
    with loading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        parts = [getattr(transformers, config.architectures[0], AutoModel).from_pretrained(folder)]
        if Path(folder, "tokenizer_config.json").is_file():
            parts.append(AutoTokenizer.from_pretrained(folder))
        return parts
