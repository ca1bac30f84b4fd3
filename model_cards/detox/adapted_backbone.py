"""A model over a pretrained backbone, which stores only what was trained and fetches the rest."""

from os import PathLike
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load_file
from transformers import AutoModel, PreTrainedModel
from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

from .pinned_backbone import load_pinned

ACCESS_SETTINGS = ("cache_dir", "force_download", "local_files_only", "proxies", "token")


class AdaptedModel(PreTrainedModel):
    """The config's `backbone` is a Hub id or a folder, and its `lora_rank` is 0 for a frozen one.

    A backbone that the subclass builds itself is stored in full.
    """

    backbone_class: ClassVar[Any] = AutoModel
    backbone_attention: ClassVar[str | None] = None
    _keys_to_ignore_on_load_unexpected = [r"^backbone\..*\.lora_"]  # noqa: RUF012
    backbone: PreTrainedModel

    def fetch_backbone(self, **access: Any) -> None:
        backbone = load_pinned(self.config, self.backbone_class, self.backbone_attention, **access)
        if self.dtype != torch.float32:  # loaded anew, since a cast would not spare the layers that need float32
            settings = {"revision": self.config.backbone_revision, "attn_implementation": self.backbone_attention}
            backbone = self.backbone_class.from_pretrained(self.config.backbone, dtype=self.dtype, **settings, **access)
        backbone.requires_grad_(False)
        if rank := self.config.lora_rank:
            try:  # in a try block, or loading would demand peft of models without an adapter too
                from peft import LoraConfig, inject_adapter_in_model
            except ImportError as error:
                raise ImportError("This model is a LoRA adapter. Run `pip install peft`.") from error
            inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"), backbone)
        self.backbone = backbone.to(self.device).eval()
        self.fetched_keys = {f"backbone.{key}" for key in backbone.state_dict() if ".lora_" not in key}

    def train(self, mode: bool = True) -> Self:
        """A fetched backbone runs without dropout, which an adapter hardly needs and a CPU is slow at."""
        super().train(mode)
        if hasattr(self, "fetched_keys"):
            self.backbone.eval()
        return self

    def hold_frozen_weights_in(self, dtype: torch.dtype) -> None:
        """For mixed precision, which would otherwise cast them anew at every call."""
        for parameter in self.backbone.parameters():
            if not parameter.requires_grad:
                parameter.data = parameter.data.to(dtype)
        for layer in self.backbone.modules():
            if hasattr(layer, "lora_A"):
                layer.cast_input_dtype_enabled = False

    def for_inference(self) -> Self:
        """Folds the adapter into the backbone's weights, which runs faster. Do not train afterwards."""
        for layer in self.backbone.modules():
            if hasattr(layer, "lora_A") and not layer.merged:
                layer.merge()
        return self.eval()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | PathLike[str], *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if hasattr(model, "backbone"):
            return loaded
        access = {name: kwargs[name] for name in ACCESS_SETTINGS if name in kwargs}
        model.fetch_backbone(**access)
        if model.config.lora_rank:
            place = {name: kwargs[name] for name in ("revision", "subfolder") if name in kwargs}
            weights = load_file(cached_file(pretrained_model_name_or_path, SAFE_WEIGHTS_NAME, **access, **place))
            if set(model.load_state_dict(weights, strict=False).missing_keys) - model.fetched_keys:
                raise ValueError(f"The saved adapter does not fit the backbone {model.config.backbone}.")
        return loaded

    def save_pretrained(
        self,
        save_directory: str | PathLike[str],
        *args: Any,
        state_dict: dict[str, torch.Tensor] | None = None,
        **kwargs: Any,
    ) -> None:
        fetched = getattr(self, "fetched_keys", ())
        trained = {key: value for key, value in (state_dict or self.state_dict()).items() if key not in fetched}
        super().save_pretrained(save_directory, *args, state_dict=trained, **kwargs)
