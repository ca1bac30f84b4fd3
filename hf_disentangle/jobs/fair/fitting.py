"""Trains fair classifiers on one data set. A frozen backbone's features are computed once for all of them."""

import copy
import logging
import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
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

from ...blinding.gender import hide_gender
from ...blinding.vocabulary import with_rules
from ...data.attribute import Attribute
from ...data.corpus import MOST_COUNTED_ROWS
from ...data.labelled import LabelledRows
from ...data.tokenizer import characters_per_token, train_tokenizer
from ...errors import UsageError
from ...metrics.swaps.decisions import Classifier
from ...models import FairConfig, FairForSequenceClassification, GruStyleModel
from ...models.modeling_fair import features_of
from ...people.hidden_words import hidden_sets
from ...people.swaps import GENDER
from ...pretrained.batching import map_by_length, with_progress
from ...pretrained.loading import load_style_model, loading
from ...pretrained.tokenizing import CountingTokenizer
from ...training.narrowing import default_width
from ...training.terms import LossTerm, evaluating
from ...training.trainer import DisentangleTrainer
from ...training.training_rows import rows_fingerprint
from ..runs.reuse import reused
from .arguments import FairArguments
from .backbone import PIN, READING, backbone_for
from .guide import TARGETS, FollowGuide, guided_targets, needs_guide
from .selection import PRIOR_SHIFTS, WorstGroupKeeper
from .twins import VERSIONS, DrawTwins, with_twins

logger = logging.getLogger(__name__)

# Over frozen features: about this many rows drawn, within these numbers of passes.
DRAWN_ROWS, FEWEST_EPOCHS, MOST_EPOCHS = 80_000, 2, 100
MOST_REGRESSION_ROWS = 20_000

Inputs = dict[str, torch.Tensor]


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
        self.blinded_ids = self.hide_gender() if GENDER in args.hide else torch.zeros(0, dtype=torch.long)
        self.texts, self.versions = with_twins(data, args)
        self.embedded: dict[str, torch.Tensor] = {}
        if args.encoder != "frozen":
            origin = (args.backbone, args.start_from, args.vocab_size, args.max_length, args.prompt)
            hidden = (*args.hide, args.name_tagger)
            self.token_ids = reused(lambda: self.tokenized(self.texts), "token ids", data, origin, hidden, args.seed)

    def hide_gender(self) -> torch.Tensor:
        """Gives the rows of the backbone's embedding matrix that it changed. A GRU's tokenizer does it all."""
        if not self.args.backbone:
            self.tokenizer = with_rules(self.tokenizer, hidden_sets())
            return torch.zeros(0, dtype=torch.long)
        before = self.backbone.get_input_embeddings().weight.detach().clone()
        self.tokenizer = hide_gender(self.backbone, self.tokenizer)
        rows = self.backbone.get_input_embeddings().weight.detach()  # which may have grown
        changed = (rows[: len(before)] != before).any(1).nonzero()[:, 0]
        return torch.cat([changed, torch.arange(len(before), len(rows))])

    def tokenized(self, texts: list[str]) -> list[torch.Tensor]:
        counting, rows = CountingTokenizer(self.tokenizer, None), list[torch.Tensor]()
        for start in range(0, len(texts), 1000):
            batch = self.tokenizer(counting.count(texts[start : start + 1000]), truncation=True)
            rows += [torch.tensor(ids, dtype=torch.long) for ids in batch["input_ids"]]
        counting.report()
        return rows

    def sample_texts(self, most: int = MOST_COUNTED_ROWS) -> list[str]:
        return [self.data.texts[row] for row in np.random.default_rng(self.args.seed).permutation(self.train)[:most]]

    @cached_property
    def regression_rows(self) -> np.ndarray:
        return np.sort(np.random.default_rng(self.args.seed).permutation(self.train)[:MOST_REGRESSION_ROWS])

    @cached_property
    def targets(self) -> np.ndarray | None:
        """For each row, if a regression is to guide training."""
        if not (self.args.encoder == "frozen" and self.args.follows_worst_group and self.args.rebalance):
            return None
        rows, labels = self.regression_rows, self.data.labels
        attributes = [ids[rows] for ids in self.training_attributes.values()]
        if not needs_guide(labels.ids[rows], attributes):
            return None
        logger.info("A group is small, so training follows a regression that is tuned for the worst group.")
        features = self.features[: len(self.data.texts)].numpy()
        return guided_targets(features, rows, labels.ids[rows], attributes, len(labels.values))

    @cached_property
    def features(self) -> torch.Tensor:
        """Of every text from a frozen backbone. One that will be tuned only needs a sample, for their scale."""
        frozen = self.args.encoder == "frozen"
        texts = self.texts if frozen else self.sample_texts(512)
        features = self.embed(texts, shares_work=True, reports=frozen)
        self.embedded.update(zip(texts, features, strict=True))
        return features

    def features_of_texts(self, texts: list[str]) -> torch.Tensor:
        """From the backbone before any tuning."""
        if new := [text for text in dict.fromkeys(texts) if text not in self.embedded]:
            self.embedded.update(zip(new, self.embed(new), strict=True))
        return torch.stack([self.embedded[text] for text in texts])

    def embed(self, texts: list[str], shares_work: bool = False, reports: bool = False) -> torch.Tensor:
        """With `shares_work`, every process must call it."""
        backbone = copy.deepcopy(self.backbone).eval().to(self.args.device)
        tokenize = CountingTokenizer(self.tokenizer, None)

        @torch.no_grad()
        def embed(texts: list[str]) -> list[np.ndarray]:
            inputs = tokenize(texts).to(self.args.device)
            with torch.autocast(self.args.device.type, torch.bfloat16, enabled=self.args.bf16):
                features = features_of(backbone, inputs["input_ids"], inputs["attention_mask"], self.reading)
            return list(features.cpu().numpy())

        with PartialState().split_between_processes(texts) if shares_work else nullcontext(texts) as part:
            rows = map_by_length(embed, part, len, self.args.per_device_eval_batch_size)
            embedded = list(with_progress(rows, "Embedding", len(part), self.args.disable_tqdm))
        if reports:
            tokenize.report()
        return torch.from_numpy(np.stack(gather_object(embedded) if shares_work else embedded))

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
            "latent_size": args.latent_size or default_width(len(names)),
            "feature_dropout": args.feature_dropout,
            "penalty_dropout": args.penalty_dropout,
            **{name: getattr(self.tokenizer, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")},
        }
        if not args.backbone:
            like = self.backbone.config if args.start_from else args
            sizes = {"vocab_size": len(self.tokenizer), "hidden_size": like.hidden_size, "num_layers": like.num_layers}
            settings["gru"] = sizes | {"normalize_latent": False, "tie_word_embeddings": False}
            settings["characters_per_token"] = characters_per_token(self.tokenizer, self.sample_texts())
        else:
            settings["feature_size"] = self.features.shape[1]
            settings |= {name: getattr(self.reading, name) for name in READING}
            if args.tuning == "full":
                settings["backbone_config"] = copy.deepcopy(self.backbone.config)
            else:
                settings |= {name: getattr(self.reading, name) for name in PIN}
                settings["lora_rank"] = args.lora_rank if args.tuning == "lora" else 0
                settings["blinded_rows"], settings["blinded_width"] = self.blinded_rows.shape
        set_seed(args.seed)
        model = FairForSequenceClassification(FairConfig(**settings))
        if args.backbone:
            seen = self.features[self.train] if args.tuning == "frozen" else self.features
            model.feature_mean.copy_(seen.mean(0))
            model.feature_scale.copy_(seen.std(0).clamp(min=1e-3 * float(seen.std(0).mean()) or 1.0))
        if model.config.blinded_rows:
            model.blinded_ids.copy_(self.blinded_ids)
            model.blinded_rows.copy_(self.blinded_rows)
        if args.encoder == "lora":
            model.fetch_backbone()
        elif args.encoder == "full":
            model.backbone.load_state_dict(self.backbone.state_dict())
            if GENDER in args.hide:
                model.backbone.get_input_embeddings().requires_grad_(False)
        elif args.start_from:  # the last layer is new, since z has its own width
            model.backbone.embed_tokens.load_state_dict(self.backbone.embed_tokens.state_dict())
            model.backbone.gru.load_state_dict(self.backbone.gru.state_dict())
        return model

    @property
    def blinded_rows(self) -> torch.Tensor:
        if not len(self.blinded_ids):
            return torch.zeros(0, 0)
        return self.backbone.get_input_embeddings().weight.detach()[self.blinded_ids]

    def inputs(self, rows: Sequence[int] | np.ndarray) -> Inputs:
        if self.args.encoder == "frozen":
            return {"features": self.features[torch.as_tensor(rows)]}
        return self.padded([self.token_ids[row] for row in rows])

    def padded(self, ids: list[torch.Tensor]) -> Inputs:
        return {
            "input_ids": pad_sequence(ids, True, self.tokenizer.pad_token_id),
            "attention_mask": pad_sequence(list(map(torch.ones_like, ids)), True),
        }

    def collate(self, rows: list[dict[str, int]]) -> Inputs:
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
        model, terms = self.new_model(args), list[LossTerm]()
        if args.hide:
            columns[VERSIONS] = self.versions
            terms.append(DrawTwins(self.inputs))
        if self.targets is not None:
            columns[TARGETS] = self.targets
            terms.append(FollowGuide())
        if args.follows_worst_group:
            shifts = PRIOR_SHIFTS if self.targets is None else (0.0,)  # the guide has shifted the decision already
            logits_of, is_frozen = partial(self.logits, model), args.encoder == "frozen"
            terms.append(WorstGroupKeeper(model, self.data, logits_of, args.seed, shifts, is_frozen))

        def rows_of(split: str) -> list[dict[str, int]]:
            cells = (ids[self.data.splits[split]].tolist() for ids in columns.values())
            return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]

        values = zip(self.training_attributes, self.data.attributes, strict=True)
        trainer = DisentangleTrainer(
            model,
            args.for_trainer(),
            data_collator=self.collate,
            train_dataset=rows_of("train"),
            eval_dataset=rows_of("validation"),
            processing_class=self.tokenizer,
            attribute_values={column: range(len(attribute.values)) for column, attribute in values},
            compute_metrics=lambda batch: {"accuracy": 100 * np.mean(batch.predictions.argmax(1) == batch.label_ids)},
            callbacks=[*(term for term in terms if isinstance(term, TrainerCallback)), *(self.callbacks or ())],
            terms=terms,
        )
        trainer.checkpoints.data = self.fingerprint
        return trainer

    @cached_property
    def fingerprint(self) -> str:
        """The trainer's own rows are only numbers."""
        columns = [column.ids[self.train] for column in (self.data.labels, *self.data.attributes)]
        return rows_fingerprint([[self.data.texts[row] for row in self.train], *columns])

    def read(self, model: FairForSequenceClassification, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.run(model, lambda places: self.inputs(rows[places]), [self.texts[row] for row in rows])

    def logits(self, model: FairForSequenceClassification, rows: np.ndarray) -> np.ndarray:
        return self.read(model, rows)[1]

    def run(
        self, model: FairForSequenceClassification, inputs: Callable[[np.ndarray], Inputs], texts: list[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The texts' `z` and logits. `inputs` takes their places in `texts`."""
        config = model.config
        z, logits = (np.zeros((len(texts), width), "float32") for width in (config.latent_size, config.num_labels))
        by_length = np.argsort(list(map(len, texts)), kind="stable")
        with evaluating(model):
            for places in np.array_split(by_length, math.ceil(len(texts) / self.args.per_device_eval_batch_size)):
                outputs = model(**{name: tensor.to(model.device) for name, tensor in inputs(places).items()})
                z[places], logits[places] = outputs.latent.float().cpu().numpy(), outputs.logits.float().cpu().numpy()
        return z, logits

    def outputs(self, trainer: DisentangleTrainer, rows: np.ndarray) -> Fitted:
        parts = self.read(plain_model(trainer), rows)
        fitted = Fitted(*(np.zeros((len(self.data.texts), part.shape[1]), "float32") for part in parts))
        fitted.z[rows], fitted.logits[rows] = parts
        return fitted

    def classifier(self, trainer: DisentangleTrainer) -> Classifier:
        def classify(texts: list[str]) -> np.ndarray:
            if self.args.encoder == "frozen":
                features = self.features_of_texts(texts)
                return self.run(model, lambda places: {"features": features[places]}, texts)[1].argmax(1)
            ids = self.tokenized(texts)
            return self.run(model, lambda places: self.padded([ids[place] for place in places]), texts)[1].argmax(1)

        model = plain_model(trainer)
        return classify


def plain_model(trainer: DisentangleTrainer) -> FairForSequenceClassification:
    return trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
