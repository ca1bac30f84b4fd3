"""One adapted encoder-decoder with three skills: to fill masked spans in a style, to judge a sentence's style, and to
judge its fluency, which is filling in a wholly masked sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM, PreTrainedTokenizerBase
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .adapted_backbone import AdaptedModel
from .configuration_editor import EditorConfig
from .editor_search import Editor
from .editor_spans import TellingPhrases
from .generation_style import IGNORED_LABEL
from .pipeline_style import StyleTransferPipeline  # noqa: F401 (a save copies the files imported here)
from .pooling import mean_state
from .rewrite_status import Judge
from .style_model import Rewriter, StyleModel


@dataclass
class EditorOutput(ModelOutput):
    """`latent` is the mean of the encoder's states, which are all that the decoder sees of the text."""

    loss: Tensor | None = None
    latent: Tensor | None = None


class EditorModel(AdaptedModel, StyleModel):
    config_class = EditorConfig
    backbone_class = AutoModelForSeq2SeqLM
    backbone_attention = "eager"  # on single sentences, the fused kernel is slower
    described_as, rewrite_flags = "an editor", ("strength", "fast", "candidates", "bf16")
    cuts_texts, sees_tokens = False, True

    def __init__(self, config: EditorConfig) -> None:
        super().__init__(config)
        styles = len(config.style_names)
        self.embed_styles = nn.Embedding(styles, config.hidden_size)
        self.style_head = nn.Linear(config.hidden_size, styles)
        self.phrases = TellingPhrases(config.phrase_count, styles)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            init.zeros_(tensor)

    def editor(self, tokenizer: PreTrainedTokenizerBase, strength: float = 1.0, fast: bool = False) -> Editor:
        """Called with texts and target style ids, it gives each text's rewrites."""
        return Editor(self, tokenizer, strength, fast)

    def rewriter(
        self,
        tokenizer: PreTrainedTokenizerBase,
        *,
        tidy: bool = False,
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

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        states = self.encode(input_ids, attention_mask)
        return [own[mask.bool()] for own, mask in zip(states, attention_mask, strict=True)]

    def for_inference(self, bf16: bool = False) -> Self:
        super().for_inference().backbone.to(torch.bfloat16 if bf16 else self.dtype)
        return self

    def encode(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.backbone.get_encoder()(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    def in_style(self, states: Tensor, style_ids: Tensor) -> BaseModelOutput:
        """Added to every state, the style reaches each decoder layer wherever it attends, and never the encoder."""
        return BaseModelOutput(last_hidden_state=states + self.embed_styles(style_ids)[:, None].to(states.dtype))

    def style_logits(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        pooled = mean_state(self.encode(input_ids, attention_mask), attention_mask)
        return self.style_head(nn.functional.layer_norm(pooled, pooled.shape[1:]).to(self.style_head.weight.dtype))

    def token_losses(self, states: Tensor, attention_mask: Tensor | None, style_ids: Tensor, labels: Tensor) -> Tensor:
        """Labels begin with a mark, which is given and so costs nothing."""
        logits = self.backbone(
            encoder_outputs=self.in_style(states, style_ids),
            attention_mask=attention_mask,
            decoder_input_ids=self.backbone.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits[:, 1:]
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
        whole: dict[str, Tensor] | None = None,
        **kwargs: Any,
    ) -> EditorOutput:
        """`input_ids` are masked sentences, and `labels` their fills. `whole` has sentences for the other skills."""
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
        if loss is not None and whole is not None:
            logits = self.style_logits(whole["input_ids"], whole["attention_mask"])
            fluency = mean_loss(self.sentence_losses(whole["labels"], whole["label_style_ids"]), whole["labels"])
            loss = loss + cross_entropy(logits.float(), whole["style_ids"]) + fluency / 2
        return EditorOutput(loss=loss, latent=mean_state(states, attention_mask))


def mean_loss(losses: Tensor, labels: Tensor) -> Tensor:
    return losses.sum() / (labels[:, 1:] != IGNORED_LABEL).sum()
