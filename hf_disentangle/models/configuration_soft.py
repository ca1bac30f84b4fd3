from .configuration_base import StyleConfig


class SoftAutoencoderConfig(StyleConfig):
    """The one model behind the eight architectures that Shibaev et al. (2023) compare. Defaults are their baseline's.

    Both GRUs are `style_size + latent_size` wide.

    Args:
        attention: The decoder also attends over the encoder's states.
        first_state_layer: A linear layer makes the decoder's first state from the style and `z`.
        encoder_reads_style: The encoder's first state holds the text's style.
        scramble_input: The encoder reads the words in reverse, and slightly shuffled in training.
        hard_feedback: Soft decoding feeds back the likeliest word, and not the mix of all.
        sum_token_losses: A text's loss is the sum over its tokens, and not their mean.

    Example:
        >>> model = SoftAutoencoderModel(SoftAutoencoderConfig(style_names=["negative", "positive"], attention=False))
    """

    model_type = "disentangle_soft_autoencoder"
    keys_to_ignore_at_inference = ["cache", "latent"]  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_soft.SoftAutoencoderConfig",
        "AutoModel": "modeling_soft.SoftAutoencoderModel",
    }

    vocab_size: int = 8000
    embedding_size: int = 100
    latent_size: int = 500
    style_size: int = 200
    attention: bool = True
    first_state_layer: bool = True
    encoder_reads_style: bool = False
    scramble_input: bool = False
    hard_feedback: bool = False
    sum_token_losses: bool = False
    encoder_dropout: float = 0.5
    decoder_dropout: float = 0.5
    output_dropout: float = 0.5
    characters_per_token: float | None = None
    is_encoder_decoder: bool = True
    use_cache: bool = True
    pad_token_id: int = 0
    bos_token_id: int = 1
    decoder_start_token_id: int = 1
    eos_token_id: int = 2

    @property
    def state_size(self) -> int:
        return self.style_size + self.latent_size
