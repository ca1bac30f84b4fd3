"""A stock model as tuning sees it: tokens in, and out come its result and each token's state."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import PreTrainedModel
from transformers.utils import ModelOutput


@dataclass
class ReaderOutput(ModelOutput):
    loss: Tensor | None = None
    latent: Tensor | None = None  # a vector or logits
    token_states: Tensor | None = None


class StockReader(nn.Module):
    """Only its layers are tuned. Frozen embedding rows stay tied, and a checkpoint holds only what changes."""

    _keys_to_ignore_on_save = None  # `Trainer` asks for it

    def __init__(self, network: PreTrainedModel) -> None:
        super().__init__()
        self.network, self.config = network, network.config

    def read(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> ReaderOutput:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask, "token_type_ids": token_type_ids}
        latent, states = self.read({name: tensor for name, tensor in inputs.items() if tensor is not None})
        return ReaderOutput(latent.new_zeros(()), latent, states)

    @property
    def encoder(self) -> PreTrainedModel:
        return self.network.get_encoder() if self.config.is_encoder_decoder else self.network.base_model

    def train(self, mode: bool = True) -> "StockReader":
        """Never with dropout, whose noise would dwarf the difference between twins."""
        super().train(False)
        self.training = mode
        return self

    def layers(self) -> nn.ModuleList:
        lists = (module for module in self.encoder.modules() if isinstance(module, nn.ModuleList))
        return max(lists, key=lambda own: sum(parameter.numel() for parameter in own.parameters()))

    def start_tuning(self, lora_rank: int = 0) -> None:
        self.float().requires_grad_(False)
        if not lora_rank:
            self.layers().requires_grad_()
            return
        inside = set(self.layers().modules())
        kinds = ("Linear", "Conv1D")
        names = [name for name, own in self.network.named_modules() if own in inside and type(own).__name__ in kinds]
        inject_adapter_in_model(LoraConfig(r=lora_rank, lora_alpha=lora_rank, target_modules=names), self.network)

    def end_tuning(self) -> None:
        """Merges any adapter, which leaves the stock architecture."""
        for name, module in list(self.network.named_modules()):
            if isinstance(module, LoraLayer):
                module.merge()
                self.network.set_submodule(name, module.get_base_layer())
        vars(self.network).pop("peft_config", None)

    @property
    def fetched_keys(self) -> set[str]:
        tuned = {name for name, parameter in self.named_parameters() if parameter.requires_grad}
        return super().state_dict().keys() - tuned

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        frozen = self.fetched_keys
        return {name: value for name, value in super().state_dict(*args, **kwargs).items() if name not in frozen}


class VectorReader(StockReader):
    """`after` has the sentence-transformers modules that follow the transformer."""

    def __init__(self, network: PreTrainedModel, after: Iterable[nn.Module], by_cosine: bool) -> None:
        super().__init__(network)
        self.after, self.by_cosine = nn.ModuleList(after), by_cosine

    def read(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        states = self.encoder(**inputs).last_hidden_state
        features = {"token_embeddings": states, "attention_mask": inputs["attention_mask"]}
        for module in self.after:
            features = module(features)
        vectors = features["sentence_embedding"]
        return normalize(vectors, dim=-1) if self.by_cosine else vectors, states


class LogitReader(StockReader):
    def read(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        outputs = self.network(**inputs, output_hidden_states=True)
        states = outputs.encoder_hidden_states if self.config.is_encoder_decoder else outputs.hidden_states
        return outputs.logits, states[-1]


@torch.no_grad()
def frozen_copy(reader: StockReader) -> StockReader:
    """It shares the embedding matrix, which tuning leaves alone and which may be most of the model."""
    rows = reader.float().network.get_input_embeddings().weight
    return deepcopy(reader, {id(rows): rows}).requires_grad_(False).eval()
