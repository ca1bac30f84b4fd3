"""A GRU autoencoder that can also decode softly, so that a loss on its rewrites has a gradient (Hu et al., 2017)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, pad, threshold
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration_base import IGNORED_LABEL
from .configuration_soft import SoftAutoencoderConfig
from .generation_style import StyleGenerationMixin
from .pipeline_style import StyleTransferPipeline  # noqa: F401 (a save copies the files imported here)
from .pooling import mean_state

SHUFFLE_WINDOW = 4  # so a word moves at most three places
FAINTEST_LOG_RATIO = -20.0  # to the likeliest word: far below float32's precision


def gumbel_softmax(logits: Tensor, temperature: float) -> Tensor:
    """Torch's own draws its noise slowly on a processor, and gives denormal numbers, which slow every later product."""
    noise = torch.rand_like(logits).clamp_(min=1e-20).log_().neg_().log_()
    scaled = (logits - noise) / temperature
    return threshold(scaled - scaled.detach().amax(-1, keepdim=True), FAINTEST_LOG_RATIO, -torch.inf).softmax(-1)


@dataclass
class Encoded(ModelOutput):
    last_hidden_state: Any = None
    mask: Any = None
    latent: Any = None


@dataclass
class SoftAutoencoderOutput(ModelOutput):
    """The fields after `cache` are for loss terms, which ask for them with `soft_outputs`."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    latent: Tensor | None = None
    cache: Tensor | None = None
    flipped_words: Tensor | None = None  # each position's distribution, when writing in the next style
    flipped_mask: Tensor | None = None  # up to and with its end
    flipped_states: Tensor | None = None  # the decoder's, from the first state on
    forced_states: Tensor | None = None  # the same under teacher forcing
    flipped_latent: Tensor | None = None  # z of the soft rewrite
    same_latent: Tensor | None = None  # z of the soft reconstruction


class SoftPreTrainedModel(PreTrainedModel):
    config_class = SoftAutoencoderConfig
    base_model_prefix = "soft_autoencoder"

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            init.normal_(module.weight)
        elif isinstance(module, nn.GRU | nn.Linear):
            bound = (module.hidden_size if isinstance(module, nn.GRU) else module.in_features) ** -0.5
            for parameter in module.parameters():
                init.uniform_(parameter, -bound, bound)


class SoftEncoder(SoftPreTrainedModel):
    def __init__(self, config: SoftAutoencoderConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.gru = nn.GRU(config.embedding_size, config.state_size, batch_first=True)
        if config.encoder_reads_style:
            self.embed_styles = nn.Embedding(len(config.style_names), config.style_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        source_style_ids: Tensor | None = None,
        style_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Encoded:
        """A text whose own style is not given is taken to have the one before its target: of two, the opposite."""
        config = self.config
        if source_style_ids is None and style_ids is not None:
            source_style_ids = (style_ids - 1) % len(config.style_names)
        real = input_ids != config.pad_token_id if attention_mask is None else attention_mask.bool()
        places = real.cumsum(1).float()
        if config.scramble_input:
            words = real & (input_ids != config.eos_token_id)
            real = torch.where(words.any(1, keepdim=True), words, real)
            places = -places - (SHUFFLE_WINDOW * torch.rand_like(places) if self.training else 0)
        order = places.masked_fill(~real, torch.inf).argsort(dim=1, stable=True)
        return self.read(self.embed_tokens(input_ids.gather(1, order)), real.gather(1, order), source_style_ids)

    def read(self, vectors: Tensor, mask: Tensor, style_ids: Tensor | None) -> Encoded:
        config, first = self.config, None
        if config.encoder_reads_style:
            if style_ids is None:
                raise ValueError("This encoder reads each text's own style. Pass source_style_ids.")
            first = pad(self.embed_styles(style_ids), (0, config.latent_size))[None]
        states, _ = self.gru(dropout(vectors, config.encoder_dropout, self.training), first)
        return Encoded(states, mask, states[torch.arange(len(states)), mask.sum(1) - 1, config.style_size :])


class SoftAutoencoderModel(SoftPreTrainedModel, StyleGenerationMixin):
    """The autoencoder behind the eight architectures of Shibaev et al. (2023).

    `train-style` makes one, and the `style-transfer` pipeline runs it with all checks. `forward` returns `z` as
    `latent`, and with labels the `loss`. `generate(**inputs, style=NAME)` returns token ids.

    Args:
        config: A `SoftAutoencoderConfig`.

    Example:
        >>> rewrite = pipeline("style-transfer", "runs/autoencoder")
        >>> rewrite("the food was cold .", to="positive")
    """

    def __init__(self, config: SoftAutoencoderConfig) -> None:
        super().__init__(config)
        width = config.state_size
        self.encoder = SoftEncoder(config)
        self.embed_styles = nn.Embedding(len(config.style_names), config.style_size)
        self.to_first_state = nn.Linear(width, width) if config.first_state_layer else nn.Identity()
        self.gru = nn.GRU(config.embedding_size, width, batch_first=True)
        if config.attention:
            self.to_query, self.to_key = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
            self.to_score, self.with_context = nn.Linear(width, 1, bias=False), nn.Linear(2 * width, width, bias=False)
        self.to_logits = nn.Linear(width, config.vocab_size)
        self.post_init()

    def first_state(self, encoded: Encoded, style_ids: Tensor) -> Tensor:
        return self.to_first_state(torch.cat([self.embed_styles(style_ids), encoded.latent], 1))[None]

    def decode(self, vectors: Tensor, state: Tensor, encoded: Encoded, keys: Tensor | None) -> tuple[Tensor, Tensor]:
        """The logits and the decoder's states, for each input."""
        states, _ = self.gru(dropout(vectors, self.config.decoder_dropout, self.training), state)
        outputs = dropout(states, self.config.output_dropout, self.training)
        if keys is not None:
            scores = self.to_score((self.to_query(outputs)[:, :, None] + keys[:, None]).tanh())[..., 0]
            context = scores.masked_fill(~encoded.mask[:, None], -torch.inf).softmax(2) @ encoded.last_hidden_state
            outputs = self.with_context(torch.cat([outputs, context], 2))
        return self.to_logits(outputs), states

    def decode_softly(
        self, encoded: Encoded, keys: Tensor | None, style_ids: Tensor, steps: int, temperature: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each step's word distribution, the mask up to the first likeliest end, and the states."""
        table, words, states = self.encoder.embed_tokens, [], [self.first_state(encoded, style_ids).transpose(0, 1)]
        vectors = table(torch.full_like(style_ids, self.config.decoder_start_token_id))[:, None]
        for _ in range(steps):
            logits, state = self.decode(vectors, states[-1].transpose(0, 1).contiguous(), encoded, keys)
            words.append(gumbel_softmax(logits.float(), temperature))
            states.append(state)
            vectors = table(words[-1].argmax(2)) if self.config.hard_feedback else words[-1] @ table.weight
        joined = torch.cat(words, 1)
        ends = (joined.argmax(2) == self.config.eos_token_id).long()
        return joined, ends.cumsum(1) == ends, torch.cat(states, 1)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        style_ids: Tensor | None = None,
        source_style_ids: Tensor | None = None,
        labels: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: Encoded | None = None,
        cache: Tensor | None = None,
        use_cache: bool | None = None,
        soft_outputs: Collection[str] = (),
        soft_temperature: float = 1.0,
        **kwargs: Any,
    ) -> SoftAutoencoderOutput:
        """With text alone, gives `latent`. `soft_outputs` may hold `flipped` and `latents`, with `labels`."""
        if labels is not None:
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
            source_style_ids = style_ids if source_style_ids is None else source_style_ids
        encoded = encoder_outputs or self.encoder(input_ids, attention_mask, source_style_ids, style_ids)
        if decoder_input_ids is None:
            return SoftAutoencoderOutput(latent=encoded.latent)
        style_ids, table = self.require_style(style_ids), self.encoder.embed_tokens
        keys = self.to_key(encoded.last_hidden_state) if self.config.attention else None
        first = self.first_state(encoded, style_ids) if cache is None else cache
        logits, states = self.decode(table(decoder_input_ids), first, encoded, keys)
        if labels is None:
            state = states[None, :, -1].contiguous() if use_cache else None
            return SoftAutoencoderOutput(logits=logits, latent=encoded.latent, cache=state)

        losses = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none").view_as(labels).sum(1)
        losses = losses if self.config.sum_token_losses else losses / (labels != IGNORED_LABEL).sum(1)
        extra, steps = {}, labels.shape[1]
        if soft_outputs:
            next_styles = (style_ids + 1) % len(self.config.style_names)
            words, mask, soft_states = self.decode_softly(encoded, keys, next_styles, steps, soft_temperature)
            extra = {"flipped_words": words, "flipped_mask": mask, "flipped_states": soft_states}
            extra["forced_states"] = torch.cat([first.transpose(0, 1), states], 1)
        if "latents" in soft_outputs:
            extra["flipped_latent"] = self.encoder.read(words @ table.weight, mask, next_styles).latent
            words, mask, _ = self.decode_softly(encoded, keys, style_ids, steps, soft_temperature)
            extra["same_latent"] = self.encoder.read(words @ table.weight, mask, style_ids).latent
        return SoftAutoencoderOutput(loss=losses.mean(), logits=logits, latent=encoded.latent, **extra)

    @property
    def reads_style(self) -> bool:
        return self.config.encoder_reads_style

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        """As one vector: `z`, and after it the mean of the encoder's states if the decoder attends over them."""
        encoded = self.encoder(input_ids, attention_mask, source_style_ids)
        pooled = [mean_state(encoded.last_hidden_state, encoded.mask)] if self.config.attention else []
        return torch.cat([encoded.latent.float(), *pooled], 1).split(1)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embed_tokens
