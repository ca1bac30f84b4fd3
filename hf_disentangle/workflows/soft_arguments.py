from dataclasses import dataclass

from ..errors import UsageError
from ..training.arguments import option, require_at_least, require_share

SOFT = "soft_autoencoder"
TERM_WEIGHTS = (
    "classifier_weight", "discriminator_weight", "cosine_weight", "alignment_weight", "language_model_weight",
    "noun_weight",
)  # fmt: skip


@dataclass
class SoftArguments:
    """The settings of `train-style` for the soft autoencoder. `recipes/configs/architectures` has their presets."""

    architecture: str = option("gru", f"gru, or {SOFT}, which the settings from here to --filters are for.")
    embedding_size: int = option(100, "The width of its word embeddings.")
    attention: bool = option(True, "Let the decoder attend over the encoder's states.")
    first_state_layer: bool = option(True, "Pass the style and z through a layer to make the decoder's first state.")
    encoder_reads_style: bool = option(False, "Start the encoder from the text's own style.")
    scramble_input: bool = option(False, "Reverse the encoder's input, and shuffle it locally in training.")
    hard_feedback: bool = option(False, "Feed back the likeliest word when decoding softly.")
    sum_token_losses: bool = option(False, "Sum the reconstruction loss over a sentence, in place of its mean.")
    encoder_dropout: float = option(0.5, "On the encoder's input.")
    decoder_dropout: float = option(0.5, "On the decoder's input.")
    output_dropout: float = option(0.5, "On the decoder's output.")
    repeat_rare_styles: bool = option(False, "Repeat rows until every style has as many as the commonest.")
    reconstruction_share: float = option(0.0, "The share of the run before the terms count, the cosine's apart.")
    soft_temperature: float = option(1.0, "Of soft decoding, at first.")
    temperature_halvings: int = option(0, "Equal stages of the rest of the run, each of which halves it.")
    classifier_weight: float = option(0.0, "Of a style classifier on soft rewrites.")
    discriminator_weight: float = option(0.0, "Of a discriminator on z.")
    confuse_discriminator: bool = option(False, "Aim that discriminator at a tie, in place of a wrong answer.")
    cosine_weight: float = option(0.0, "Of the cosine between z and the z of soft outputs.")
    alignment_weight: float = option(0.0, "Of cross-alignment on the decoder's states.")
    language_model_weight: float = option(0.0, "Of a language model that is given the source's nouns.")
    noun_weight: float = option(0.0, "Of the distance between the nouns of source and rewrite.")
    filters: int = option(128, "For each width of the terms' convolutional networks.")

    def settle_architecture(self) -> None:
        if self.architecture not in ("gru", SOFT):
            raise UsageError(f"--architecture must be gru or {SOFT}, not {self.architecture!r}.")
        for name, field in SoftArguments.__dataclass_fields__.items():
            if self.architecture != SOFT and getattr(self, name) != field.default:
                raise UsageError(f"--{name} is a setting of --architecture {SOFT}. Add that, or leave it out.")
        require_at_least(self, 0, *TERM_WEIGHTS, "temperature_halvings")
        require_at_least(self, 1, "embedding_size", "filters")
        require_at_least(self, 0.001, "soft_temperature")
        require_share(self, "encoder_dropout", "decoder_dropout", "output_dropout", "reconstruction_share")
