"""The figures that end a fair run: its audit beside the same model without the penalty, and what to change."""

import logging
from functools import partial
from typing import Any

import numpy as np

from ..audit.sample import DEFAULT_MAX_ROWS
from ..data.labelled import Attribute, LabelledRows
from ..errors import UsageError
from ..reports.wording import GAPS
from .audit import VectorSource, run_audit
from .audit_rows import AuditRows
from .fair_arguments import FairArguments
from .fair_fitting import Fitted
from .fair_judging import Judge
from .running import penalty_of

logger = logging.getLogger(__name__)

MODEL, TWIN = "this model", "without the penalty"
NOTABLE_LEAK, NOTABLE_LOSS = 5.0, 3.0  # points
FEW_ROWS_OF_A_VALUE = 500


def final_scores(args: FairArguments, judge: Judge, model: Fitted, twin: Fitted | None) -> dict[str, Any]:
    data, fits = judge.data, {MODEL: model} | ({TWIN: twin} if twin else {})
    audited = {} if args.brief_scores else audit_both(args, judge, fits)
    unweighted = judge.by_paper_attacker if args.brief_scores else partial(judge.leakage, weighted=False)
    scores = {}
    for name, fitted in fits.items():
        reading, right = judge(fitted), fitted.logits.argmax(1) == data.labels.ids
        attributes = {
            column.name: {
                **reading.leakage[column.name],
                "unweighted": unweighted(fitted.z, column),
                "gaps": audited.get((name, column.name), {}).get("gaps", {}),
            }
            for column in data.attributes
        }
        accuracy = 100 * float(right[judge.scored].mean())
        scores[name] = {"accuracy": accuracy, "weighted_accuracy": reading.accuracy, "attributes": attributes}
        if name == MODEL and args.leakage_budget is not None:
            scores[name] |= {"leakage_budget": args.leakage_budget, "verdict": reading.verdict(args.leakage_budget)}
    results = scores[MODEL] | {"scored_split": args.eval_split, "scored_rows": len(judge.scored)}
    results |= {"without_penalty": scores[TWIN]} if twin else {}
    return results | {"advice": advice(args, data, results)}


def audit_both(args: FairArguments, judge: Judge, fits: dict[str, Fitted]) -> dict[tuple[str, str], Any]:
    """Writes the audit's files, and gives its figures on the task by model and attribute."""
    data, rows = judge.data, np.concatenate([judge.held_out, judge.scored])

    def names(column: Attribute) -> list[str]:
        return [column.values[index] if index >= 0 else "" for index in column.ids[rows]]

    def source(fitted: Fitted) -> VectorSource:
        return lambda kept: (fitted.z[rows[kept]], [data.labels.values[i] for i in fitted.logits[rows[kept]].argmax(1)])

    audit_rows = AuditRows(
        {column.name: names(column) for column in data.attributes},
        texts=[data.texts[row] for row in rows],
        task=(data.labels.name, names(data.labels)),
        is_test=np.isin(rows, judge.scored).tolist() if len(judge.held_out) else None,
    )
    sources = {name: source(fitted) for name, fitted in fits.items()}
    try:
        report = run_audit(sources, audit_rows, args.output_dir, DEFAULT_MAX_ROWS, 0, args.seed)
    except UsageError as error:  # the held-out rows may lack an attribute that the training rows have
        logger.warning(f"There is no audit report. {error}")
        return {}
    return {(result["model"], result["attribute"]): result["task"] for result in report["results"]}


def advice(args: FairArguments, data: LabelledRows, results: dict[str, Any]) -> list[dict[str, str]]:
    """Each item has its `text`, and the `attribute` that it is about, if any."""
    items, twin = [], results.get("without_penalty")
    if twin and (loss := twin["weighted_accuracy"] - results["weighted_accuracy"]) > NOTABLE_LOSS:
        fix = (
            "Lower --mi_weight, or let --leakage_budget choose it"
            if args.leakage_budget is None
            else "Raise the budget"
        )
        items.append({"text": f"The penalty cost {loss:.1f} points of accuracy. {fix}."})
    for column in data.attributes:
        figures = results["attributes"][column.name]
        texts = grown_gaps(figures["gaps"], twin["attributes"][column.name]["gaps"]) if twin else []
        texts += leak_advice(args, data, column, figures) if penalty_of(args) else []
        items += [{"attribute": column.name, "text": text} for text in texts]
    return items


def grown_gaps(gaps: dict[str, Any], before: dict[str, Any]) -> list[str]:
    return [
        f"The {GAPS[kind].lower()} grew with the penalty, from {before[kind]['gap']:.1f} to {now['gap']:.1f}"
        + (", which is within its interval." if now["interval"][0] <= before[kind]["gap"] else ".")
        for kind, now in gaps.items()
        if round(now["gap"], 1) > round(before[kind]["gap"], 1)
    ]


def leak_advice(args: FairArguments, data: LabelledRows, column: Attribute, figures: dict[str, Any]) -> list[str]:
    if "leakage" not in figures or figures["verdict"] == "too_few_rows":
        return ["Too few held-out rows have it to tell. Give it to more rows of the validation and test splits."]
    if figures["leakage"] - figures["chance"] <= (NOTABLE_LEAK if args.leakage_budget is None else args.leakage_budget):
        return []
    train = data.splits["train"][column.ids[data.splits["train"]] >= 0]
    table = np.zeros((len(data.labels.values), len(column.values)), dtype=int)
    np.add.at(table, (data.labels.ids[train], column.ids[train]), 1)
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
