"""The autoencoder behind the second paper's architectures, with a loss term for each weight above zero."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from datasets import Dataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback

from ....data.corpus import MOST_COUNTED_ROWS, Corpus, sample_of
from ....errors import UsageError
from ....metrics.content import learn_vectors
from ....models.modeling_soft import SoftAutoencoderModel
from ....options import option, require_at_least, require_share
from ....training.soft.base import NetworkTraining, Stages
from ....training.soft.content import NounDistance, NounLanguageModel, noun_table
from ....training.soft.convolutional import CrossAlignment, StyleClassifier
from ....training.soft.latent import LatentCosine, LatentDiscriminator
from ....training.terms import LossTerm, separate_randomness
from .autoencoder import AutoencoderKind, AutoencoderSettings

SOFT = "soft_autoencoder"
TERM_WEIGHTS = (
    "classifier_weight", "discriminator_weight", "cosine_weight", "alignment_weight", "language_model_weight",
    "noun_weight",
)  # fmt: skip

GROUP = "for --kind soft_autoencoder"


@dataclass
class SoftSettings(AutoencoderSettings):
    """`recipes/configs/architectures` has their presets."""

    embedding_size: int = option(100, "The width of its word embeddings.", group=GROUP)
    attention: bool = option(True, "Let the decoder attend over the encoder's states.", group=GROUP)
    first_state_layer: bool = option(
        True, "Pass the style and z through a layer to make the decoder's first state.", group=GROUP
    )
    encoder_reads_style: bool = option(False, "Start the encoder from the text's own style.", group=GROUP)
    scramble_input: bool = option(
        False, "Reverse the encoder's input, and shuffle it locally in training.", group=GROUP
    )
    hard_feedback: bool = option(False, "Feed back the likeliest word when decoding softly.", group=GROUP)
    sum_token_losses: bool = option(
        False, "Sum the reconstruction loss over a sentence, in place of its mean.", group=GROUP
    )
    encoder_dropout: float = option(0.5, "On the encoder's input.", group=GROUP)
    decoder_dropout: float = option(0.5, "On the decoder's input.", group=GROUP)
    output_dropout: float = option(0.5, "On the decoder's output.", group=GROUP)
    repeat_rare_styles: bool = option(False, "Repeat rows until every style has as many as the commonest.", group=GROUP)
    reconstruction_share: float = option(
        0.0, "The share of the run before the terms count, the cosine's apart.", group=GROUP
    )
    soft_temperature: float = option(1.0, "Of soft decoding, at first.", group=GROUP)
    temperature_halvings: int = option(0, "Equal stages of the rest of the run, each of which halves it.", group=GROUP)
    classifier_weight: float = option(0.0, "Of a style classifier on soft rewrites.", group=GROUP)
    discriminator_weight: float = option(0.0, "Of a discriminator on z.", group=GROUP)
    confuse_discriminator: bool = option(
        False, "Aim that discriminator at a tie, in place of a wrong answer.", group=GROUP
    )
    cosine_weight: float = option(0.0, "Of the cosine between z and the z of soft outputs.", group=GROUP)
    alignment_weight: float = option(0.0, "Of cross-alignment on the decoder's states.", group=GROUP)
    language_model_weight: float = option(0.0, "Of a language model that is given the source's nouns.", group=GROUP)
    noun_weight: float = option(0.0, "Of the distance between the nouns of source and rewrite.", group=GROUP)
    filters: int = option(128, "For each width of the terms' convolutional networks.", group=GROUP)


class SoftKind(AutoencoderKind):
    args: SoftSettings
    name, model_class, settings = SOFT, SoftAutoencoderModel, SoftSettings
    unused = (*AutoencoderKind.unused, "hidden_size", "num_layers")
    defaults: ClassVar[Mapping[str, object]] = {**AutoencoderKind.defaults, "objective": "none"}

    def settle(self) -> None:
        args = self.args
        super().settle()
        if args.schedule == "alternating" or (args.streaming and args.repeat_rare_styles):
            raise UsageError(f"The {SOFT} takes no --schedule, and cannot --repeat_rare_styles of a stream.")
        require_at_least(args, 0, *TERM_WEIGHTS, "temperature_halvings")
        require_at_least(args, 1, "embedding_size", "filters")
        require_at_least(args, 0.001, "soft_temperature")
        require_share(args, "encoder_dropout", "decoder_dropout", "output_dropout", "reconstruction_share")

    def rows(self, corpus: Corpus, tokenizer: PreTrainedTokenizerBase) -> tuple[Dataset, Dataset]:
        training, validation = super().rows(corpus, tokenizer)
        return with_equal_styles(training) if self.args.repeat_rare_styles else training, validation

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.args.reconstruction_share, self.args.soft_temperature, self.args.temperature_halvings)

    def terms(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, corpus: Corpus) -> list[LossTerm]:
        args, config, stages, terms = self.args, model.config, self.stages, list[LossTerm]()
        training = NetworkTraining(args.device, args.learning_rate, (args.adam_beta1, args.adam_beta2))
        if args.language_model_weight or args.noun_weight:
            texts, style_ids = sample_of(corpus.train, MOST_COUNTED_ROWS, args.seed)
            nouns = noun_table(tokenizer, texts, style_ids, learn_vectors(texts, args.seed)).to(args.device)
        with separate_randomness(args.device, args.seed):
            if weight := args.classifier_weight:
                terms.append(StyleClassifier(weight, stages, config, training, args.filters))
            if weight := args.discriminator_weight:
                terms.append(LatentDiscriminator(weight, stages, config, training, args.confuse_discriminator))
            if weight := args.alignment_weight:
                terms.append(CrossAlignment(weight, stages, config, training, args.filters))
            if weight := args.language_model_weight:
                terms.append(NounLanguageModel(weight, stages, config, training, nouns))
        if args.cosine_weight:
            terms.append(LatentCosine(args.cosine_weight, stages))
        if args.noun_weight:
            terms.append(NounDistance(args.noun_weight, stages, nouns))
        return terms

    def callbacks(self) -> list[TrainerCallback]:
        return [self.stages]

    def summary(self, config: PreTrainedConfig, settings: Mapping[str, Any]) -> str:
        attending = (
            "\nIt also attends over the encoder's states, so the attackers below read their mean together with `z`."
        )
        return (
            "It is a GRU autoencoder trained with soft decoding. "
            f"Its decoder sees one vector `z` of the text and the target style.{attending if config.attention else ''}"
        )


def with_equal_styles(rows: Dataset) -> Dataset:
    styles = np.array(rows["style_ids"][:])
    most = np.bincount(styles).max()
    repeated = [np.resize(np.flatnonzero(styles == style), most) for style in np.unique(styles)]
    return rows.select(np.concatenate(repeated))
