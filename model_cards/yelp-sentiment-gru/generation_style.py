import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import GenerationMixin, PreTrainedConfig, PreTrainedTokenizerBase

from .configuration_base import IGNORED_LABEL
from .likelihood_judge import judge_by_likelihood
from .rewrite_status import Judge
from .style_model import CACHE, Request, Rewrite, Rewriter, StyleModel, by_length

LINES_PER_CALL = 64
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class StyleGenerationMixin(StyleModel, GenerationMixin):
    """`generate` for a recurrent decoder, whose cache is its state, that writes in a named style."""

    described_as, rewrite_flags, cuts_texts = "a GRU", ("num_beams", "sample"), True
    config: PreTrainedConfig
    device: torch.device

    def rewriter(self, tokenizer: PreTrainedTokenizerBase, **generation: Any) -> Rewriter:
        """Each line of a text is written anew. The options go to `generate`."""

        @torch.inference_mode()
        def rewrite_lines(requests: Sequence[Request]) -> list[list[Rewrite]]:
            texts, targets, sources = zip(*requests, strict=True)
            inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt").to(self.device)
            inputs["style_ids"] = torch.tensor(targets, device=self.device)
            if self.reads_style and None not in sources:
                inputs["source_style_ids"] = torch.tensor(sources, device=self.device)
            # A limit per row keeps one looping output from slowing its batch, or from depending on it.
            limits = (2 * inputs["attention_mask"].sum(1) + 8).tolist()
            sequences = self.generate(**{**inputs, "max_length": max(limits), **generation})

            def written(ids: Tensor, text: str, limit: int) -> str:
                words = CONTROL_CHARACTER.sub(" ", tokenizer.decode(ids[:limit], skip_special_tokens=True)).split()
                return " ".join(words) if text.strip() else ""

            rows = zip(sequences.view(len(texts), -1, sequences.shape[1]), texts, limits, strict=True)
            return [[Rewrite(written(ids, text, limit)) for ids in versions] for versions, text, limit in rows]

        def rewrite(requests: Sequence[Request]) -> list[list[Rewrite]]:
            texts = [[row._replace(text=line) for line in row.text.split("\n")] for row in requests]
            lines = list(dict.fromkeys(line for text_lines in texts for line in text_lines))
            found = by_length(rewrite_lines, lines, lambda line: len(line.text), max(len(requests), LINES_PER_CALL))
            written = dict(zip(lines, found, strict=True))
            versions = (zip(*(written[line] for line in text_lines), strict=True) for text_lines in texts)
            return [[Rewrite("\n".join(line.text for line in version)) for version in text] for text in versions]

        return rewrite

    def style_judge(self, tokenizer: PreTrainedTokenizerBase) -> Judge:
        return partial(judge_by_likelihood, self, tokenizer)

    def generate(self, inputs: Tensor | None = None, *args: Any, style: object = None, **kwargs: Any) -> Any:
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

    def prepare_inputs_for_generation(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        state = kwargs.pop(CACHE, None)
        return super().prepare_inputs_for_generation(*args, **kwargs) | {"cache": state}

    def _update_model_kwargs_for_generation(self, outputs: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        state = {} if outputs.cache is None else {CACHE: outputs.cache}
        return super()._update_model_kwargs_for_generation(outputs, *args, **kwargs) | state

    def _reorder_cache(self, cache: Tensor, beam_idx: Tensor) -> Tensor:
        return cache.index_select(1, beam_idx)
