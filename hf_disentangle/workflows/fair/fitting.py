"""Trains fair classifiers on one data set. A frozen backbone's features are computed once for all of them."""

import copy
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, TrainerCallback, set_seed

from ...columns.attribute import Attribute
from ...data.corpus import MOST_COUNTED_ROWS
from ...data.labelled import LabelledRows
from ...data.tokenizer import characters_per_token, train_tokenizer
from ...errors import UsageError
from ...inference.batching import map_by_length, with_progress
from ...inference.loading import load_style_model, loading
from ...models import FairConfig, FairForSequenceClassification, GruStyleModel
from ...models.modeling_fair import features_of
from ...stock.tokenizing import CountingTokenizer
from ...training.narrowing import default_width
from ...training.trainer import DisentangleTrainer
from ...training.training_rows import rows_fingerprint
from ..runs.reuse import reused
from .arguments import FairArguments
from .backbone import PIN, READING, backbone_for

logger = logging.getLogger(__name__)

# Over frozen features: about this many rows drawn, within these numbers of passes.
DRAWN_ROWS, FEWEST_EPOCHS, MOST_EPOCHS = 80_000, 2, 100


@dataclass
class Fitted:
    """A trained model's `z` and logits. Rows that nothing is measured on are left at zero."""

    z: np.ndarray
    logits: np.ndarray


class FairFitter:
    def __init__(self, args: FairArguments, data: LabelledRows, callbacks: list[TrainerCallback] | None = None) -> None:
        self.args, self.data, self.callbacks, self.train = args, data, callbacks, data.splits["train"]
        self.backbone: PreTrainedModel = None
        if args.backbone:
            with loading(args.backbone):
                self.backbone, self.tokenizer, self.reading = backbone_for(args)
        elif args.start_from:
            autoencoder, self.tokenizer = load_style_model(args.start_from, "cpu")
            if not isinstance(autoencoder, GruStyleModel):
                raise UsageError(f"{args.start_from} is no GRU. Train one with train-style's default architecture.")
            self.backbone, self.tokenizer.model_max_length = autoencoder.encoder, args.max_length
        else:
            self.tokenizer = train_tokenizer(self.sample_texts(), args.vocab_size, args.max_length)
        if args.encoder != "frozen":
            origin = (args.backbone, args.start_from, args.vocab_size, args.max_length, args.prompt)
            self.token_ids = reused(self.tokenized, "token ids", data, origin, args.seed)

    def tokenized(self) -> list[torch.Tensor]:
        counting, texts, rows = CountingTokenizer(self.tokenizer, None), self.data.texts, list[torch.Tensor]()
        for start in range(0, len(texts), 1000):
            batch = self.tokenizer(counting.count(texts[start : start + 1000]), truncation=True)
            rows += [torch.tensor(ids, dtype=torch.long) for ids in batch["input_ids"]]
        counting.report()
        return rows

    def sample_texts(self, most: int = MOST_COUNTED_ROWS) -> list[str]:
        return [self.data.texts[row] for row in np.random.default_rng(self.args.seed).permutation(self.train)[:most]]

    @property
    def default_width(self) -> int:
        return default_width(len(self.data.labels.values))

    @cached_property
    def features(self) -> torch.Tensor:
        """Of every row from a frozen backbone. One that will be tuned only needs a sample, for their scale."""
        frozen = self.args.encoder == "frozen"
        backbone = copy.deepcopy(self.backbone).eval().to(self.args.device)
        tokenize = CountingTokenizer(self.tokenizer, None)

        @torch.no_grad()
        def embed(texts: list[str]) -> list[np.ndarray]:
            inputs = tokenize(texts).to(self.args.device)
            with torch.autocast(self.args.device.type, torch.bfloat16, enabled=self.args.bf16):
                return list(
                    features_of(backbone, inputs["input_ids"], inputs["attention_mask"], self.reading).cpu().numpy()
                )

        with PartialState().split_between_processes(self.data.texts if frozen else self.sample_texts(512)) as texts:
            rows = map_by_length(embed, texts, len, self.args.per_device_eval_batch_size)
            own = list(with_progress(rows, "Embedding", len(texts), self.args.disable_tqdm))
        if frozen:
            tokenize.report()
        return torch.from_numpy(np.stack(gather_object(own)))

    @cached_property
    def training_attributes(self) -> dict[str, np.ndarray]:
        return {f"attribute:{column.name}": self.completed(column) for column in self.data.attributes}

    def completed(self, attribute: Attribute) -> np.ndarray:
        """A critic memorises a few labelled rows, and the encoder then cleans only those. So blanks are predicted."""
        ids = attribute.ids.copy()
        known, blank = self.train[ids[self.train] >= 0], self.train[ids[self.train] < 0]
        if len(blank):
            fate = "are given predicted values" if self.args.predict_missing else "train only the task"
            logger.warning(f"{len(blank):,} of {len(self.train):,} training rows have no {attribute.name}, and {fate}.")
        if len(blank) and self.args.predict_missing:
            if self.args.encoder == "frozen":
                inputs = torch.nn.functional.normalize(self.features).numpy()
            else:
                inputs = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True).fit_transform(self.data.texts)
            guesser = LogisticRegression(C=10, class_weight="balanced", max_iter=1000).fit(inputs[known], ids[known])
            ids[blank] = guesser.predict(inputs[blank])
        return ids

    def new_model(self, args: FairArguments) -> FairForSequenceClassification:
        names = self.data.labels.values
        settings: dict[str, Any] = {
            "id2label": dict(enumerate(names)),
            "label2id": {name: index for index, name in enumerate(names)},
            "latent_size": args.latent_size or self.default_width,
            **{name: getattr(args, name) for name in ("feature_dropout", "penalty_dropout")},
            **{name: getattr(self.tokenizer, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")},
        }
        if not args.backbone:
            like = self.backbone.config if args.start_from else args
            sizes = {"vocab_size": len(self.tokenizer), "hidden_size": like.hidden_size, "num_layers": like.num_layers}
            settings["gru"] = sizes | {"normalize_latent": False, "tie_word_embeddings": False}
            settings["characters_per_token"] = characters_per_token(self.tokenizer, self.sample_texts())
        else:
            settings |= {
                "feature_size": self.features.shape[1],
                **{name: getattr(self.reading, name) for name in READING},
            }
            if args.tuning == "full":
                settings["backbone_config"] = copy.deepcopy(self.backbone.config)
            else:
                settings |= {name: getattr(self.reading, name) for name in PIN}
                settings["lora_rank"] = args.lora_rank if args.tuning == "lora" else 0
        set_seed(args.seed)
        model = FairForSequenceClassification(FairConfig(**settings))
        if args.backbone:
            seen = self.features[self.train] if args.tuning == "frozen" else self.features
            model.feature_mean.copy_(seen.mean(0))
            model.feature_scale.copy_(seen.std(0).clamp(min=1e-3 * float(seen.std(0).mean()) or 1.0))
        if args.encoder == "lora":
            model.fetch_backbone()
        elif args.encoder == "full":
            model.backbone.load_state_dict(self.backbone.state_dict())
        elif args.start_from:  # the last layer is new, since z has its own width
            model.backbone.embed_tokens.load_state_dict(self.backbone.embed_tokens.state_dict())
            model.backbone.gru.load_state_dict(self.backbone.gru.state_dict())
        return model

    def inputs(self, rows: Sequence[int] | np.ndarray) -> dict[str, torch.Tensor]:
        if self.args.encoder == "frozen":
            return {"features": self.features[torch.as_tensor(rows)]}
        ids = [self.token_ids[row] for row in rows]
        return {
            "input_ids": pad_sequence(ids, True, self.tokenizer.pad_token_id),
            "attention_mask": pad_sequence(list(map(torch.ones_like, ids)), True),
        }

    def collate(self, rows: list[dict[str, int]]) -> dict[str, torch.Tensor]:
        return {**self.inputs([row["row"] for row in rows]), "labels": torch.tensor([row["labels"] for row in rows])}

    def trainer(self, folder: Path, **changes: Any) -> DisentangleTrainer:
        """For this run's settings with some changed. Only a trainer in the run's own folder pushes."""
        args = copy.copy(self.args)
        args.__dict__.update(changes, output_dir=str(folder), attribute_column=list(self.training_attributes))
        args.push_to_hub &= folder == Path(self.args.output_dir)
        args.dataloader_pin_memory &= args.device.type != "cpu"
        if args.epochs_suit_data:
            args.num_train_epochs = min(max(round(DRAWN_ROWS / len(self.train)), FEWEST_EPOCHS), MOST_EPOCHS)
        columns = {"row": np.arange(len(self.data.texts)), "labels": self.data.labels.ids, **self.training_attributes}

        def rows_of(split: str) -> list[dict[str, int]]:
            cells = (ids[self.data.splits[split]].tolist() for ids in columns.values())
            return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]

        values = zip(self.training_attributes, self.data.attributes, strict=True)
        trainer = DisentangleTrainer(
            self.new_model(args),
            args,
            data_collator=self.collate,
            train_dataset=rows_of("train"),
            eval_dataset=rows_of("validation"),
            processing_class=self.tokenizer,
            attribute_values={column: range(len(attribute.values)) for column, attribute in values},
            compute_metrics=lambda batch: {"accuracy": 100 * np.mean(batch.predictions.argmax(1) == batch.label_ids)},
            callbacks=self.callbacks,
        )
        trainer.checkpoints.data = self.fingerprint
        return trainer

    @cached_property
    def fingerprint(self) -> str:
        """The trainer's own rows are only numbers."""
        columns = [own.ids[self.train] for own in (self.data.labels, *self.data.attributes)]
        return rows_fingerprint([[self.data.texts[row] for row in self.train], *columns])

    @torch.no_grad()
    def outputs(self, trainer: DisentangleTrainer, rows: np.ndarray) -> Fitted:
        model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).eval()
        total, config = len(self.data.texts), model.config
        fitted = Fitted(
            np.zeros((total, config.latent_size), "float32"), np.zeros((total, config.num_labels), "float32")
        )
        by_length = sorted(rows.tolist(), key=lambda row: len(self.data.texts[row]))
        for batch in np.array_split(by_length, math.ceil(len(rows) / self.args.per_device_eval_batch_size)):
            outputs = model(**{name: tensor.to(model.device) for name, tensor in self.inputs(batch).items()})
            fitted.z[batch], fitted.logits[batch] = outputs.latent.cpu().numpy(), outputs.logits.cpu().numpy()
        return fitted
