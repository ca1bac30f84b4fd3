"""Trains the adapter of the small tagger, on one CPU core."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from hf_disentangle.people import english
from hf_disentangle.people.small_tagger import ORDINARY, UNLISTED, SmallTagger, Window
from hf_disentangle.people.tokens import Tokens

from .corpora import NEITHER, PERSON, UNKNOWN
from .examples import Examples

RANK, BATCH_PIECES, POOL = 32, 768, 1500
WARM_UP = 60
FORGET_LISTS = 0.25  # the share of examples whose names are shown as on no list
Labelled = tuple[Window, list[int]]


class LowRank(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.register_buffer("weight", linear.weight.detach().bfloat16())
        self.bias = linear.bias
        self.down = nn.Parameter(torch.randn(RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, 1).bfloat16()
        plain = nn.functional.linear(rows, self.get_buffer("weight"), self.bias)
        return torch.addmm(plain, rows @ self.down.T, self.up.T).unflatten(0, x.shape[:2])


def trainable_tagger() -> SmallTagger:
    tagger = SmallTagger().eval()  # no dropout: it is slow on a CPU, and few examples come twice
    tagger.encoder.set_attn_implementation("eager")  # in bfloat16 on a CPU, the fused kernel doubles a step's time
    tagger.encoder.embeddings.requires_grad_(False)
    for module in list(tagger.encoder.encoder.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, LowRank(child))
    return tagger


def labelled_windows(tagger: SmallTagger, examples: Examples) -> Iterator[Labelled]:
    for runs, opens_text in examples:
        text, by_character = Tokens("".join(run for run, _ in runs)), [label for run, label in runs for _ in run]
        forgets = examples.rng.random() < FORGET_LISTS
        for window in tagger.windows(text, opens_text):
            labels = [UNKNOWN] * len(window.pieces)
            for index, start in zip(window.words, window.starts, strict=True):
                label = by_character[text.spans[index][0]]
                if text.word(index)[0].isalpha():
                    labels[start] = NEITHER if label == PERSON and text.low(index) in english.SURNAME_TITLES else label
            if forgets:
                window.pieces[:] = [
                    (*piece[:3], piece[3] if piece[3] >= UNLISTED + ORDINARY else UNLISTED) for piece in window.pieces
                ]
            yield window, labels


def batches(tagger: SmallTagger, examples: Examples) -> Iterator[list[Labelled]]:
    """Of like lengths, in a random order."""
    windows = labelled_windows(tagger, examples)
    while True:
        waiting, made = sorted(islice(windows, POOL), key=lambda each: -len(each[1])), []
        while waiting:
            size = BATCH_PIECES // len(waiting[0][1])
            made.append(waiting[:size])
            waiting = waiting[size:]
        yield from examples.rng.sample(made, len(made))


def train(examples: Examples, output: Path, steps: int, learning_rate: float, start: Path | None = None) -> None:
    torch.manual_seed(0)
    tagger = trainable_tagger()
    if start:
        tagger.load_state_dict(load_file(start), strict=False)
    trained = {name: each for name, each in tagger.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), learning_rate, (0.9, 0.98), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / WARM_UP, 1 - step / steps))
    losses = []
    for step, batch in enumerate(islice(batches(tagger, examples), steps), 1):
        labels = nn.utils.rnn.pad_sequence([torch.tensor(each) for _, each in batch], True, UNKNOWN)
        with torch.autocast("cpu", torch.bfloat16):
            logits = tagger([window for window, _ in batch]).float()
        # Most words are plainly no names, and whether a thing has a name matters little.
        of_person = logits[..., PERSON] - logits[..., PERSON + 1 :].logsumexp(-1)
        known = labels != UNKNOWN
        loss = nn.functional.binary_cross_entropy_with_logits(
            of_person[known], (labels[known] == PERSON).float(), reduction="sum"
        )
        loss = (loss + 0.3 * nn.functional.cross_entropy(logits[known], labels[known], reduction="sum")) / (
            BATCH_PIECES / 2
        )
        loss.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0 or step == steps:
            print(
                f"step {step}: loss {sum(losses[-100:]) / 100:.4f}, {time.process_time():.0f} CPU-seconds", flush=True
            )
            save_file({name: each.detach().half() for name, each in trained.items()}, output)
