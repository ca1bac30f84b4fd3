"""The two terms of Tian et al. (2018), which keep a rewrite's nouns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, one_hot, pad
from transformers import PreTrainedTokenizerBase

from ...data.counting import counts_by_label
from ...errors import UsageError
from ...models.configuration_soft import SoftAutoencoderConfig
from ..terms import Step
from .base import NetworkTraining, SoftTerm, Stages, TermWithNetwork

MOST_LOPSIDED = 10.0
UNRELATED = 2**0.5  # the distance between orthogonal unit vectors


def noun_table(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], style_ids: np.ndarray, vectors: Mapping[str, Any]
) -> Tensor:
    """A unit vector for each token that is a whole noun, and zeros for the rest.

    A noun far commoner in one style, such as "waste", is left out: keeping it would block the transfer.
    """
    try:
        from textblob.en.taggers import PatternTagger
    except ImportError as error:
        raise UsageError("Finding nouns needs the extra `nouns`: pip install textblob.") from error
    present, ids = np.unique(style_ids, return_inverse=True)
    vectorizer, tagger = CountVectorizer(token_pattern=r"\S+"), PatternTagger()
    counts = counts_by_label(vectorizer, texts, ids, len(present))
    totals = counts.sum(1)
    table = torch.zeros(len(tokenizer), len(next(iter(vectors.values()), [0])))
    for index, piece in enumerate(tokenizer.batch_decode([[index] for index in range(len(tokenizer))])):
        word = piece.strip().lower()
        if piece.startswith(" ") and word.isalpha() and word in vectors:
            column = vectorizer.vocabulary_.get(word)
            rates = ((0 if column is None else counts[:, column]) + 1) / totals
            if rates.max() <= MOST_LOPSIDED * rates.min() and tagger.tag(word, tokenize=False)[0][1].startswith("NN"):
                table[index] = normalize(torch.as_tensor(vectors[word]), dim=0)
    return table


class NounDistance(SoftTerm):
    """Each noun of the source should have a near one somewhere in the soft rewrite."""

    name = "noun"

    def __init__(self, weight: float, stages: Stages, nouns: Tensor) -> None:
        super().__init__(weight, stages)
        self.is_noun = nouns.any(1)
        self.nearness = (UNRELATED - torch.cdist(nouns, nouns[self.is_noun])).clamp(min=0)

    def generator_loss(self, step: Step) -> Tensor:
        ids, outputs = step.batch["input_ids"], step.outputs
        written = outputs.flipped_words[:, :, self.is_noun] * outputs.flipped_mask[:, :, None]
        distances, nouns = UNRELATED - (self.nearness[ids] @ written.transpose(1, 2)).amax(2), self.is_noun[ids]
        return ((distances * nouns).sum(1) / nouns.sum(1).clamp(min=1)).mean()


class NounLanguageModel(TermWithNetwork):
    """Soft rewrites should be likely under a language model that is given their style and the source's nouns."""

    name = "language_model"
    network: Any

    def __init__(
        self, weight: float, stages: Stages, config: SoftAutoencoderConfig, training: NetworkTraining, nouns: Tensor
    ) -> None:
        self.nouns, self.styles, self.start = nouns, len(config.style_names), config.bos_token_id
        network = nn.ModuleDict(
            {
                "table": nn.Embedding(config.vocab_size, config.embedding_size),
                "to_first_state": nn.Linear(self.styles + nouns.shape[1], config.state_size),
                "gru": nn.GRU(config.embedding_size, config.state_size, batch_first=True),
                "to_logits": nn.Linear(config.state_size, config.vocab_size),
            }
        )
        super().__init__(weight, stages, network, training)

    def logits(self, vectors: Tensor, step: Step, shift: int) -> Tensor:
        """For each position of a sentence, from its word vectors."""
        network, nouns = self.network, self.nouns[step.batch["input_ids"]]
        styles = one_hot((step.batch["style_ids"] + shift) % self.styles, self.styles)
        mean_noun = nouns.sum(1) / nouns.any(2).sum(1, keepdim=True).clamp(min=1)
        inputs = pad(vectors[:, :-1], (0, 0, 1, 0))
        inputs[:, 0] = network.table.weight[self.start]
        states, _ = network.gru(inputs, network.to_first_state(torch.cat([styles, mean_noun], 1))[None])
        return network.to_logits(states)

    def network_loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        logits = self.logits(self.network.table(step.batch["input_ids"]), step, 0)
        return cross_entropy(logits.flatten(0, 1), step.batch["labels"].flatten()), {}

    def generator_loss(self, step: Step) -> Tensor:
        words, mask = step.outputs.flipped_words, step.outputs.flipped_mask
        losses = -(words * self.logits(words @ self.network.table.weight, step, 1).log_softmax(2)).sum(2)
        return ((losses * mask).sum(1) / mask.sum(1)).mean()
