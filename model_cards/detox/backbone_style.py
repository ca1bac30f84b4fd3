"""What the editor and the direct rewriter share: a pretrained encoder-decoder, whose decoder is told a style."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, PreTrainedTokenizerBase
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .adapted_backbone import AdaptedModel
from .configuration_backbone import BackboneStyleConfig
from .edit_fluency import NEW_WORD, EditFluency
from .pipeline_style import StyleTransferPipeline  # noqa: F401 (a save copies the files imported here)
from .rewrite_status import FluencyJudge
from .style_model import StyleModel


@dataclass
class BackboneStyleOutput(ModelOutput):
    """`latent` is the mean of the encoder's states, which are all that the decoder sees of the text."""

    loss: Tensor | None = None
    latent: Tensor | None = None


class BackboneStyleModel(AdaptedModel, StyleModel):
    backbone_class = AutoModelForSeq2SeqLM
    backbone_attention = "eager"  # on single sentences, the fused kernel is slower
    cuts_texts, sees_tokens = False, True
    new_word_nats = NEW_WORD

    def __init__(self, config: BackboneStyleConfig) -> None:
        super().__init__(config)
        if (backbone_config := getattr(config, "backbone_config", None)) is not None:
            self.backbone = AutoModelForSeq2SeqLM.from_config(backbone_config)
        self.embed_styles = nn.Embedding(len(config.style_names), config.hidden_size)
        self.style_head = nn.Linear(config.hidden_size, len(config.style_names))

    def _init_weights(self, module: nn.Module) -> None:
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            init.zeros_(tensor)

    def fluency_judge(self, tokenizer: PreTrainedTokenizerBase) -> FluencyJudge | None:
        """None for a backbone that was fully tuned, and so no longer fills in masks, or that never did."""
        with suppress(ValueError):
            return EditFluency(self, tokenizer, self.new_word_nats) if self.config.backbone else None
        return None

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        states = self.encode(input_ids, attention_mask)
        return [row[mask.bool()] for row, mask in zip(states, attention_mask, strict=True)]

    def for_inference(self, bf16: bool = False) -> Self:
        super().for_inference().backbone.to(torch.bfloat16 if bf16 else self.dtype)
        return self

    def encode(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.backbone.get_encoder()(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    def in_style(self, states: Tensor, style_ids: Tensor) -> BaseModelOutput:
        """Added to every state, the style reaches each decoder layer wherever it attends, and never the encoder."""
        return BaseModelOutput(last_hidden_state=states + self.embed_styles(style_ids)[:, None].to(states.dtype))

    def forced_logits(self, states: Tensor, attention_mask: Tensor | None, style_ids: Tensor, labels: Tensor) -> Tensor:
        """For each label, given those before it."""
        return self.backbone(
            encoder_outputs=self.in_style(states, style_ids),
            attention_mask=attention_mask,
            decoder_input_ids=self.backbone.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits
