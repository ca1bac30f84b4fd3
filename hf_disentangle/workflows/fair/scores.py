"""The figures that end a fair run: its audit beside the same model without the penalty, and what to change."""

import logging

import numpy as np

from ...audit.intervals import Estimate
from ...audit.leakage import Leakage
from ...audit.sample import DEFAULT_MAX_ROWS
from ...auditor.rows import AuditRows
from ...auditor.run import VectorSource, run_audit
from ...columns.attribute import Attribute
from ...data.labelled import LabelledRows
from ...errors import UsageError, listed
from ...reports.wording import GAPS
from ...results.fair import Advice, ClassifierScores, FairScores
from ..runs.steps import penalty_of
from .arguments import FairArguments
from .fitting import Fitted
from .judging import FairnessJudge

logger = logging.getLogger(__name__)

MODEL, TWIN = "this model", "without the penalty"
NOTABLE_LEAK, NOTABLE_LOSS, NOTABLE_DEPENDENCE = 5.0, 3.0, 2.0  # points
FEW_ROWS_OF_A_VALUE = 500


def final_scores(args: FairArguments, judge: FairnessJudge, model: Fitted, twin: Fitted | None) -> FairScores:
    data, fits = judge.data, {MODEL: model} | ({TWIN: twin} if twin else {})
    gaps = {} if args.brief_scores else audit_both(args, judge, fits)
    unweighted = judge.by_paper_attacker if args.brief_scores else judge.unweighted
    scores = {
        name: ClassifierScores(
            100 * float((fitted.logits.argmax(1) == data.labels.ids)[judge.scored].mean()),
            judge(fitted),
            {attribute.name: unweighted(fitted.z, attribute) for attribute in data.attributes},
            {attribute.name: gaps.get((name, attribute.name), {}) for attribute in data.attributes},
        )
        for name, fitted in fits.items()
    }
    own, plain = scores[MODEL], scores.get(TWIN)
    advice = advise(args, data, own, plain) + weighting_advice(judge)
    return FairScores(args.eval_split, len(judge.scored), own, plain, args.leakage_budget, advice, args.strict)


def audit_both(
    args: FairArguments, judge: FairnessJudge, fits: dict[str, Fitted]
) -> dict[tuple[str, str], dict[str, Estimate | None]]:
    """Writes the audit's files, and gives its gaps by model and attribute."""
    data, rows = judge.data, np.concatenate([judge.held_out, judge.scored])

    def source(fitted: Fitted) -> VectorSource:
        return lambda kept: (fitted.z[rows[kept]], [data.labels.values[i] for i in fitted.logits[rows[kept]].argmax(1)])

    audit_rows = AuditRows(
        {attribute.name: attribute.take(rows).names() for attribute in data.attributes},
        texts=[data.texts[row] for row in rows],
        task=(data.labels.name, data.labels.take(rows).names()),
        is_test=np.isin(rows, judge.scored).tolist() if len(judge.held_out) else None,
    )
    sources = {name: source(fitted) for name, fitted in fits.items()}
    try:
        report = run_audit(sources, audit_rows, args.output_dir, DEFAULT_MAX_ROWS, 0, args.seed)
    except UsageError as error:  # the held-out rows may lack an attribute that the training rows have
        logger.warning(f"There is no audit report. {error}")
        return {}
    return {(found.model, found.attribute): found.task.fairness.gaps for found in report.findings if found.task}


def advise(
    args: FairArguments, data: LabelledRows, own: ClassifierScores, twin: ClassifierScores | None
) -> list[Advice]:
    items = []
    if twin and (loss := twin.weighted.accuracy - own.weighted.accuracy) > NOTABLE_LOSS:
        fix = (
            "Lower --mi_weight, or let --leakage_budget choose it"
            if args.leakage_budget is None
            else "Raise the budget"
        )
        items.append(Advice(f"The penalty cost {loss:.1f} points of accuracy. {fix}."))
    for attribute in data.attributes:
        texts = grown_gaps(own.gaps[attribute.name], twin.gaps[attribute.name]) if twin else []
        texts += leak_advice(args, data, attribute, own.weighted.leakage[attribute.name]) if penalty_of(args) else []
        items += [Advice(text, attribute.name) for text in texts]
    return items


def weighting_advice(judge: FairnessJudge) -> list[Advice]:
    readings = {attribute.name: judge.label_alone(attribute) for attribute in judge.data.attributes}
    return [
        Advice(
            "It goes with the label too closely for row weights to undo: a vector that held only the label would read "
            f"{reading:.0f}, where chance is {chance:.0f}. Add rows of the rare pairs of label and value.",
            name,
        )
        for name, (reading, chance) in readings.items()
        if reading - chance > NOTABLE_DEPENDENCE
    ]


def grown_gaps(gaps: dict[str, Estimate | None], before: dict[str, Estimate | None]) -> list[str]:
    return [
        f"The {GAPS[kind].lower()} grew with the penalty, from {was.value:.1f} to {now.value:.1f}"
        + (", which is within its interval." if now.low <= was.value else ".")
        for kind, now in gaps.items()
        if now and (was := before[kind]) and round(now.value, 1) > round(was.value, 1)
    ]


def leak_advice(args: FairArguments, data: LabelledRows, attribute: Attribute, leakage: Leakage | None) -> list[str]:
    if leakage and leakage.left_out:
        return [
            f"Too few held-out rows have {listed(leakage.left_out)} to measure. Add such rows, or blank those cells."
        ]
    if leakage is None or leakage.verdict == "too_few_rows":
        return ["Too few held-out rows have it to tell. Give it to more rows of the validation and test splits."]
    if leakage.above_chance <= (NOTABLE_LEAK if args.leakage_budget is None else args.leakage_budget):
        return []
    train = data.splits["train"][attribute.known[data.splits["train"]]]
    table = np.zeros((len(data.labels.values), len(attribute.values)), dtype=int)
    np.add.at(table, (data.labels.ids[train], attribute.ids[train]), 1)
    texts = []
    if (fewest := table.sum(0).min()) < FEW_ROWS_OF_A_VALUE:
        texts.append(
            f"Its rarest value has {fewest} training rows, which the encoder can memorise. "
            "Add such rows, or try --penalty_dropout 0.5 with a z of 2 dimensions."
        )
    if args.learning_rate and args.learning_rate >= args.critic_learning_rate:
        texts.append("The critics must outpace the encoder. Set --learning_rate well below --critic_learning_rate.")
    if not table.all():
        texts.append(
            "Some labels never occur with some of its values, so the label itself gives it away. Add such rows."
        )
    if args.leakage_budget is None:
        return [
            *texts,
            "Some of it is left. Give --leakage_budget to search for better settings, or lower --latent_size.",
        ]
    return [*texts, "It is over the budget. Lower --min_latent_size, or add training rows."]
