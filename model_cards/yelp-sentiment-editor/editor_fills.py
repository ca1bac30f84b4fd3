"""Beam search for the words of masked spans.

The stock search runs every beam until the batch's last has ended. Most fills take three tokens, so this one drops
beams as they end or fall behind. It also keeps marks in order.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .editor_spans import marks_of

WORDS_ONLY = re.compile(r"(?:[^\W\d_]+(?:['-][^\W\d_]+)*(?: |$))*")
BEAM_WIDTH_IN_NATS, MOST_TOKENS_PER_SPAN = 5.0, 8


class Beam(NamedTuple):
    log_probability: float
    parent: int  # its row in the decoder's cache
    fills: tuple[tuple[int, ...], ...]


@lru_cache(4)
def word_pieces(tokenizer: Any) -> list[int]:
    """A fill brings in no punctuation and no digits."""
    special, pieces = set(tokenizer.all_special_ids), tokenizer.batch_decode([[i] for i in range(len(tokenizer))])
    return [i for i, piece in enumerate(pieces) if i not in special and re.fullmatch(r" ?(?:[^\W\d_]|['-])*", piece)]


def search_fills(
    model: Any, tokenizer: Any, templates: list[str], span_counts: Sequence[int], style_ids: Tensor, beams: int
) -> list[list[tuple[float, list[str]]]]:
    """For each template, its likeliest fills with their log-probabilities."""
    marks, end = tokenizer.convert_tokens_to_ids(marks_of(tokenizer)), tokenizer.eos_token_id
    inputs = tokenizer(templates, padding=True, truncation=True, return_tensors="pt").to(model.device)
    states = model.in_style(model.encode(inputs["input_ids"], inputs["attention_mask"]), style_ids)[0]
    allowed = torch.tensor(word_pieces(tokenizer), device=model.device)
    running = [(owner, Beam(0.0, owner, ((),))) for owner in range(len(templates))]
    ended: list[list[Beam]] = [[] for _ in templates]
    tokens, cache = [[model.backbone.config.decoder_start_token_id, marks[0]]] * len(templates), None

    while running:
        owners = [owner for owner, _ in running]
        outputs = model.backbone(
            encoder_outputs=(states[owners],),
            attention_mask=inputs["attention_mask"][owners],
            decoder_input_ids=torch.tensor(tokens, device=model.device),
            cache=cache,
            use_cache=True,
        )
        log_p = outputs.logits[:, -1].float().log_softmax(1)
        closers = [end if len(beam.fills) == span_counts[owner] else marks[len(beam.fills)] for owner, beam in running]
        closing = log_p[range(len(running)), closers].tolist()
        gains, places = log_p.index_select(1, allowed).topk(beams)
        options: dict[int, list[Beam]] = defaultdict(list)
        for row, (owner, (total, _, fills)) in enumerate(running):
            if closers[row] == end:
                ended[owner].append(Beam(total + closing[row], row, fills))
            else:
                options[owner].append(Beam(total + closing[row], row, (*fills, ())))
            if len(fills[-1]) < MOST_TOKENS_PER_SPAN:
                for gain, piece in zip(gains[row].tolist(), allowed[places[row]].tolist(), strict=True):
                    options[owner].append(Beam(total + gain, row, (*fills[:-1], (*fills[-1], piece))))
        running = [(owner, beam) for owner in options for beam in contenders(options[owner], ended[owner], beams)]
        tokens = [[beam.fills[-1][-1] if beam.fills[-1] else marks[len(beam.fills) - 1]] for _, beam in running]
        cache = outputs.cache
        cache.reorder_cache(torch.tensor([beam.parent for _, beam in running], dtype=torch.long, device=model.device))

    def spelled(found: list[Beam]) -> list[tuple[float, list[str]]]:
        best = sorted(found, reverse=True)[:beams]
        texts = [[tokenizer.decode(list(fill)).strip() for fill in beam.fills] for beam in best]
        pairs = zip(best, texts, strict=True)
        return [(beam.log_probability, fills) for beam, fills in pairs if all(map(WORDS_ONLY.fullmatch, fills))]

    return list(map(spelled, ended))


def contenders(options: list[Beam], ended: list[Beam], beams: int) -> list[Beam]:
    """A beam's probability only falls, so one below the worst that is kept can go."""
    totals = sorted((beam.log_probability for beam in ended), reverse=True)
    options = sorted(options, reverse=True)[:beams]
    floor = max([options[0].log_probability, *totals[:1]]) - BEAM_WIDTH_IN_NATS
    return [beam for beam in options if beam.log_probability > max([floor, *totals[beams - 1 : beams]])]
