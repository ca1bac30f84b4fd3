"""Composes a soft autoencoder's run from its settings: a term for each weight above zero."""

from typing import Any

import numpy as np

from ..data.corpus import Corpus, sample_of
from ..metrics.content import learn_vectors
from ..training.soft.base import Stages
from ..training.soft.content import LanguageModel, NounDistance, noun_table
from ..training.soft.convolutional import CrossAlignment, StyleClassifier
from ..training.soft.latent import LatentCosine, LatentDiscriminator
from ..training.terms import LossTerm, separate_randomness
from .starting_models import MOST_COUNTED_ROWS
from .style_arguments import StyleArguments


def soft_terms(args: StyleArguments, config: Any, tokenizer: Any, corpus: Corpus) -> tuple[list[LossTerm], Stages]:
    stages, terms = (
        Stages(args.reconstruction_share, args.soft_temperature, args.temperature_halvings),
        list[LossTerm](),
    )
    if args.language_model_weight or args.noun_weight:
        texts, style_ids = sample_of(corpus.train, MOST_COUNTED_ROWS, args.seed)
        nouns = noun_table(tokenizer, texts, style_ids, learn_vectors(texts, args.seed)).to(args.device)
    with separate_randomness(args.device, args.seed):
        for weight, kind in (
            (args.classifier_weight, StyleClassifier),
            (args.discriminator_weight, LatentDiscriminator),
            (args.alignment_weight, CrossAlignment),
        ):
            if weight:
                terms.append(kind(weight, stages, config, args))
        if args.language_model_weight:
            terms.append(LanguageModel(args.language_model_weight, stages, config, args, nouns))
    if args.cosine_weight:
        terms.append(LatentCosine(args.cosine_weight, stages))
    if args.noun_weight:
        terms.append(NounDistance(args.noun_weight, stages, nouns))
    return terms, stages


def with_equal_styles(rows: Any) -> Any:
    styles = np.array(rows["style_ids"][:])
    most = np.bincount(styles).max()
    return rows.select(
        np.concatenate([np.resize(np.flatnonzero(styles == style), most) for style in np.unique(styles)])
    )
