"""The second paper's study: the style that models keep in `z`, against their rewrites and an external classifier."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from ..audit.attackers import ATTACKERS
from ..audit.geometry import within_cluster_curve
from ..audit.leakage import measure_leakage
from ..audit.mutual_information import knn_mutual_information
from ..audit.sample import Column, Evidence, draw_sample
from ..data.corpus import labelled_rows, on_disk, sample_of
from ..data.labels import LabelSet, text_of
from ..data.sources import choose_split, open_dataset
from ..errors import UsageError
from ..inference.embedding import style_embedder
from ..inference.loading import load_rewriter
from ..inference.rewriting import Request, next_style, rewrite
from ..metrics.content import content_bleu
from ..metrics.style import FastTextClassifier, style_accuracy
from .run_folder import SETTINGS_FILE
from .style_scores import MOST_JUDGE_ROWS
from .sweep import RECORDS, gather_results

logger = logging.getLogger(__name__)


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


def study(args: Any) -> list[dict[str, Any]]:
    splits = open_dataset(args.dataset, args.encoding)
    split = args.split or next((name for name in ("test", "validation") if name in splits), "train")
    columns = [args.text_column, args.attribute_column, *filter(None, [args.references_column])]
    rows = list(choose_split(splits, split)(columns))
    rows = [rows[index] for index in np.sort(np.random.default_rng(args.seed).permutation(len(rows))[: args.max_rows])]
    models = list(named_models(args.models))
    if not models or not rows:
        raise UsageError(
            "There is nothing to study. Give a sweep with finished runs, or models, and a split with rows."
        )
    logger.info(f"Studying {len(models)} models on {len(rows):,} rows of the {split} split.")
    judge = None
    if split != "train" and "train" in splits:
        training_rows = on_disk(lambda: labelled_rows(splits["train"](columns[:2]), "train"))
        texts, labels = sample_of(training_rows, MOST_JUDGE_ROWS, args.seed)
        judge = FastTextClassifier(texts, labels.tolist(), args.seed)
    return [{"architecture": kind, "model": name, **measure(name, rows, judge, args)} for kind, name in models]


def measure(name: str, rows: list[Any], judge: FastTextClassifier | None, args: Any) -> dict[str, Any]:
    """As in the paper, each sentence's first human rewrite joins the sample, under its own style."""
    model, tokenizer = load_rewriter(name, args.device)
    styles, sources = LabelSet(model.config.style_names), [text_of(row[0]) for row in rows]
    own = styles.ids([row[1] for row in rows], f"the column {args.attribute_column!r}, for {name}")
    if min(own) < 0:
        raise UsageError(f"Some rows have no {args.attribute_column}. Fill it in.")
    targets = [next_style(style, len(styles)) for style in own]
    rewrites = list(rewrite(model, tokenizer, map(Request, sources, targets, own)))
    figures: dict[str, Any] = {"content_bleu": content_bleu(rewrites, sources)[0]}
    if judge:
        figures["style_accuracy"] = style_accuracy(judge, rewrites, [styles[target] for target in targets])
    texts, y, pairs = sources, own, list(range(len(rows)))
    if args.references_column:
        references = [list(filter(None, map(text_of, r[2] if isinstance(r[2], list) else [r[2]]))) for r in rows]
        figures["reference_bleu"] = content_bleu(rewrites, references)[0]
        texts, y, pairs = sources + [first for first, *_ in references], own + targets, 2 * pairs

    seen = np.stack([row.vector for row in style_embedder(model, tokenizer)(texts, 256, y)])
    z, states = np.hsplit(seen, [vars(model.config).get("latent_size", seen.shape[1])])
    ids, start = np.array(y), time.perf_counter()
    figures["mutual_information"] = knn_mutual_information(z, ids)
    middle = time.perf_counter()
    evidence = Evidence(texts=texts, authors=list(map(str, pairs)))
    sample = draw_sample(z, Column(args.attribute_column, ids, styles), evidence, args.seed)
    figures["classifier_accuracy"] = measure_leakage(z, sample, args.seed, {"mlp": ATTACKERS["mlp"]}).strongest.value
    figures["classifier_time_ratio"] = (time.perf_counter() - middle) / (middle - start)
    figures["leakage"] = measure_leakage(seen, sample, args.seed).strongest.value
    # A sentence and its rewrite are near-twins with opposite labels, which lowers the estimate.
    figures["mutual_information_of_sources"] = knn_mutual_information(z[: len(rows)], ids[: len(rows)])
    if states.size:
        figures["mutual_information_of_states"] = knn_mutual_information(states, ids)
    figures["latent_mean_cosine"] = float(np.square(normalize(z).mean(0)).sum())  # 1 if z has collapsed
    return figures | {f"within_{k}_clusters": share for k, share in within_cluster_curve(z, args.seed).items()}
