"""How well an edit fits its sentence, by the backbone as it was pretrained to fill in masked words."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import PreTrainedTokenizerBase

from .sentences import NEEDLESS_SPACE, Sentence, plain
from .style_model import by_length

MOST_SPANS, ROWS_PER_READING = 6, 16
#: Nats that do not count. Even a fitting word is one of many, so it is the join after new words that shows a break.
NEW_WORD, AFTER_DELETION = 6.0, 4.0


def marks_of(tokenizer: PreTrainedTokenizerBase) -> list[str]:
    """The tokens that stand for masked spans: T5's sentinels, or else the one mask token."""
    sentinels = [f"<extra_id_{index}>" for index in range(MOST_SPANS + 1)]
    if tokenizer.convert_tokens_to_ids(sentinels[-1]) not in (None, tokenizer.unk_token_id):
        return sentinels
    if tokenizer.mask_token is None:
        raise ValueError("Its tokenizer has no sentinel or mask token, as those of T5 and BART have.")
    return [tokenizer.mask_token] * len(sentinels)


@contextmanager
def without_adapter(backbone: nn.Module) -> Iterator[None]:
    """For this thread. The adapter's part of each output is taken off, since it may be merged into the weights."""
    thread = threading.get_ident()

    def take_off(layer: Any, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        if threading.get_ident() != thread:
            return output
        down, up = layer.lora_A["default"], layer.lora_B["default"]
        return output.sub_(up(down(inputs[0].to(down.weight.dtype))), alpha=layer.scaling["default"])

    with ExitStack() as hooks:
        for layer in backbone.modules():
            if hasattr(layer, "lora_A"):
                hooks.enter_context(layer.register_forward_hook(take_off))
        yield


class Cloze(NamedTuple):
    template: str
    answer: str
    scored: list[tuple[int, int, float]]  # stretches of the answer, each with the nats that do not count


class EditFluency:
    def __init__(self, model: Any, tokenizer: PreTrainedTokenizerBase, new_word: float = NEW_WORD) -> None:
        self.model, self.tokenizer, self.marks, self.new_word = model, tokenizer, marks_of(tokenizer), new_word

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each sentence and its rewrite, the surprise in nats of the worst token at an edit."""
        with torch.inference_mode(), without_adapter(self.model.backbone):
            clozes = [self.cloze(*pair) for pair in pairs]
            return by_length(self.surprises, clozes, lambda cloze: len(cloze.template), ROWS_PER_READING)

    def as_printed(self, text: str) -> Sentence:
        text = plain(text, self.model.config.lowercase or text.isupper())
        return Sentence.of(text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else "."))

    def cloze(self, old: str, new: str) -> Cloze:
        before, after = self.as_printed(old), self.as_printed(new)
        text, places = after.text, [*after.places, (len(after.text), len(after.text))]
        olds, news = ([sentence.text[slice(*place)] for place in sentence.places] for sentence in (before, after))
        steps = SequenceMatcher(None, olds, news, autojunk=False).get_opcodes()
        edits = [step[3:] for step in steps if step[0] != "equal"]
        writes_all = self.marks[0] == self.marks[1]  # as BART does. T5 writes the fills alone
        template, fills, scored, done = "", self.marks[0], [], 0
        for (first, following), (mark, closing) in zip(edits, pairwise(self.marks), strict=False):
            start, next_end = places[first][0], places[following][1]
            # T5 knows no empty fill, so after a deletion it writes the next word.
            end = places[following - 1][1] if first < following else start if writes_all else next_end
            template, done = f"{template}{text[done:start].rstrip()} {mark} ", end
            if writes_all:
                scored += [(start, end, self.new_word), (end, next_end, 0.0 if first < following else AFTER_DELETION)]
            else:
                opened, filled = len(fills), f"{fills} {text[start:end]}"
                fills = filled + closing
                scored += [(opened, len(filled), self.new_word), (len(filled), len(fills), 0.0)]
        answer = text[: scored[-1][1] if scored else 0] if writes_all else fills
        return Cloze(NEEDLESS_SPACE.sub("", " ".join((template + text[done:]).split())), answer, scored)

    def surprises(self, clozes: list[Cloze]) -> list[float]:
        backbone, settings = self.model.backbone, {"padding": True, "truncation": True, "return_tensors": "pt"}
        inputs = self.tokenizer([cloze.template for cloze in clozes], **settings).to(self.model.device)
        answers = self.tokenizer([cloze.answer for cloze in clozes], return_offsets_mapping=True, **settings)
        labels = answers["input_ids"].to(self.model.device)
        shifted = backbone.prepare_decoder_input_ids_from_labels(labels)
        logits = backbone(inputs["input_ids"], inputs["attention_mask"], shifted, use_cache=False).logits
        found = []
        for cloze, offsets, row_logits, ids in zip(
            clozes, answers["offset_mapping"].tolist(), logits, labels, strict=True
        ):
            allowed = {
                place: nats for place, (_, end) in enumerate(offsets) for a, b, nats in cloze.scored if a < end <= b
            }
            losses = cross_entropy(row_logits[list(allowed)].float(), ids[list(allowed)], reduction="none").tolist()
            found.append(max([0.0, *(loss - nats for loss, nats in zip(losses, allowed.values(), strict=True))]))
        return found
