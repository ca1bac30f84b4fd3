"""What the penalty and its critics add to a plain `Trainer` step on a transformer.

python -m benchmarks.backbone_overhead --dataset D --attribute_column C --label_column L [--backbone NAME] [--gpu]
"""

import argparse
import statistics
import tempfile
from itertools import islice
from typing import Any

import torch
from datasets import Dataset
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PrinterCallback,
    Trainer,
    TrainingArguments,
)

from hf_disentangle import DisentangleArguments, DisentangleTrainer
from hf_disentangle.data.sources import open_dataset

from .training_speed import now

BATCH, STEPS = 16, 48


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("dataset", "attribute_column", "label_column"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--bottleneck_size", type=int)
    options = parser.parse_args()
    if options.gpu and not torch.cuda.is_available():
        print("Skipped: there is no GPU.")
        return

    read = open_dataset(options.dataset)["train"]
    rows = islice(read(["text", options.attribute_column, options.label_column]), BATCH * STEPS)
    texts, attributes, labels = zip(*rows, strict=True)
    tokenizer, classes = AutoTokenizer.from_pretrained(options.backbone), sorted(set(labels))
    encoded = tokenizer(list(texts), truncation=True)
    dataset = Dataset.from_dict({**encoded, "labels": list(map(classes.index, labels)), "attribute": attributes})

    def build(trainer: Any, arguments: Any, folder: str, **more_settings: Any) -> Any:
        model = AutoModelForSequenceClassification.from_pretrained(options.backbone, num_labels=len(classes))
        settings = {"per_device_train_batch_size": BATCH, "use_cpu": not options.gpu, "disable_tqdm": True}
        args = arguments(folder, num_train_epochs=1, save_strategy="no", **settings, **more_settings)
        built = trainer(model, args, train_dataset=dataset, processing_class=tokenizer)
        built.remove_callback(PrinterCallback)
        return built

    with tempfile.TemporaryDirectory() as folder:
        plain = build(Trainer, TrainingArguments, folder)
        ours = build(DisentangleTrainer, DisentangleArguments, folder, bottleneck_size=options.bottleneck_size)
        plain.create_optimizer()
        plain.current_gradient_accumulation_steps = 1
        extra, totals, our_step = [], [], ours.training_step

        # Each batch goes through both in turn, so that a change in the machine's load falls on both alike.
        def paired_step(model: PreTrainedModel, batch: Any, items: Any = None) -> Any:
            start = now()
            plain.training_step(plain.model, {key: batch[key] for key in batch if key != "attribute"})
            after_backward = now()
            torch.nn.utils.clip_grad_norm_(plain.model.parameters(), 1.0)
            plain.optimizer.step()
            plain.model.zero_grad()
            after_step = now()
            loss = our_step(model, batch, items)
            extra.append(now() - after_step - (after_backward - start))
            totals.append(after_step - start)
            return loss

        ours.training_step = paired_step
        ours.train()
    step, added = statistics.mean(totals[4:]), statistics.mean(extra[4:])
    print(f"A plain step takes {1000 * step:.0f} ms. With the penalty: {1 + added / step:.3f} times as long")


if __name__ == "__main__":
    main()
