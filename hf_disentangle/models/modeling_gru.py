"""The style transfer model of Colombo et al. (2021): text → one vector `z`; `z` and a style → text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .configuration_base import IGNORED_LABEL
from .configuration_gru import GruStyleConfig
from .generation_style import StyleGenerationMixin
from .gru_encoder import GruEncoder, GruPreTrainedModel
from .packed_gru import Packing, run_gru
from .pipeline_style import StyleTransferPipeline  # noqa: F401 (a save copies the files imported here)
from .tiered_softmax import TieredSoftmax


@dataclass
class GruStyleOutput(ModelOutput):
    """`logits` are log-probabilities. Training leaves them out: the loss needs few of them."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    latent: Tensor | None = None
    cache: Tensor | None = None


class GruDecoder(GruPreTrainedModel):
    """`z` and the style set its first state, and join its input at every step."""

    def __init__(self, config: GruStyleConfig) -> None:
        super().__init__(config)
        width, context_size = config.hidden_size, config.latent_size + config.style_size
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        self.embed_styles = nn.Embedding(len(config.style_names), config.style_size)
        self.to_first_state = nn.Linear(context_size, config.num_layers * width)
        self.gru = nn.GRU(width + context_size, width, config.num_layers)
        self.to_output = nn.Linear(width, width)
        self.softmax = TieredSoftmax(width, config.vocab_size, list(config.softmax_cutoffs))
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, TieredSoftmax):
            for name, parameter in module.named_parameters():
                init.normal_(parameter, std=self.config.hidden_size**-0.5 if name.endswith("weight") else 0.0)

    def forward(
        self, input_ids: Tensor, latent: Tensor, style_ids: Tensor, packing: Packing, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The packed vectors that `softmax` reads, and the final state."""
        context = torch.cat([latent, self.embed_styles(style_ids) * self.config.hidden_size**0.5], 1)
        if state is None:
            state = self.to_first_state(context).tanh().view(len(context), self.config.num_layers, -1).transpose(0, 1)
        ids = input_ids[packing.rows, packing.steps]
        states, state = run_gru(self.gru, *self.look_up(self.embed_tokens, ids), packing, state, context)
        return self.to_output(states), state


class GruStyleModel(GruPreTrainedModel, StyleGenerationMixin):
    """A GRU autoencoder that rewrites a text from one vector `z` and a style.

    `train-style` makes one, and the `style-transfer` pipeline runs it with all checks. `forward` returns `z` as
    `latent`, and with labels the `loss`. `generate(**inputs, style=NAME)` returns token ids.

    Args:
        config: A `GruStyleConfig`.

    Example:
        >>> rewrite = pipeline("style-transfer", "model_cards/yelp-sentiment-gru")
        >>> rewrite("the food was cold .", to="positive")
    """

    _tied_weights_keys = {  # noqa: RUF012
        "decoder.embed_tokens.weight": "encoder.embed_tokens.weight",
        "decoder.softmax.weight": "encoder.embed_tokens.weight",
    }

    def __init__(self, config: GruStyleConfig) -> None:
        super().__init__(config)
        self.encoder = GruEncoder(config)
        self.decoder = GruDecoder(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        style_ids: Tensor | None = None,
        labels: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        cache: Tensor | None = None,
        use_cache: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **kwargs: Any,
    ) -> GruStyleOutput:
        """With text alone, gives `latent`. `labels` add the loss per token, and `decoder_input_ids` the logits."""
        if encoder_outputs is None:
            encoder_outputs = self.encoder(input_ids, attention_mask)
        latent = encoder_outputs[0][:, 0]
        if labels is None and decoder_input_ids is None:
            return GruStyleOutput(latent=latent)
        style_ids = self.require_style(style_ids)
        noisy = latent + self.config.latent_noise * torch.randn_like(latent) if self.training else latent
        if decoder_input_ids is None:
            assert labels is not None
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        loss = logits = state = None
        if labels is None or not self.training:
            rows, length = decoder_input_ids.shape
            packing = Packing.of(decoder_input_ids.new_full((rows,), length))
            states, state = self.decoder(decoder_input_ids, noisy, style_ids, packing, cache)
            logits = self.decoder.softmax(states.view(length, rows, -1).transpose(0, 1))
        else:
            positions = torch.arange(1, labels.shape[1] + 1, device=labels.device)
            packing = Packing.of(((labels != IGNORED_LABEL) * positions).amax(1).clamp(min=1))
            states, _ = self.decoder(decoder_input_ids, noisy, style_ids, packing)
        if labels is not None:
            targets = labels[packing.rows, packing.steps]
            count = (targets != IGNORED_LABEL).sum() if num_items_in_batch is None else num_items_in_batch
            loss = self.decoder.softmax.total_loss(states, targets) / count
        return GruStyleOutput(loss=loss, logits=logits, latent=latent, cache=state if use_cache else None)

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        return self.encoder(input_ids, attention_mask).last_hidden_state.unbind()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embed_tokens
