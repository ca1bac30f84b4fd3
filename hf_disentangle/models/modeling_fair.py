"""A classifier that sees a text through one narrow vector `z`. No output holds the backbone's own states."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .adapted_backbone import AdaptedModel
from .configuration_fair import FairConfig
from .configuration_gru import GruStyleConfig
from .gru_encoder import GruEncoder
from .pooling import pooled_state


@dataclass
class FairClassifierOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None
    latent: Tensor | None = None


@dataclass
class FairEmbeddingOutput(ModelOutput):
    """`last_hidden_state` repeats `z` at every token, so that any way of pooling it gives `z`."""

    last_hidden_state: Tensor | None = None
    pooler_output: Tensor | None = None
    latent: Tensor | None = None
    logits: Tensor | None = None


def perceptron(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.LeakyReLU(), nn.Linear(width, outputs))


class FairForSequenceClassification(AdaptedModel):
    """The classifier that `train-fair` makes. `forward` returns `logits`, `z` as `latent`, and with labels the `loss`.

    Args:
        config: A `FairConfig`.

    Example:
        >>> classify = pipeline("text-classification", "model_cards/amazon-sentiment-fair")
        >>> classify("It broke after a week.")
    """

    config_class = FairConfig
    supports_gradient_checkpointing = True
    feature_mean: Tensor
    feature_scale: Tensor
    blinded_ids: Tensor
    blinded_rows: Tensor

    def __init__(self, config: FairConfig) -> None:
        super().__init__(config)
        if config.gru is not None:
            self.backbone = GruEncoder(GruStyleConfig(**config.gru, latent_size=config.latent_size))
        else:
            if config.backbone_config is not None:
                self.backbone = AutoModel.from_config(config.backbone_config)
            self.register_buffer("feature_mean", torch.zeros(config.feature_size))
            self.register_buffer("feature_scale", torch.ones(config.feature_size))
            self.to_latent = perceptron(config.feature_size, config.perceptron_size, config.latent_size)
        if config.blinded_rows:
            self.register_buffer("blinded_ids", torch.zeros(config.blinded_rows, dtype=torch.long))
            self.register_buffer("blinded_rows", torch.zeros(config.blinded_rows, config.blinded_width))
        self.head = perceptron(config.latent_size, config.perceptron_size, config.num_labels)
        self.post_init()

    def fetch_backbone(self, **access: Any) -> None:
        super().fetch_backbone(**access)
        if self.config.blinded_rows:
            if (needed := int(self.blinded_ids.max()) + 1) > self.backbone.get_input_embeddings().num_embeddings:
                self.backbone.resize_token_embeddings(needed, mean_resizing=False)  # hidden words have their own rows
            rows = self.backbone.get_input_embeddings().weight.data
            rows[self.blinded_ids] = self.blinded_rows.to(rows.dtype)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            for parameter in module.parameters():
                init.uniform_(parameter, -(module.in_features**-0.5), module.in_features**-0.5)

    def head_parameters(self) -> list[nn.Parameter]:
        return list(self.head.parameters())

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        features: Tensor | None = None,
        **kwargs: Any,
    ) -> FairClassifierOutput:
        """`features` are a frozen backbone's pooled states, computed beforehand, in place of the text."""
        if self.config.gru is not None:
            latent = for_task = self.backbone(input_ids, attention_mask).last_hidden_state[:, 0]
        else:
            if features is None:
                assert input_ids is not None
                features = features_of(self.backbone, input_ids, attention_mask, self.config)
            features = ((features - self.feature_mean) / self.feature_scale).to(self.feature_mean.dtype)
            latent = for_task = self.to_latent(dropout(features, self.config.penalty_dropout, self.training))
            if self.training:
                for_task = self.to_latent(dropout(features, self.config.feature_dropout))
        logits = self.head(for_task)
        loss = None if labels is None else cross_entropy(logits.float(), labels)
        return FairClassifierOutput(loss=loss, logits=logits, latent=latent)


class FairModel(FairForSequenceClassification):
    """The same weights as `AutoModel` loads them, with the outputs that embedding code looks for.

    `forward` returns `z` as `latent`, as `pooler_output` and at every token of `last_hidden_state`, and the `logits`.

    Args:
        config: A `FairConfig`.

    Example:
        >>> model = AutoModel.from_pretrained("model_cards/amazon-sentiment-fair")
        >>> z = model(**tokenizer("It broke after a week.", return_tensors="pt")).latent
    """

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **kwargs: Any) -> FairEmbeddingOutput:  # type: ignore[override]
        outputs = super().forward(input_ids, attention_mask)
        assert outputs.latent is not None
        repeated = outputs.latent[:, None].repeat(1, input_ids.shape[1], 1)
        return FairEmbeddingOutput(repeated, outputs.latent, outputs.latent, outputs.logits)


def features_of(
    backbone: PreTrainedModel, input_ids: Tensor, attention_mask: Tensor | None, config: FairConfig
) -> Tensor:
    """The backbone's states, pooled as the config says."""
    mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
    # Padding on the left would shift a text's positions by the length of the others in its batch.
    order = mask.argsort(dim=1, descending=True, stable=True)
    input_ids, mask = input_ids.gather(1, order), mask.gather(1, order)
    encoder = backbone.get_encoder() if backbone.config.is_encoder_decoder else backbone
    states = encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state
    mask = mask * (mask.cumsum(1) > config.unpooled_tokens)
    return torch.cat([pooled_state(states, mask, mode) for mode in config.pooling], 1)
