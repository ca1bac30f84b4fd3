"""The second paper's study: the style that models keep in `z`, against their rewrites and an external classifier."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from ...audit.attackers.mlp import mlp
from ...audit.geometry import within_cluster_curve
from ...audit.leakage import measure_leakage
from ...audit.mutual_information import knn_mutual_information
from ...audit.sample import Evidence, draw_sample
from ...data.attribute import Attribute
from ...data.labels import LabelSet, label_name, next_style
from ...data.pairs import references_in
from ...data.table import Table, load_table
from ...errors import UsageError
from ...files.model_files import SETTINGS_FILE
from ...metrics.content import content_bleu
from ...metrics.style import FastTextClassifier, default_classifier, style_accuracy
from ...models.style_model import Request
from ...options import REQUIRED, Count, option, positional
from ...pretrained.embedding import StyleEmbedder
from ...pretrained.loading import load_rewriter
from ..style.rewrite_files import SplitSettings
from ..style.rewriting import rewrite
from ..style.scores import MOST_JUDGE_ROWS
from .result import StudiedModel
from .sweep import RECORDS, gather_results

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class StudySettings(SplitSettings):
    models: Sequence[str] = positional("MODEL", "Sweeps' folders, or style models.")
    output_dir: Path = option(REQUIRED, "For study.csv and the plots.")
    max_rows: Count = option(2000, "The most rows to embed and rewrite.")
    device: str | None = None


def named_models(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each model's architecture and place. Runs outside a sweep share a name if they differ only in seed."""
    first_with: dict[str, str] = {}
    for name in names:
        if Path(name, RECORDS).is_dir():
            for row in gather_results(Path(name)):
                weight = "" if row["objective"] == "none" else f" λ = {row['mi_weight']:g}"
                if row["status"] == "done":
                    yield row["curve"].removesuffix(" none") + weight, str(Path(name, row["run"]))
        elif Path(name, SETTINGS_FILE).is_file():
            settings = json.loads(Path(name, SETTINGS_FILE).read_text("utf-8")) | {"seed": None}
            yield first_with.setdefault(json.dumps(settings, sort_keys=True), name), name
        else:
            yield name, name


def study(args: StudySettings) -> list[StudiedModel]:
    splits, split = args.open()
    columns = [args.text_column, args.attribute_column]
    rows = load_table(splits, [*columns, args.references_column], filled=columns, splits=[split])
    rows = rows.take(np.sort(np.random.default_rng(args.seed).permutation(len(rows))[: args.max_rows]))
    models = list(named_models(args.models))
    if not models:
        raise UsageError("There is nothing to study. Give a sweep with finished runs, or models.")
    logger.info(f"Studying {len(models)} models on {len(rows):,} rows of the {split} split.")
    judge = None
    if split != "train" and "train" in splits:
        train = load_table(splits, columns, filled=columns, splits=["train"]).sample(MOST_JUDGE_ROWS, args.seed)
        judge = default_classifier(train.texts(columns[0]), list(map(label_name, train[columns[1]])), args.seed)
    return [study_model(architecture, name, rows, judge, args) for architecture, name in models]


def study_model(
    architecture: str, name: str, rows: Table, judge: FastTextClassifier | None, args: StudySettings
) -> StudiedModel:
    """As in the paper, each sentence's first human rewrite joins the sample, under its own style."""
    model, tokenizer = load_rewriter(name, args.device)
    styles, sources = LabelSet(model.config.style_names), rows.texts(args.text_column)
    source_ids = styles.ids(rows[args.attribute_column], f"the column {args.attribute_column!r}, for {name}")
    targets = [next_style(style, len(styles)) for style in source_ids]
    rewrites = list(rewrite(model, tokenizer, map(Request, sources, targets, source_ids)))
    texts, y, pairs, reference_bleu = sources, source_ids, list(range(len(rows))), None
    if args.references_column:
        references = list(map(references_in, rows[args.references_column]))
        reference_bleu = content_bleu(rewrites, references)[0]
        texts, y, pairs = sources + [first for first, *_ in references], source_ids + targets, 2 * pairs

    seen = np.stack([row.vector for row in StyleEmbedder(model, tokenizer)(texts, 256, y)])
    z, states = np.hsplit(seen, [vars(model.config).get("latent_size", seen.shape[1])])
    ids, start = np.array(y), time.perf_counter()
    information = knn_mutual_information(z, ids)
    middle = time.perf_counter()
    evidence = Evidence(texts=texts, authors=list(map(str, pairs)))
    sample = draw_sample(z, Attribute(args.attribute_column, styles, ids), evidence, args.seed)
    by_classifier = measure_leakage(z, sample, args.seed, {"mlp": mlp}).leakage
    time_ratio = (time.perf_counter() - middle) / (middle - start)
    return StudiedModel(
        architecture,
        name,
        content_bleu=content_bleu(rewrites, sources)[0],
        style_accuracy=style_accuracy(judge, rewrites, [styles[target] for target in targets]) if judge else None,
        reference_bleu=reference_bleu,
        mutual_information=information,
        classifier_accuracy=by_classifier.strongest.value,
        classifier_time_ratio=time_ratio,
        leakage=measure_leakage(seen, sample, args.seed).leakage.strongest.value,
        # A sentence and its rewrite are near-twins with opposite labels, which lowers the estimate.
        mutual_information_of_sources=knn_mutual_information(z[: len(rows)], ids[: len(rows)]),
        mutual_information_of_states=knn_mutual_information(states, ids) if states.size else None,
        latent_mean_cosine=float(np.square(normalize(z).mean(0)).sum()),
        within_cluster_curve=within_cluster_curve(z, args.seed),
    )
