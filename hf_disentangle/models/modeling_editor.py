"""One adapted encoder-decoder with three skills: to fill masked spans in a style, to judge a sentence's style, and to
judge its fluency, which is filling in a wholly masked sentence."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import PreTrainedTokenizerBase

from .backbone_style import BackboneStyleModel, BackboneStyleOutput
from .configuration_base import IGNORED_LABEL
from .configuration_editor import EditorConfig
from .editor_search import Editor
from .editor_spans import TellingPhrases
from .pooling import mean_state
from .rewrite_status import Judge
from .style_model import Rewriter


class EditorModel(BackboneStyleModel):
    """A pretrained encoder-decoder that replaces only the words that tell a sentence's style.

    `train-style` makes one, and the `style-transfer` pipeline runs it with all checks. `forward` returns the mean
    of the encoder's states as `latent`, and with labels the `loss`.

    Args:
        config: An `EditorConfig`.

    Example:
        >>> rewrite = pipeline("style-transfer", "model_cards/yelp-sentiment-editor")
        >>> rewrite("The food was cold.", to="positive")
    """

    config_class = EditorConfig
    described_as, rewrite_flags = "an editor", ("strength", "fast", "candidates", "bf16")
    new_word_nats = 12.0  # it puts in opposites, which the rest of a sentence makes unlikely however well they read

    def __init__(self, config: EditorConfig) -> None:
        super().__init__(config)
        self.phrases = TellingPhrases(config.phrase_count, len(config.style_names))
        self.post_init()

    def editor(self, tokenizer: PreTrainedTokenizerBase, strength: float = 1.0, fast: bool = False) -> Editor:
        """Called with texts and target style ids, it gives each text's rewrites."""
        return Editor(self, tokenizer, strength, fast)

    def rewriter(
        self,
        tokenizer: PreTrainedTokenizerBase,
        *,
        num_return_sequences: int = 1,
        strength: float = 1.0,
        fast: bool = False,
    ) -> Rewriter:
        edit = self.editor(tokenizer, strength, fast)
        return lambda rows: edit([row.text for row in rows], [row.target for row in rows], num_return_sequences)

    def style_judge(self, tokenizer: PreTrainedTokenizerBase) -> Judge:
        return self.editor(tokenizer).judge

    def splitter(self, tokenizer: PreTrainedTokenizerBase) -> Callable[[str], list[str]]:
        """Each sentence, with its telling words masked."""
        return self.editor(tokenizer).first_templates

    def style_logits(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        pooled = mean_state(self.encode(input_ids, attention_mask), attention_mask)
        return self.style_head(nn.functional.layer_norm(pooled, pooled.shape[1:]).to(self.style_head.weight.dtype))

    def token_losses(self, states: Tensor, attention_mask: Tensor | None, style_ids: Tensor, labels: Tensor) -> Tensor:
        """Labels begin with a mark, which is given and so costs nothing."""
        logits = self.forced_logits(states, attention_mask, style_ids, labels)[:, 1:]
        targets, losses = labels[:, 1:], torch.zeros(labels[:, 1:].shape, device=labels.device)
        real = targets != IGNORED_LABEL
        return losses.masked_scatter(real, cross_entropy(logits[real].float(), targets[real], reduction="none"))

    def sentence_losses(self, labels: Tensor, style_ids: Tensor) -> Tensor:
        """Each token's loss when the whole sentence is masked."""
        blank = torch.stack([labels[0, 0], labels.new_tensor(self.backbone.config.eos_token_id)])[None]
        return self.token_losses(self.encode(blank, torch.ones_like(blank)), None, style_ids, labels)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        style_ids: Tensor | None = None,
        labels: Tensor | None = None,
        unmasked: dict[str, Tensor] | None = None,
        **kwargs: Any,
    ) -> BackboneStyleOutput:
        """`input_ids` are masked sentences, and `labels` their fills. `unmasked` has sentences for the judges."""
        states, loss = self.encode(input_ids, attention_mask), None
        if labels is not None:
            assert style_ids is not None
            # Most fills are far shorter than the batch's longest, so they are decoded in groups by length.
            lengths = (labels != IGNORED_LABEL).sum(1)
            losses = [
                self.token_losses(
                    states[rows], attention_mask[rows], style_ids[rows], labels[rows, : lengths[rows[-1]]]
                )
                for rows in lengths.argsort(stable=True).tensor_split([len(labels) // 2, len(labels) * 5 // 6])
                if len(rows)
            ]
            loss = mean_loss(torch.stack([part.sum() for part in losses]), labels)
        if loss is not None and unmasked is not None:
            logits = self.style_logits(unmasked["input_ids"], unmasked["attention_mask"])
            fluency = mean_loss(
                self.sentence_losses(unmasked["labels"], unmasked["label_style_ids"]), unmasked["labels"]
            )
            loss = loss + cross_entropy(logits.float(), unmasked["style_ids"]) + fluency / 2
        return BackboneStyleOutput(loss=loss, latent=mean_state(states, attention_mask))


def mean_loss(losses: Tensor, labels: Tensor) -> Tensor:
    return losses.sum() / (labels[:, 1:] != IGNORED_LABEL).sum()
