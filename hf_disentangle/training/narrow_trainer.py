"""A trainer that puts a bottleneck into a stock classifier, and saves all that is needed to find it again."""

from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from torch import nn

from ..errors import UsageError
from ..stock.adapter_folder import save_classifier_config
from ..stock.bottleneck import (
    BOTTLENECK_FILE,
    add_bottleneck,
    bottleneck_in,
    read_factors,
    save_bottleneck,
    what_was_cleaned,
)
from ..stock.latents import head_layers, without_adapter_wrapper
from .hub import CARD_FILE, PublishingTrainer

CARD_HEADING = "## What was cleaned"


class NarrowTrainer(PublishingTrainer):
    def narrow_model(self) -> None:
        size, present = self.args.bottleneck_size, bottleneck_in(self.model)
        if size is None or (present and present.size == size):
            return
        if present:
            raise UsageError(f"This model already has a bottleneck of {present.size}. Load it afresh to change that.")
        if self.is_fsdp_enabled or self.is_deepspeed_enabled:
            raise UsageError("bottleneck_size cannot be folded from sharded weights. Train without FSDP or DeepSpeed.")
        replaced, bottleneck = add_bottleneck(without_adapter_wrapper(self.model), size)
        for layer in head_layers(self.model):
            if isinstance(layer, nn.Dropout):
                layer.p = 0.0  # its noise would hide from the critics what an attacker sees
        for group in getattr(self.optimizer, "param_groups", ()):  # an optimiser that the user built
            others = [parameter for parameter in group["params"] if parameter is not replaced.weight]
            if len(others) < len(group["params"]):
                group["params"] = [*others, bottleneck.down, bottleneck.up]

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: nn.Module | None = None) -> None:
        path, bottleneck = Path(resume_from_checkpoint, BOTTLENECK_FILE), bottleneck_in(self.model)
        saved_size = len(read_factors(path)[0]) if path.is_file() else None
        if saved_size != (bottleneck and bottleneck.size):
            raise UsageError(f"The checkpoint was trained with bottleneck_size={saved_size}. Resume it so.")
        super()._load_from_checkpoint(resume_from_checkpoint, model)
        self.load_factors(resume_from_checkpoint)

    def _load_best_model(self) -> None:
        super()._load_best_model()
        self.load_factors(self.state.best_model_checkpoint)

    def load_factors(self, checkpoint: str) -> None:
        if bottleneck := bottleneck_in(self.model):
            bottleneck.set_factors(*read_factors(Path(checkpoint, BOTTLENECK_FILE)))

    def _save(self, output_dir: str | None = None, state_dict: dict[str, Any] | None = None) -> None:
        super()._save(output_dir, state_dict)
        if not self.args.should_save:
            return
        folder = output_dir or self.args.output_dir
        save_bottleneck(self.model, folder)
        save_classifier_config(without_adapter_wrapper(self.model), folder)
        if Path(folder, CARD_FILE).is_file():
            self.describe_bottleneck(folder)

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        super().save_model(output_dir, _internal_call)
        if not _internal_call:
            self.describe_bottleneck(output_dir or self.args.output_dir)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        super().create_model_card(*args, **kwargs)
        self.describe_bottleneck(self.args.output_dir)

    def describe_bottleneck(self, folder: str) -> None:
        bottleneck, path = bottleneck_in(self.model), Path(folder, CARD_FILE)
        if bottleneck is None or not self.args.should_save:
            return
        new_card = "---\nlibrary_name: transformers\npipeline_tag: text-classification\n---\n"
        card = ModelCard.load(path) if path.is_file() else ModelCard(new_card)
        before, _, rest = card.text.partition(CARD_HEADING)
        after = "".join(rest.partition("\n#")[1:])
        card.text = f"{before.rstrip()}\n\n{CARD_HEADING}\n\n{what_was_cleaned(bottleneck)}\n{after}"
        card.save(path)
