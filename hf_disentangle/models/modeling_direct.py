"""One encoder-decoder that writes a sentence in a style. Its encoder also judges the style of sentences and words."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm
from transformers import GenerationConfig, PreTrainedTokenizerBase

from .backbone_style import BackboneStyleModel, BackboneStyleOutput
from .configuration_base import IGNORED_LABEL
from .configuration_direct import DirectConfig
from .direct_rewriter import DirectRewriter
from .pooling import mean_state
from .rewrite_status import Judge
from .sentences import sentences_of
from .style_model import Rewriter

SENTENCE_WEIGHT, WORD_WEIGHT = 0.25, 1.0  # of the judges' losses, beside the rewrite's
GENERATION_TOKENS = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")


class DirectModel(BackboneStyleModel):
    """A pretrained encoder-decoder that was tuned on pairs of texts, and writes each sentence anew.

    `train-style` makes one, and the `style-transfer` pipeline runs it with all checks. `forward` returns the mean
    of the encoder's states as `latent`, and with labels the `loss`. `generate(**inputs, style=NAME)` returns token ids.

    Args:
        config: A `DirectConfig`.

    Example:
        >>> rewrite = pipeline("style-transfer", "model_cards/everyday-sentiment")
        >>> rewrite("The food was cold.", to="positive")
    """

    config_class = DirectConfig
    supports_gradient_checkpointing = True
    described_as, rewrite_flags = "a direct rewriter", ("num_beams", "bf16")

    def __init__(self, config: DirectConfig) -> None:
        super().__init__(config)
        self.word_head = nn.Linear(config.hidden_size, len(config.style_names) + 1)  # the last is for no style
        self.post_init()

    def rewriter(self, tokenizer: PreTrainedTokenizerBase, **generation: Any) -> Rewriter:
        """The other options go to `generate`."""
        return DirectRewriter(self, tokenizer, **generation)

    def style_judge(self, tokenizer: PreTrainedTokenizerBase) -> Judge:
        return DirectRewriter(self, tokenizer).judge

    def splitter(self, tokenizer: PreTrainedTokenizerBase) -> Callable[[str], list[str]]:
        read = DirectRewriter(self, tokenizer).read
        return lambda text: [read(part).reading()[0] for part in sentences_of(text or " ")]

    def judge(self, states: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each sentence's style, and of the style that each token carries."""
        scaled = layer_norm(states.to(self.style_head.weight.dtype), states.shape[2:])
        return self.style_head(mean_state(scaled, attention_mask)).float(), self.word_head(scaled).float()

    def generate(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        style: object = None,
        style_ids: Tensor | None = None,
        states: Tensor | None = None,
        **settings: Any,
    ) -> Any:
        """The backbone's own `generate`, greedy by default, in the style of this name. It checks nothing."""
        if states is None:
            assert input_ids is not None
            attention_mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
            states = self.encode(input_ids, attention_mask)
        if style_ids is None:
            style_ids = torch.full((len(states),), self.config.target_id(style), device=self.device)
        # A backbone's own defaults suit its pretraining: BART's forbid any phrase to repeat.
        tokens = {name: getattr(self.backbone.config, name, None) for name in GENERATION_TOKENS}
        self.backbone.generation_config = GenerationConfig(**tokens)
        if "max_length" not in settings:
            settings.setdefault("max_new_tokens", 2 * states.shape[1] + 8)
        return self.backbone.generate(
            encoder_outputs=self.in_style(states, style_ids), attention_mask=attention_mask, **settings
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        style_ids: Tensor | None = None,
        labels: Tensor | None = None,
        original: dict[str, Tensor] | None = None,
        rewritten: dict[str, Tensor] | None = None,
        **kwargs: Any,
    ) -> BackboneStyleOutput:
        """`labels` are the rewrites in `style_ids`. The judges learn from `original` and `rewritten`."""
        states, loss = self.encode(input_ids, attention_mask), None
        if labels is not None:
            assert style_ids is not None
            logits = self.forced_logits(states, attention_mask, style_ids, labels)
            loss = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED_LABEL)
        if loss is not None and original and rewritten:
            mask = rewritten["attention_mask"]
            loss = loss + self.judging_loss(states, attention_mask, original)
            loss = loss + self.judging_loss(self.encode(rewritten["input_ids"], mask), mask, rewritten)
        return BackboneStyleOutput(loss=loss, latent=mean_state(states, attention_mask))

    def judging_loss(self, states: Tensor, attention_mask: Tensor, truth: dict[str, Tensor]) -> Tensor:
        of_sentences, of_tokens = self.judge(states, attention_mask)
        words = cross_entropy(of_tokens.flatten(0, 1), truth["token_styles"].flatten(), ignore_index=IGNORED_LABEL)
        return (SENTENCE_WEIGHT * cross_entropy(of_sentences, truth["style_ids"]) + WORD_WEIGHT * words) / 2
