"""What the kinds that adapt a pretrained encoder-decoder share."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from ....errors import UsageError
from ....options import option
from ....pretrained.loading import loading
from ...runs.folder import backbone_name
from .base import RewriterKind, RewriterSettings

LONGEST_SENTENCE = 256  # tokens; these kinds read a sentence at a time


@dataclass
class BackboneSettings(RewriterSettings):
    backbone: str | None = option(None, "The pretrained encoder-decoder to adapt, such as google-t5/t5-base.")


class BackboneKind(RewriterKind):
    args: BackboneSettings
    unused: ClassVar[tuple[str, ...]] = ("vocab_size", "hidden_size", "num_layers")

    def settle(self) -> None:
        if self.args.schedule == "alternating":
            raise UsageError(f"--kind {self.name} trains on the joint schedule only. Leave out --schedule.")
        self.args.remove_unused_columns = False  # its collator reads columns that the model does not

    def open_backbone(self) -> tuple[dict[str, Any], PreTrainedTokenizerBase]:
        """The settings that a new model's config takes from it, and its tokenizer."""
        name = str(self.args.backbone)
        with loading(name):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if not config.is_encoder_decoder:
                raise UsageError(f"{name} is not an encoder-decoder. Try --backbone google-t5/t5-base.")
            tokenizer = AutoTokenizer.from_pretrained(name, model_max_length=LONGEST_SENTENCE)
        tokens = {token: getattr(tokenizer, token) for token in ("pad_token_id", "bos_token_id", "eos_token_id")}
        return {"hidden_size": config.hidden_size, **tokens}, tokenizer

    def adapted(self, config: Any) -> PreTrainedModel:
        """A new model with a LoRA adapter."""
        config.backbone, config.lora_rank = backbone_name(str(self.args.backbone)), self.args.lora_rank
        model = self.model_class(config)
        with loading(str(self.args.backbone)):
            model.fetch_backbone()
        return model

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        if model.config.backbone not in (None, backbone_name(str(self.args.backbone))):
            raise UsageError(f"{source} needs --backbone {model.config.backbone}.")

    def prepare(self, model: PreTrainedModel) -> None:
        if self.args.bf16:
            model.hold_frozen_weights_in(torch.bfloat16)
