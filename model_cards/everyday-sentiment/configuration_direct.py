from typing import Any

from transformers import AutoConfig

from .configuration_backbone import BackboneStyleConfig


class DirectConfig(BackboneStyleConfig):
    """A pretrained encoder-decoder that was trained on pairs, and writes each sentence anew.

    Args:
        target_styles: The styles that it learned to write. It only recognises the others.
        backbone_config: In place of `backbone`, the config of a fully tuned backbone, which is stored in full.
        keep_casing: A word that stays keeps the casing that it was typed in.

    Example:
        >>> DirectConfig.from_pretrained("model_cards/detox").written_styles
    """

    model_type = "disentangle_direct"
    sub_configs = {"backbone_config": AutoConfig}  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_direct.DirectConfig",
        "AutoModel": "modeling_direct.DirectModel",
    }

    target_styles: list[str] | None = None
    backbone_config: Any = None
    keep_casing: bool = True

    @property
    def written_styles(self) -> list[str]:
        return list(self.target_styles or self.style_names)
