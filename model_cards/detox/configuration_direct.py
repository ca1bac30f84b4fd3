from typing import Any

from transformers import AutoConfig
from transformers.configuration_utils import SubConfigSpec

from .configuration_base import StyleConfig


class DirectConfig(StyleConfig):
    """A pretrained encoder-decoder that was trained on pairs, and writes each sentence anew.

    Args:
        target_styles: The styles that it learned to write. It only recognises the others.
        backbone: The Hub id or folder of a backbone that is fetched on loading, and has a LoRA adapter.
        backbone_revision: Its commit on the Hub.
        backbone_fingerprint: A hash of its weights. Any others are refused.
        backbone_config: In its place, the config of a fully tuned backbone, which is stored whole.
        hidden_size: The backbone's width.
        lowercase: The training texts were lower-cased, so the backbone reads input that way.
        keep_casing: A word that stays keeps the casing that it was typed in.
    """

    model_type = "disentangle_direct"
    keys_to_ignore_at_inference = ["latent"]  # noqa: RUF012
    sub_configs_defaults = {"backbone_config": SubConfigSpec(AutoConfig, model_type="t5", optional=True)}  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_direct.DirectConfig",
        "AutoModel": "modeling_direct.DirectModel",
    }

    target_styles: list[str] | None = None
    backbone: str | None = None
    backbone_revision: str | None = None
    backbone_fingerprint: str | None = None
    lora_rank: int = 0
    backbone_config: Any = None
    hidden_size: int = 512
    lowercase: bool = False
    keep_casing: bool = True
    pad_token_id: int | None = None
    bos_token_id: int | None = None
    eos_token_id: int | None = None

    @property
    def written_styles(self) -> list[str]:
        return list(self.target_styles or self.style_names)
