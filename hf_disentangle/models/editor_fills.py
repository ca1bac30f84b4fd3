"""Beam search for the words of masked spans.

That of `generate` runs every beam until the batch's last has ended. Most fills take three tokens, so this one drops
beams as they end or fall behind. It also keeps marks in order, and leans towards opposites of the masked words, which
the backbone cannot see.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .edit_fluency import marks_of
from .editor_spans import SpanFinder
from .style_model import CACHE

WORDS_ONLY = re.compile(r"(?:[^\W\d_]+(?:['-][^\W\d_]+)*(?: |$))*")
BEAM_WIDTH_IN_NATS, MOST_TOKENS_PER_SPAN = 5.0, 8
KIN_NATS, OLD_STYLE_NATS = 8.0, 4.0  # for a cosine of 1, and for the corpus's most telling word
CLEAR_EVIDENCE = 0.2  # of that word's


class Beam(NamedTuple):
    merit: float  # the log-probability, with the leanings
    parent: int  # its row in the decoder's cache
    fills: tuple[tuple[int, ...], ...]
    log_probability: float = 0.0
    earned: float = 0.0  # the open span's reward, which is that of its best piece


@lru_cache(4)
def word_pieces(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """A fill brings in no punctuation and no digits."""
    special, pieces = set(tokenizer.all_special_ids), tokenizer.batch_decode([[i] for i in range(len(tokenizer))])
    return [i for i, piece in enumerate(pieces) if i not in special and re.fullmatch(r" ?(?:[^\W\d_]|['-])*", piece)]


@lru_cache(4)
def words_begun(tokenizer: PreTrainedTokenizerBase) -> list[str]:
    """What each of `word_pieces` spells, or nothing for one that only continues a word."""
    first = tokenizer.encode("a", add_special_tokens=False)
    texts = tokenizer.batch_decode([[*first, piece] for piece in word_pieces(tokenizer)])
    return [text.partition(" ")[2].lower() for text in texts]


class Leanings:
    """A word's opposites lie close to it in the backbone's embeddings, and speak for another style."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, finder: SpanFinder) -> None:
        self.finder, self.embeddings = finder, model.backbone.get_input_embeddings().weight.detach()
        evidence = torch.from_numpy(finder.alone(words_begun(tokenizer))).to(model.device) / finder.strongest
        self.evidence, self.telling = evidence.T, evidence.any(1)
        pieces = torch.tensor(word_pieces(tokenizer), device=model.device)
        self.directions = normalize(self.embeddings[pieces[self.telling]].float())

    def __call__(self, spans: Sequence[tuple[Sequence[str], int, int]]) -> tuple[Tensor, Tensor]:
        """Rewards and costs in nats, by span and piece. A span is its words, and the source and target styles."""
        gain = torch.stack([self.evidence[target] - self.evidence[source] for _, source, target in spans])
        masked = torch.stack([self.direction(words) for words, *_ in spans])
        rewards = KIN_NATS * (gain / CLEAR_EVIDENCE).clamp(0, 1)
        rewards[:, self.telling] *= (masked @ self.directions.T).clamp(min=0)
        return rewards, OLD_STYLE_NATS * (-gain).clamp(min=0)

    def direction(self, words: Sequence[str]) -> Tensor:
        pieces = [piece for word in words for piece in self.finder.tokens(word)]
        return normalize(self.embeddings[pieces].float().sum(0), dim=0)


def search_fills(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    templates: list[str],
    span_counts: Sequence[int],
    style_ids: Tensor,
    beams: int,
    leanings: tuple[Tensor, Tensor] | None = None,
) -> list[list[tuple[float, list[str]]]]:
    """For each template, its best fills with their log-probabilities."""
    marks, end = tokenizer.convert_tokens_to_ids(marks_of(tokenizer)), tokenizer.eos_token_id
    inputs = tokenizer(templates, padding=True, truncation=True, return_tensors="pt").to(model.device)
    states = model.in_style(model.encode(inputs["input_ids"], inputs["attention_mask"]), style_ids)[0]
    allowed = torch.tensor(word_pieces(tokenizer), device=model.device)
    rewards, costs = leanings or states.new_zeros(2, sum(span_counts), len(allowed))
    first_spans = list(accumulate(span_counts, initial=0))
    running = [(owner, Beam(0.0, owner, ((),))) for owner in range(len(templates))]
    ended: list[list[Beam]] = [[] for _ in templates]
    tokens, cache = [[model.backbone.config.decoder_start_token_id, marks[0]]] * len(templates), None

    while running:
        owners = [owner for owner, _ in running]
        outputs = model.backbone(
            encoder_outputs=(states[owners],),
            attention_mask=inputs["attention_mask"][owners],
            decoder_input_ids=torch.tensor(tokens, device=model.device),
            use_cache=True,
            **{CACHE: cache},
        )
        log_p = outputs.logits[:, -1].float().log_softmax(1)
        closers = [end if len(beam.fills) == span_counts[owner] else marks[len(beam.fills)] for owner, beam in running]
        closing = log_p[range(len(running)), closers].tolist()
        spans = [first_spans[owner] + len(beam.fills) - 1 for owner, beam in running]
        rises = (rewards[spans] - log_p.new_tensor([[beam.earned] for _, beam in running])).clamp_(min=0)
        log_p = log_p.index_select(1, allowed)
        gains, places = (log_p + rises - costs[spans]).topk(beams)
        steps = [part.tolist() for part in (gains, allowed[places], log_p.gather(1, places), rises.gather(1, places))]
        options: dict[int, list[Beam]] = defaultdict(list)
        for row, (owner, (merit, _, fills, total, earned)) in enumerate(running):
            closed = Beam(merit + closing[row], row, fills, total + closing[row])
            if closers[row] == end:
                ended[owner].append(closed)
            else:
                options[owner].append(closed._replace(fills=(*fills, ())))
            if len(fills[-1]) < MOST_TOKENS_PER_SPAN:
                for gain, piece, likelihood, rise in zip(*(part[row] for part in steps), strict=True):
                    longer = (*fills[:-1], (*fills[-1], piece))
                    options[owner].append(Beam(merit + gain, row, longer, total + likelihood, earned + rise))
        running = [(owner, beam) for owner in options for beam in contenders(options[owner], ended[owner], beams)]
        tokens = [[beam.fills[-1][-1] if beam.fills[-1] else marks[len(beam.fills) - 1]] for _, beam in running]
        cache = outputs[CACHE]
        cache.reorder_cache(torch.tensor([beam.parent for _, beam in running], dtype=torch.long, device=model.device))

    def spelled(found: list[Beam]) -> list[tuple[float, list[str]]]:
        best = sorted(found, reverse=True)[:beams]
        texts = [[tokenizer.decode(list(fill)).strip() for fill in beam.fills] for beam in best]
        pairs = zip(best, texts, strict=True)
        return [(beam.log_probability, fills) for beam, fills in pairs if all(map(WORDS_ONLY.fullmatch, fills))]

    return list(map(spelled, ended))


def contenders(options: list[Beam], ended: list[Beam], beams: int) -> list[Beam]:
    """A beam's merit seldom rises, so one below the worst that is kept can go."""
    merits = sorted((beam.merit for beam in ended), reverse=True)
    options = sorted(options, reverse=True)[:beams]
    floor = max([options[0].merit, *merits[:1]]) - BEAM_WIDTH_IN_NATS
    return [beam for beam in options if beam.merit > max([floor, *merits[beams - 1 : beams]])]
