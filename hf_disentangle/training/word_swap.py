from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from transformers import PreTrainedTokenizerBase

from ..data.counting import counts_by_label
from .terms import LossTerm

SMOOTHING = 2.0
# A token's rate in the text's style, over that plus its rate in the others: swaps start at the first, and are sure
# from the second.
NEUTRAL, TELLING = 0.6, 0.85


class WordSwap(LossTerm):
    """Input noise that stands in for parallel text. It adds no loss.

    In a share of the rows, the encoder reads other styles' telling tokens in place of the text's own, while the
    decoder must still write the original. So the decoder learns to overrule such tokens by the style that it is given.
    How much a token tells is counted from the corpus. The penalty skips these rows, whose style is mixed.
    """

    def __init__(
        self, share: float, tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], style_ids: np.ndarray, styles: int
    ) -> None:
        parts = (list(texts[start : start + 2000]) for start in range(0, len(texts), 2000))
        encoded = (ids for part in parts for ids in tokenizer(part, truncation=True)["input_ids"])
        vectorizer = CountVectorizer(analyzer=list, lowercase=False, vocabulary=range(len(tokenizer)), binary=True)
        counts = counts_by_label(vectorizer, encoded, style_ids, styles).astype(np.float32)
        counts[:, tokenizer.all_special_ids] = 0
        rates = (counts + SMOOTHING) / (counts + SMOOTHING).sum(1, keepdims=True)
        odds = rates / (rates + (rates.sum(0) - rates) / (styles - 1))
        chances = ((odds - NEUTRAL) / (TELLING - NEUTRAL)).clip(0, 1) * (counts > 0)
        telling = counts * chances
        replacements = (telling.sum(0, dtype=np.float64) - telling).clip(0).cumsum(1)
        shares = replacements / replacements[:, -1:].clip(1e-30)
        self.share, self.vocab_size = share, len(tokenizer)
        self.chances = torch.from_numpy(chances * (replacements[:, -1:] > 0))
        self.replacements = torch.from_numpy(shares + np.arange(styles)[:, None]).flatten()

    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        ids, styles = batch["input_ids"].cpu(), batch["style_ids"].cpu()
        chosen = torch.rand(len(ids)) < self.share
        swapped = chosen[:, None] & (torch.rand(ids.shape) < self.chances[styles[:, None], ids])
        owners = styles[:, None].expand_as(ids)[swapped]
        # Row s of the table runs from s to s + 1, so one search serves every style.
        places = torch.searchsorted(
            self.replacements, owners + torch.rand(len(owners), dtype=torch.float64), right=True
        )
        noisy = ids.masked_scatter(swapped, places % self.vocab_size)
        device = batch["input_ids"].device
        return {**batch, "input_ids": noisy.to(device), "skip_penalty": chosen.to(device)}
