from typing import Any

from transformers import AutoConfig

from .configuration_base import VersionedConfig


class FairConfig(VersionedConfig):
    """A classifier whose head sees one narrow vector `z` of the text.

    Args:
        backbone: The Hub id or folder of an encoder that is fetched on loading: frozen, or with a LoRA adapter.
        backbone_revision: Its commit on the Hub.
        backbone_fingerprint: A hash of its weights. Any others are refused.
        backbone_config: In its place, the config of a fully tuned encoder, which is stored in full.
        gru: In place of both, the sizes of the first paper's GRU encoder.
        pooling: How a pretrained encoder's states become features, by sentence-transformers' names.
        prompt: What the saved tokenizer puts before each text.
        unpooled_tokens: How many first tokens the pooling leaves out, for an encoder that skips its prompt.
        blinded_rows: How many rows of a fetched encoder's embedding matrix are stored here, and replace its own.
        feature_size: The width of the features, which a perceptron maps to `z`.
        feature_dropout: On the features, for the task's loss.
        penalty_dropout: The same, for the `z` that the penalty sees.

    Example:
        >>> FairConfig.from_pretrained("model_cards/amazon-sentiment-fair").latent_size
    """

    model_type = "disentangle_fair"
    keys_to_ignore_at_inference = ["latent"]  # noqa: RUF012
    sub_configs = {"backbone_config": AutoConfig}  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_fair.FairConfig",
        "AutoModel": "modeling_fair.FairModel",
        "AutoModelForSequenceClassification": "modeling_fair.FairForSequenceClassification",
    }

    backbone: str | None = None
    lora_rank: int = 0
    backbone_config: Any = None
    gru: dict[str, Any] | None = None
    feature_size: int = 128
    perceptron_size: int = 128
    latent_size: int = 4
    feature_dropout: float = 0.3
    penalty_dropout: float = 0.0
    characters_per_token: float | None = None
    pad_token_id: int | None = None
    bos_token_id: int | None = None
    eos_token_id: int | None = None
    backbone_revision: str | None = None
    backbone_fingerprint: str | None = None
    pooling: list[str] | tuple[str, ...] = ("mean",)
    prompt: str = ""
    unpooled_tokens: int = 0
    blinded_rows: int = 0
    blinded_width: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        kwargs.pop("hidden_size", None)
        self.pooling = list(self.pooling)
        super().__post_init__(**kwargs)

    @property
    def hidden_size(self) -> int:
        """The width of an embedding, as sentence-transformers asks for it."""
        return self.latent_size
