"""`train-style`'s defaults, critics included, against a plain loop without critics.

python -m benchmarks.training_speed --dataset D --attribute_column C [--gpu] [--race STEPS]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence
from transformers import (
    PreTrainedModel,
    PrinterCallback,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from hf_disentangle import StyleArguments
from hf_disentangle.data.corpus import load_corpus
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.style.train import build_trainer
from hf_disentangle.training.collators import AutoencoderCollator

BATCH, WIDTH, ROUNDS, ROUND_STEPS = 128, 128, 8, 15


class PlainAutoencoder(nn.Module):
    """The paper's autoencoder, as one would first write it."""

    def __init__(self, vocab_size: int, styles: int) -> None:
        super().__init__()
        self.words, self.styles = nn.Embedding(vocab_size, WIDTH), nn.Embedding(styles, 8)
        self.encoder, self.decoder = nn.GRU(WIDTH, WIDTH, 2, bidirectional=True), nn.GRU(WIDTH, WIDTH, 2)
        self.to_latent, self.to_state = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH + 8, WIDTH)
        self.to_logits = nn.Linear(WIDTH, vocab_size)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        ids, lengths = batch["input_ids"], batch["attention_mask"].sum(1).cpu()

        def packed(padded: Tensor) -> Any:
            return pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)

        _, finals = self.encoder(packed(self.words(ids)))
        z = self.to_latent(torch.cat([finals[-2], finals[-1]], 1))
        state = self.to_state(torch.cat([z, self.styles(batch["style_ids"])], 1)).repeat(2, 1, 1)
        states, _ = self.decoder(packed(self.words(nn.functional.pad(ids[:, :-1], (1, 0), value=1))), state)
        return nn.functional.cross_entropy(self.to_logits(states.data), packed(ids).data)


class Baseline:
    """Its batches are loaded before its clock starts. Ours are not."""

    def __init__(self, trainer: Any, styles: int) -> None:
        self.trainer, self.rows = trainer, trainer.train_dataset.shuffle(seed=0)
        self.model = PlainAutoencoder(len(trainer.processing_class), styles).to(trainer.args.device)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), trainer.args.learning_rate)
        self.steps = 0

    def batches(self, rows: Any, first: int, count: int) -> Iterator[dict[str, Tensor]]:
        for step in range(first, first + count):
            chosen = [rows[row % len(rows)] for row in range(step * BATCH, (step + 1) * BATCH)]
            batch = AutoencoderCollator(self.trainer.processing_class.pad_token_id)(chosen)
            yield {name: tensor.to(self.trainer.args.device) for name, tensor in batch.items()}

    def train(self, steps: int) -> float:
        batches, start = list(self.batches(self.rows, self.steps, steps)), now()
        for batch in batches:
            self.optimizer.zero_grad()
            self.model(batch).backward()
            nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
        self.steps += steps
        return now() - start

    @torch.no_grad()
    def validation_loss(self, model: PreTrainedModel) -> float:
        outputs = [model(batch) for batch in self.batches(self.trainer.eval_dataset, 0, 8)]
        return float(torch.stack(outputs).mean())


def now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


class Rounds(TrainerCallback):
    """Times the trainer a round at a time, and stops its clock for whatever runs between rounds."""

    def __init__(self, between: Any) -> None:
        self.between = between
        self.seconds: list[float] = []

    def on_train_begin(self, *_: object, **__: object) -> None:
        self.start = now()

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        if state.global_step % ROUND_STEPS == 0:
            self.seconds.append(now() - self.start)
            control.should_training_stop |= self.between()
            self.start = now()


def compare_speed(trainer: Any, baseline: Baseline) -> None:
    theirs: list[float] = []
    rounds = Rounds(lambda: bool(theirs.append(baseline.train(ROUND_STEPS))))  # type: ignore[func-returns-value]
    trainer.add_callback(rounds)
    trainer.train()
    ours, plain = (BATCH * ROUND_STEPS / statistics.median(seconds[1:]) for seconds in (rounds.seconds, theirs))
    print(f"{ours:,.0f} sentences a second against {plain:,.0f}: {ours / plain:.2f} times as many")


def race(trainer: Any, baseline: Baseline, steps: int) -> None:
    seconds, losses = baseline.train(steps), []
    goal = baseline.validation_loss(baseline.model)

    def reached() -> bool:
        losses.append(baseline.validation_loss(lambda batch: trainer.model.eval()(**batch).loss))
        return losses[-1] <= goal

    rounds = Rounds(reached)
    trainer.add_callback(rounds)
    trainer.train()
    print(f"The baseline's validation loss after {steps} steps and {seconds:.0f} s: {goal:.3f}")
    print(f"Ours after {trainer.state.global_step} steps and {sum(rounds.seconds):.0f} s: {losses[-1]:.3f}")
    print(f"{seconds / sum(rounds.seconds):.2f} times as soon" if losses[-1] <= goal else "Not reached")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", required=True)
    parser.add_argument("--attribute_column", required=True)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--race", type=int, metavar="STEPS", help="time both to the baseline's loss after STEPS")
    options = parser.parse_args()
    if options.gpu and not torch.cuda.is_available():
        print("Skipped: there is no GPU.")
        return
    with tempfile.TemporaryDirectory() as folder:
        args = StyleArguments(
            folder,
            dataset=options.dataset,
            attribute_column=options.attribute_column,
            max_steps=3 * options.race if options.race else ROUNDS * ROUND_STEPS,
            use_cpu=not options.gpu,
            save_strategy="no",
            disable_tqdm=True,
        )
        corpus = load_corpus(open_dataset(args.dataset), "text", args.attribute_column, args.seed)
        trainer = build_trainer(args, corpus)
        trainer.remove_callback(PrinterCallback)
        print(f"{args.device}, {torch.get_num_threads()} threads, {len(trainer.processing_class):,} tokens")
        baseline = Baseline(trainer, len(corpus.values))
        race(trainer, baseline, options.race) if options.race else compare_speed(trainer, baseline)


if __name__ == "__main__":
    main()
