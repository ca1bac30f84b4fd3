"""An autoencoder's judge of style, which needs no weights of its own: it asks which style rebuilds a text best."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from .rewrite_status import Judgement
from .sentences import Sentence, words_of_tokens

TELLING_NATS = 2.0  # a word that is this much likelier in one style plainly speaks for it
TOKENS_PER_CALL = 2048  # each has a logit for the whole vocabulary


@torch.inference_mode()
def judge_by_likelihood(
    model: Any, tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], targets: Sequence[int]
) -> list[Judgement]:
    encoded = tokenizer(list(texts), padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt")
    input_ids, mask = (encoded[name].to(model.device) for name in ("input_ids", "attention_mask"))
    parts = torch.arange(len(texts)).split(max(1, TOKENS_PER_CALL // mask.shape[1]))
    by_style = torch.cat([token_likelihoods(model, input_ids[rows], mask[rows]) for rows in parts]).cpu().numpy()
    judgements = []
    for text, target, likelihoods, offsets in zip(
        texts, targets, by_style, encoded["offset_mapping"].tolist(), strict=True
    ):
        others = np.delete(likelihoods, target, 0)
        gains = likelihoods[target] - others[others.sum(1).argmax()]
        sentence = Sentence.of(text)
        owners = np.array(words_of_tokens([end for _, end in sentence.places], offsets))
        by_word = np.bincount(owners + 1, gains, len(sentence.words) + 1)[1:] / TELLING_NATS
        towards, against = by_word.clip(0, 1).tolist(), (-by_word).clip(0, 1).tolist()
        judgements.append(Judgement(float(gains.sum()), sentence.words, towards, against))
    return judgements


def token_likelihoods(model: Any, input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Log-probabilities by row, style and token."""
    shifted, found = model.prepare_decoder_input_ids_from_labels(input_ids), []
    for style in range(len(model.config.style_names)):
        style_ids = torch.full_like(input_ids[:, 0], style)
        logits = model(
            input_ids, mask, style_ids=style_ids, source_style_ids=style_ids, decoder_input_ids=shifted
        ).logits
        found.append(logits.float().log_softmax(2).gather(2, input_ids[..., None])[..., 0] * mask)
    return torch.stack(found, 1)
