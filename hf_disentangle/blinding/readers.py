"""A pretrained model as tuning sees it: tokens in, and out come its result and what it made of each token."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils import parametrize
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D
from transformers.utils import ModelOutput

from .changes import SMALL_STEP, FullChange, LowRankChange, PositionChange

PROBED_DEPTHS = (1 / 3, 1 / 2, 2 / 3)
LARGE_STEP = 10.0  # for weights that begin from nothing, against the learning rate
POSITION_TABLES = ("position_embeddings", "wpe")


@dataclass
class ReaderOutput(ModelOutput):
    """While tuning, `person_logits` has each probe's guess that a token is to be ignored, and `attention` says how
    much each token reads each other one, over the heads of the layers from the first probe on."""

    loss: Tensor | None = None
    latent: Tensor | None = None  # a vector or logits
    token_states: Tensor | None = None
    person_logits: Tensor | None = None
    attention: Tensor | None = None


class ModelReader(nn.Module):
    """The rows of words stay frozen, so tied words stay tied. A checkpoint holds only what changes."""

    _keys_to_ignore_on_save = None  # `Trainer` asks for it
    #: Whether the result is the direction of the tokens' mean, to which a token can add nothing.
    averages_tokens = False

    def __init__(self, network: PreTrainedModel) -> None:
        super().__init__()
        self.network, self.config = network, network.config
        self.probes: nn.Linear | None = None
        self.marker: int | None = None

    def read(self, inputs: dict[str, Any]) -> tuple[Tensor, tuple[Tensor, ...], tuple[Tensor, ...] | None]:
        """The result, and each layer's states and attention."""
        raise NotImplementedError

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> ReaderOutput:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask, "output_hidden_states": True}
        if token_type_ids is not None:
            inputs["token_type_ids"] = token_type_ids
        with parametrize.cached():
            latent, states, attentions = self.read(inputs | {"output_attentions": self.probes is not None})
        if self.probes is None:
            return ReaderOutput(latent.new_zeros(()), latent, states[-1])
        depths = [max(round(depth * (len(states) - 1)), 1) for depth in PROBED_DEPTHS]
        guesses = [self.probes(states[depth])[..., probe] for probe, depth in enumerate(depths)]
        late = [layer.mean(1) for layer in (attentions or ())[depths[0] :] if layer.shape[-1] == input_ids.shape[1]]
        attention = torch.stack(late).mean(0) if late else None
        return ReaderOutput(latent.new_zeros(()), latent, states[-1], LARGE_STEP * torch.stack(guesses, -1), attention)

    @property
    def encoder(self) -> PreTrainedModel:
        return self.network.get_encoder() if self.config.is_encoder_decoder else self.network.base_model

    def train(self, mode: bool = True) -> "ModelReader":
        """Never with dropout, whose noise would dwarf the difference between twins."""
        super().train(False)
        self.training = mode
        return self

    def layers(self) -> nn.ModuleList:
        lists = (module for module in self.encoder.modules() if isinstance(module, nn.ModuleList))
        return max(lists, key=lambda layers: sum(parameter.numel() for parameter in layers.parameters()))

    def start_tuning(self, lora_rank: int = 0) -> None:
        """With a `lora_rank` of 0, each matrix of the layers may change freely."""
        self.float().requires_grad_(False)
        for module in list(self.layers().modules()):
            for name, weight in list(module.named_parameters(recurse=False)):
                if weight.ndim == 1:
                    change: nn.Module = FullChange(weight, SMALL_STEP)
                elif isinstance(module, nn.Linear | Conv1D):
                    change = LowRankChange(weight, lora_rank) if lora_rank else FullChange(weight)
                else:
                    continue
                parametrize.register_parametrization(module, name, change)

    def start_ignoring(self, marker: int | None = None) -> None:
        """After `start_tuning`, adds what learning to ignore tokens needs. The row `marker` is tuned too."""
        # It gives the attention weights, and under bfloat16 on a CPU it trains in 60% of the fused kernel's time.
        self.network.set_attn_implementation("eager")
        for name, table in list(self.encoder.named_modules()):
            if type(table) is nn.Embedding and name.endswith(POSITION_TABLES):
                parametrize.register_parametrization(table, "weight", PositionChange(table.weight))
        self.probes = nn.Linear(self.config.hidden_size, len(PROBED_DEPTHS))
        nn.init.zeros_(self.probes.weight)
        nn.init.constant_(self.probes.bias, -2 / LARGE_STEP)  # few tokens are a person's
        if marker is not None:
            words = self.encoder.get_input_embeddings()
            self.marker, self.marker_change = marker, nn.Parameter(torch.zeros(words.embedding_dim))
            self.marker_hook = words.register_forward_hook(self.with_tuned_marker)

    def with_tuned_marker(self, _: nn.Module, inputs: tuple[Tensor], rows: Tensor) -> Tensor:
        """A hook, since a parametrization would take the gradient of the whole matrix at each step."""
        return rows + inputs[0].eq(self.marker or 0)[..., None] * LARGE_STEP * self.marker_change

    @torch.no_grad()
    def end_tuning(self) -> None:
        """Merges the changes, which leaves the original architecture."""
        for module in list(self.network.modules()):
            for name in list(getattr(module, "parametrizations", ())):
                parametrize.remove_parametrizations(module, name)
        if self.marker is not None:
            self.marker_hook.remove()
            self.encoder.get_input_embeddings().weight[self.marker] += LARGE_STEP * self.marker_change
        self.probes = self.marker = None

    @property
    def fetched_keys(self) -> set[str]:
        tuned = {name for name, parameter in self.named_parameters() if parameter.requires_grad}
        return super().state_dict().keys() - tuned

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        frozen = self.fetched_keys
        return {name: value for name, value in super().state_dict(*args, **kwargs).items() if name not in frozen}


class VectorReader(ModelReader):
    """`after` has the sentence-transformers modules that follow the transformer."""

    def __init__(self, network: PreTrainedModel, after: Iterable[nn.Module], by_cosine: bool) -> None:
        super().__init__(network)
        self.after, self.by_cosine = nn.ModuleList(after), by_cosine
        pooling, *rest = self.after
        is_mean = getattr(pooling, "pooling_mode", None) == "mean"
        self.averages_tokens = by_cosine and is_mean and not any(list(module.parameters()) for module in rest)

    def read(self, inputs: dict[str, Any]) -> tuple[Tensor, tuple[Tensor, ...], tuple[Tensor, ...] | None]:
        outputs = self.encoder(**inputs)
        features = {"token_embeddings": outputs.last_hidden_state.float(), "attention_mask": inputs["attention_mask"]}
        for module in self.after:
            features = module(features)
        vectors = features["sentence_embedding"].float()
        return normalize(vectors, dim=-1) if self.by_cosine else vectors, outputs.hidden_states, outputs.attentions


class LogitReader(ModelReader):
    def read(self, inputs: dict[str, Any]) -> tuple[Tensor, tuple[Tensor, ...], tuple[Tensor, ...] | None]:
        outputs = self.network(**inputs)
        if self.config.is_encoder_decoder:
            return outputs.logits, outputs.encoder_hidden_states, outputs.encoder_attentions
        return outputs.logits, outputs.hidden_states, outputs.attentions
