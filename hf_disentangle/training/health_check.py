import copy
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase, Trainer, TrainerCallback, TrainerState

from ..audit.mutual_information import HealthCheck
from ..data.attribute import Attribute
from ..data.labels import text_of
from ..errors import UsageError
from ..pretrained.latents import represent
from ..pretrained.tokenizing import CountingTokenizer, with_padding
from .terms import evaluating


class HealthCheckCallback(TrainerCallback):
    """Adds the nearest-neighbour mutual information between latents and attribute to every training log entry.

    It works with any `Trainer`, and leaves the trained weights as they would be without it. A low reading does
    not show that a representation is clean: the audit's attackers find much that this misses.

    Args:
        texts: Held-out texts. At most `max_rows` distinct ones are used.
        attributes: The attribute of each text.
        tokenizer: Needed only if the trainer has no `processing_class`.
        max_rows: More give a steadier reading, and take longer.

    Example:
        >>> HealthCheckCallback(validation["text"], validation["gender"]).attach(trainer)
        >>> trainer.train()
        >>> trainer.state.log_history[0]["knn_mutual_information"]
    """

    def __init__(
        self,
        texts: Sequence[str],
        attributes: Sequence[object],
        tokenizer: PreTrainedTokenizerBase | None = None,
        max_rows: int = 1000,
    ) -> None:
        if len(texts) != len(attributes):
            raise UsageError(f"There are {len(texts):,} texts but {len(attributes):,} attributes. Give one per text.")
        ids = Attribute.of("attributes", attributes).ids
        distinct = list({text_of(text): value for text, value in zip(texts, ids, strict=True) if value >= 0}.items())
        chosen = [distinct[row] for row in np.random.default_rng(0).permutation(len(distinct))[:max_rows]]
        chosen.sort(key=lambda row: len(row[0]))
        self.texts, self.y = [text for text, _ in chosen], np.array([value for _, value in chosen])
        self.tokenizer = tokenizer

    def attach(self, trainer: Trainer) -> None:
        """Adds the callback ahead of the trainer's own, so that TensorBoard, W&B and the like get its figures too."""
        trainer.callback_handler.callbacks.insert(0, self)

    def on_train_begin(self, *_: object, **kwargs: Any) -> None:
        if self.tokenizer is None:
            self.tokenizer = kwargs.get("processing_class")
        if self.tokenizer is None:
            raise UsageError("HealthCheckCallback needs tokenizer=, or a trainer with processing_class=.")

    def on_log(self, args: Any, state: TrainerState, *_: object, logs: dict[str, float], **kwargs: Any) -> None:
        if "loss" not in logs or not state.is_world_process_zero:
            return
        figures = asdict(HealthCheck.of(self.embed(kwargs["model"], args.device), self.y))
        figures = {f"knn_{name}": value for name, value in figures.items() if name != "entropy"}
        logs.update(figures)
        state.log_history[-1].update(figures)

    def embed(self, model: PreTrainedModel, device: torch.device) -> np.ndarray:
        assert self.tokenizer is not None
        # A copy, since the trainer's own may pad on the left.
        tokenize = CountingTokenizer(with_padding(copy.deepcopy(self.tokenizer), model.config), model)
        batches = (tokenize(self.texts[start : start + 64]).to(device) for start in range(0, len(self.texts), 64))
        with evaluating(model):
            return torch.cat([represent(model, batch)[0].float().cpu() for batch in batches]).numpy()
