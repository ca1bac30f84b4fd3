from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from .. import models
from ..data.hub_access import offline_if_unreachable
from ..devices import choose_device
from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError, first_line
from ..models.configuration_base import StyleConfig
from ..models.pinned_backbone import BackboneError
from .adapter_folder import backbone_named_in, is_classifier_adapter, load_classifier_adapter


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turns a failure to load the model into one message."""
    if not Path(name).is_dir() and (Path(name).exists() or name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UsageError(f"There is no model folder {name}. Give a folder with a config.json, or a Hub id.")
    try:
        is_local = Path(name).is_dir() and Path(backbone_named_in(name) or name).is_dir()
        with nullcontext() if is_local else offline_if_unreachable():
            yield
    except UsageError:
        raise
    except BackboneError as error:
        raise UsageError(f"Cannot load the model {name}. {error}") from error
    except (OSError, ValueError, SafetensorError) as error:
        place = "" if Path(name).is_dir() else "There is no such folder, so it was taken for a Hub id. "
        cause = place + first_line(error)
        raise UsageError(f"Cannot load the model {name}: {cause} Check the path or Hub id.") from error
    except (LookupError, TypeError, RuntimeError) as error:
        if not Path(name, ERASER_CONFIG).is_file():
            raise
        raise UsageError(f"The eraser {name} is damaged: {first_line(error)} Restore it, or fit it again.") from error


def load_style_model(name: str, device: str | None = None) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    with loading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not isinstance(config, StyleConfig):
            raise UsageError(
                f"{name} is a {config.model_type} model, which has no styles. Give one made by train-style."
            )
        return AutoModel.from_pretrained(name).to(choose_device(device)), AutoTokenizer.from_pretrained(name)


def load_rewriter(
    name: str, device: str | None = None, bf16: bool = False
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A style model that will not be trained further."""
    model, tokenizer = load_style_model(name, device)
    return model.for_inference(bf16), tokenizer


def load_saved_run(folder: str) -> list[PreTrainedModel | PreTrainedTokenizerBase]:
    """The model in a trainer's output folder, with its head, and the tokenizer if one was saved."""
    with loading(folder):
        if is_classifier_adapter(folder):
            parts = [load_classifier_adapter(folder)]
        else:
            name = AutoConfig.from_pretrained(folder, trust_remote_code=False).architectures[0]
            parts = [(getattr(models, name, None) or getattr(transformers, name, AutoModel)).from_pretrained(folder)]
        if Path(folder, "tokenizer_config.json").is_file():
            parts.append(AutoTokenizer.from_pretrained(folder))
        return parts
