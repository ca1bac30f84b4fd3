from typing import Any

from .configuration_base import StyleConfig


class GruStyleConfig(StyleConfig):
    """A GRU autoencoder whose decoder sees one vector of the text, and a style. Sizes default to the paper's.

    Args:
        softmax_cutoffs: Where the vocabulary, sorted by frequency, is cut into tiers. Empty gives a full softmax.
        latent_noise: Standard deviation of the noise added to `z` before the decoder, in training only.
        normalize_latent: Layer-normalise `z`, so that the encoder cannot outgrow that noise.
        characters_per_token: As measured on the training text. Inputs far below it are unlike that text.

    Example:
        >>> model = GruStyleModel(GruStyleConfig(style_names=["negative", "positive"], latent_size=32))
    """

    model_type = "disentangle_gru"
    keys_to_ignore_at_inference = ["cache", "latent"]  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_gru.GruStyleConfig",
        "AutoModel": "modeling_gru.GruStyleModel",
        "AutoModelForSeq2SeqLM": "modeling_gru.GruStyleModel",
    }

    vocab_size: int = 8000
    hidden_size: int = 128
    latent_size: int = 128
    style_size: int = 8
    num_layers: int = 2
    softmax_cutoffs: list[int] | tuple[int, ...] = (192, 768, 2048, 4096)
    latent_noise: float = 0.3
    normalize_latent: bool = True
    characters_per_token: float | None = None
    tie_word_embeddings: bool = True
    is_encoder_decoder: bool = True
    use_cache: bool = True
    pad_token_id: int = 0
    bos_token_id: int = 1
    decoder_start_token_id: int = 1
    eos_token_id: int = 2

    def __post_init__(self, **kwargs: Any) -> None:
        self.softmax_cutoffs = [cutoff for cutoff in self.softmax_cutoffs if cutoff < self.vocab_size]
        super().__post_init__(**kwargs)
