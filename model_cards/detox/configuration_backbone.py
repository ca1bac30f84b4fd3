from .configuration_base import StyleConfig


class BackboneStyleConfig(StyleConfig):
    """A rewriter over a pretrained encoder-decoder.

    Args:
        backbone: The Hub id or folder of a backbone that is fetched on loading, and has a LoRA adapter.
        backbone_revision: Its commit on the Hub.
        backbone_fingerprint: A hash of its weights. Any others are refused.
        hidden_size: Its width.
        lowercase: The training texts were lower-cased, so the backbone reads input that way.
    """

    keys_to_ignore_at_inference = ["latent"]  # noqa: RUF012

    backbone: str | None = None
    backbone_revision: str | None = None
    backbone_fingerprint: str | None = None
    lora_rank: int = 0
    hidden_size: int = 512
    lowercase: bool = False
    pad_token_id: int | None = None
    bos_token_id: int | None = None
    eos_token_id: int | None = None
