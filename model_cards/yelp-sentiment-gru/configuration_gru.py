from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 1


def pipeline_entry() -> dict[str, Any]:
    """Made anew each time, since `pipeline` edits it in place."""
    return {"style-transfer": {"impl": "pipeline_style.StyleTransferPipeline", "pt": ["AutoModel"]}}


class GruStyleConfig(PreTrainedConfig):
    """A GRU autoencoder whose decoder sees one vector of the text, and a style. Sizes default to the paper's.

    Args:
        style_names: The attribute's values, in the order of their ids.
        softmax_cutoffs: Where the vocabulary, sorted by frequency, is cut into tiers. Empty gives a full softmax.
        latent_noise: Standard deviation of the noise added to `z` before the decoder, in training only.
        normalize_latent: Layer-normalise `z`, so that the encoder cannot outgrow that noise.
        characters_per_token: As measured on the training text. Inputs far below it are unlike that text.
    """

    model_type = "disentangle_gru"
    keys_to_ignore_at_inference = ["cache", "latent"]  # noqa: RUF012

    format_version: int = FORMAT_VERSION
    style_names: list[str] | tuple[str, ...] = ("0", "1")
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
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format version {self.format_version}, and this code reads up to {FORMAT_VERSION}. "
                "Upgrade hf-disentangle."
            )
        self.style_names = list(self.style_names)
        self.softmax_cutoffs = [cutoff for cutoff in self.softmax_cutoffs if cutoff < self.vocab_size]
        super().__post_init__(**kwargs)
        # These let a saved model load where the package is not installed.
        self.auto_map = {
            "AutoConfig": "configuration_gru.GruStyleConfig",
            "AutoModel": "modeling_gru.GruStyleModel",
            "AutoModelForSeq2SeqLM": "modeling_gru.GruStyleModel",
        }
        # With this entry, `pipeline` runs the folder's code. The installed package has registered its own instead.
        self.__dict__.pop("custom_pipelines", None)
        if __name__.startswith("transformers_modules."):
            self.custom_pipelines = pipeline_entry()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"custom_pipelines": pipeline_entry()}

    def style_id(self, name: object) -> int:
        """The id of a style's name, in any case."""
        folded = [style.casefold() for style in self.style_names]
        wanted = str(name).strip().casefold()
        if wanted not in folded:
            raise ValueError(f"The model has no style {name!r}. Choose one of: {', '.join(self.style_names)}.")
        return folded.index(wanted)
