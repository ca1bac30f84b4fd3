from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import GenerationMixin

IGNORED_LABEL = -100


class StyleGenerationMixin(GenerationMixin):
    """The stock `generate` for a recurrent decoder, whose cache is its state, that writes in a named style."""

    config: Any
    device: torch.device

    def generate(self, inputs: Tensor | None = None, *args: Any, style: Any = None, **kwargs: Any) -> Any:
        """`style` is a label name, or one per row, in place of `style_ids`."""
        if style is not None:
            rows = len(inputs if inputs is not None else kwargs["input_ids"])
            names = style if isinstance(style, Sequence) and not isinstance(style, str) else [style] * rows
            if len(names) != rows:
                raise ValueError(f"Got {len(names)} styles for {rows} texts. Pass one style, or one per text.")
            kwargs["style_ids"] = torch.tensor([self.config.style_id(name) for name in names], device=self.device)
        return super().generate(inputs, *args, **kwargs)

    def require_style(self, style_ids: Tensor | None) -> Tensor:
        if style_ids is None:
            raise ValueError(f"Decoding needs a style: pass style={self.config.style_names[0]!r} or style_ids.")
        return style_ids

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED_LABEL, self.config.pad_token_id)

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _reorder_cache(self, cache: Tensor, beam_idx: Tensor) -> Tensor:
        return cache.index_select(1, beam_idx)
