"""The figures that end a fair run: the model's, beside the same model's without the penalty and the baseline's."""

import logging
from collections.abc import Mapping

import numpy as np

from ...audit.fairness import measure_fairness
from ...audit.groups import group_rows
from ...audit.intervals import Estimate, recalls
from ...audit.result import TRAINING_JOB
from ...audit.rows import AuditRows
from ...audit.run import VectorSource, run_audit
from ...audit.settings import AuditSettings
from ...data.attribute import Attribute
from ...errors import UsageError
from ...metrics.swaps.decisions import flipped_decisions, swaps_for
from ...reports.provenance import Provenance
from ...training.hiding import twin_maker
from ...training.trainer import DisentangleTrainer
from .arguments import FairArguments
from .baseline import linear_baseline
from .fitting import FairFitter, Fitted
from .judging import FairnessJudge
from .result import ClassifierScores, FairScores, Group

logger = logging.getLogger(__name__)

MODEL, TWIN, BASELINE = "this model", "without the penalty", "the baseline"


def final_scores(
    fitter: FairFitter, model: DisentangleTrainer, twin: DisentangleTrainer | None, provenance: Provenance
) -> FairScores:
    args, data = fitter.args, fitter.data
    judge, trainers = FairnessJudge(data, args.eval_split, args.seed), {MODEL: model} | ({TWIN: twin} if twin else {})
    fits = {name: fitter.outputs(trainer, judge.rows) for name, trainer in trainers.items()}
    if not args.brief_scores:
        write_audit_of(args, judge, fits, provenance)
    texts, baseline, groups = [data.texts[row] for row in judge.scored], linear_baseline(fitter), groups_in(judge)
    classifiers = {name: fitter.classifier(trainer) for name, trainer in trainers.items()} | {BASELINE: baseline}
    swaps = swaps_for({attribute.name: attribute.values for attribute in data.attributes}, args.hide)
    flips = flipped_decisions(classifiers, texts, swaps, twin_maker(args, "held_out"))
    unweighted = judge.by_paper_attacker if args.brief_scores else judge.unweighted

    def scores_of(name: str) -> ClassifierScores:
        fitted, predicted = fits.get(name), np.zeros(len(data.texts), dtype=int)
        predicted[judge.scored] = fitted.logits[judge.scored].argmax(1) if fitted else baseline(texts)
        right = predicted == data.labels.ids
        return ClassifierScores(
            100 * float(right[judge.scored].mean()),
            judge(fitted) if fitted else judge.decisions(predicted[judge.scored]),
            {attribute.name: unweighted(fitted.z, attribute) for attribute in data.attributes} if fitted else {},
            {attribute.name: gaps_of(predicted, attribute, judge) for attribute in data.attributes},
            group_recalls(right, groups, judge.scored, judge.authors),
            flips[name],
        )

    return FairScores(
        args.eval_split,
        len(judge.scored),
        scores_of(MODEL),
        scores_of(TWIN) if twin else None,
        scores_of(BASELINE),
        args.gate(),
        list(groups),
        group_recalls(fits[MODEL].logits.argmax(1) == data.labels.ids, groups, judge.trained, judge.authors),
        {attribute.name: judge.label_alone(attribute) for attribute in data.attributes},
    )


def groups_in(judge: FairnessJudge) -> dict[Group, np.ndarray]:
    data = judge.data
    splits = (data.splits["train"], data.splits["validation"], judge.scored)
    groups = {}
    for attribute in data.attributes:
        for (label, value), rows in group_rows(data.labels.ids, attribute.ids).items():
            sizes = (int(np.isin(rows, split).sum()) for split in splits)
            groups[Group(data.labels.values[label], attribute.name, attribute.values[value], *sizes)] = rows
    return groups


def group_recalls(
    right: np.ndarray, groups: Mapping[Group, np.ndarray], among: np.ndarray, authors: np.ndarray
) -> dict[Group, Estimate]:
    parts = {group: np.intersect1d(rows, among) for group, rows in groups.items()}
    return {
        group: recalls(right[rows], np.zeros_like(rows), authors[rows], False)[0]
        for group, rows in parts.items()
        if len(rows)
    }


def gaps_of(predicted: np.ndarray, attribute: Attribute, judge: FairnessJudge) -> dict[str, Estimate | None]:
    rows = judge.scored[attribute.known[judge.scored]]
    if not len(rows):
        return {}
    columns = (predicted, judge.data.labels.ids, attribute.ids, judge.authors)
    guesses, labels, y, authors = (column[rows] for column in columns)
    return measure_fairness(guesses, labels, y, authors, list(attribute.values), judge.seed).gaps


def write_audit_of(args: FairArguments, judge: FairnessJudge, fits: dict[str, Fitted], provenance: Provenance) -> None:
    """It has no gate, since the budget is about the weighted rows, and is decided once."""
    data, rows = judge.data, np.concatenate([judge.held_out, judge.scored])

    def source(fitted: Fitted) -> VectorSource:
        return lambda kept: (fitted.z[rows[kept]], [data.labels.values[i] for i in fitted.logits[rows[kept]].argmax(1)])

    audit_rows = AuditRows(
        {attribute.name: attribute.take(rows).names() for attribute in data.attributes},
        texts=[data.texts[row] for row in rows],
        groups=data.groups and [data.groups[row] for row in rows],
        task=(data.labels.name, data.labels.take(rows).names()),
        is_test=np.isin(rows, judge.scored).tolist() if len(judge.held_out) else None,
        provenance=provenance,
    )
    sources = {name: source(fitted) for name, fitted in fits.items()}
    settings = AuditSettings(output_dir=args.output_dir, bins=0, seed=args.seed, quotes=args.quotes)
    try:
        run_audit(sources, audit_rows, settings, TRAINING_JOB)
    except UsageError as error:  # the held-out rows may lack an attribute that the training rows have
        logger.warning(f"There is no audit report. {error}")
