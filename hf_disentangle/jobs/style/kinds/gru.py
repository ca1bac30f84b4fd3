"""The first paper's GRU autoencoder."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from ....data.corpus import MOST_COUNTED_ROWS, Corpus, sample_of
from ....errors import UsageError
from ....models.modeling_gru import GruStyleModel
from ....options import option, require_at_least, require_share
from ....training.terms import LossTerm
from ....training.word_swap import WordSwap
from .autoencoder import AutoencoderKind, AutoencoderSettings

logger = logging.getLogger(__name__)

GRU = "for --kind gru"


@dataclass
class GruSettings(AutoencoderSettings):
    latent_noise: float = option(
        0.3, "The standard deviation of the noise on z before the decoder, in training.", group=GRU
    )
    normalize_latent: bool = option(True, "Layer-normalise z.", group=GRU)
    word_swap: float = option(
        0.5, "The share of training rows whose telling tokens are swapped for other styles'.", group=GRU
    )
    tiered_softmax: bool = option(True, "Use an output layer in frequency tiers, which trains far faster.", group=GRU)
    tie_word_embeddings: bool = option(
        True, "Share one embedding table between encoder, decoder and output.", group=GRU
    )


class GruKind(AutoencoderKind):
    args: GruSettings
    name, model_class, settings = "gru", GruStyleModel, GruSettings
    defaults: ClassVar[Mapping[str, object]] = {**AutoencoderKind.defaults, "objective": "moments"}

    def settle(self) -> None:
        super().settle()
        if not self.args.whiten and not self.args.given["objective"]:
            self.args.objective = "renyi"  # the moments need whitening
        require_at_least(self.args, 0, "latent_noise")
        require_share(self.args, "word_swap")
        if self.args.schedule == "alternating" and self.args.tie_word_embeddings:
            raise UsageError("The alternating schedule trains encoder and decoder apart. Add --no_tie_word_embeddings.")

    def config_settings(self) -> dict[str, Any]:
        settings = super().config_settings() | {"tie_word_embeddings": self.args.tie_word_embeddings}
        return settings if self.args.tiered_softmax else settings | {"softmax_cutoffs": []}

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        model.config.latent_noise = self.args.latent_noise
        if self.args.schedule == "alternating" and model.config.tie_word_embeddings:
            logger.warning(
                f"{source} shares its embeddings, so the alternating schedule cannot train encoder and decoder "
                "wholly apart. For that, start from a model made with --no_tie_word_embeddings."
            )

    def terms(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, corpus: Corpus) -> list[LossTerm]:
        if not self.args.word_swap:
            return []
        counted = sample_of(corpus.train, MOST_COUNTED_ROWS, self.args.seed)
        return [WordSwap(self.args.word_swap, tokenizer, *counted, len(corpus.values))]

    def summary(self, config: PreTrainedConfig, settings: Mapping[str, Any]) -> str:
        return "It is a GRU autoencoder, whose decoder sees one vector `z` of the text, and the target style."
