"""The encoder of Colombo et al. (2021), which the GRU rewriter and the fair classifier share."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, layer_norm
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput

from .configuration_gru import GruStyleConfig
from .packed_gru import Packing, run_gru


class GruPreTrainedModel(PreTrainedModel):
    config_class = GruStyleConfig
    base_model_prefix = "gru_style"

    def _init_weights(self, module: nn.Module) -> None:
        bound = self.config.hidden_size**-0.5
        if isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=bound)
        elif isinstance(module, nn.GRU | nn.Linear):
            for parameter in module.parameters():
                init.uniform_(parameter, -bound, bound)

    def look_up(self, table: nn.Embedding, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors of the distinct ids, at unit scale, and each id's place among them."""
        distinct, places = ids.unique(return_inverse=True)
        # A tied table gets a dense gradient from the output layer, to which a sparse one is cheap to add.
        sparse = self.training and self.config.tie_word_embeddings and ids.device.type == "cpu"
        return embedding(distinct, table.weight, sparse=sparse) * self.config.hidden_size**0.5, places


class GruEncoder(GruPreTrainedModel):
    """Its `last_hidden_state` has one position, `z`: nothing else of the text reaches the decoder."""

    def __init__(self, config: GruStyleConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        self.gru = nn.GRU(width, width, config.num_layers, bidirectional=True)
        self.to_latent = nn.Linear(2 * width, config.latent_size)
        self.post_init()

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **kwargs: Any) -> BaseModelOutput:
        real = input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()
        real = real & (input_ids != self.config.eos_token_id)  # every text has one, so it tells nothing
        # Moving real tokens to the front makes padding on either side work.
        input_ids = input_ids.gather(1, (~real).byte().argsort(dim=1, stable=True))
        input_ids[~real.any(1), 0] = self.config.eos_token_id
        packing = Packing.of(real.sum(1).clamp(min=1))
        _, finals = run_gru(self.gru, *self.look_up(self.embed_tokens, input_ids[packing.rows, packing.steps]), packing)
        latent = self.to_latent(torch.cat([finals[-2], finals[-1]], 1)).to(self.to_latent.weight.dtype)
        if self.config.normalize_latent:
            latent = layer_norm(latent, latent.shape[1:])
        return BaseModelOutput(last_hidden_state=latent[:, None])
