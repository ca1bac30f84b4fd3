"""What we say of a fair classifier, in the terminal and in its card. Advice names a cause that was measured."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...audit.leakage import Leakage
from ...audit.wording import GAPS, budget_outcome, gap_cell, with_interval
from ...metrics.swaps.figures import SwapFigures
from ...people.swaps import GENDER, NAMES
from ...reports.card import Quoting, TrainedRun, code, code_in_table, command_line, render, usage
from ...reports.terminal import joined, printable, table
from .result import FEWEST_JUDGED_ROWS, Advice, FairResults, FairScores, Group, Trial

NOTABLE_LEAK, NOTABLE_LOSS, NOTABLE_DEPENDENCE, NOTABLE_FLIPS, NOTABLE_MEMORY = 5.0, 3.0, 2.0, 2.0, 10.0  # points
FEW_ROWS_OF_A_VALUE = 500
NARROWEST_USEFUL = 2
MOST_LISTED_GROUPS, MOST_NAMED_GROUPS = 16, 4


def group_name(group: Group, quoted: Quoting = str) -> str:
    return f"{quoted(group.label)} with {quoted(group.attribute)} {quoted(group.value)}"


def trial_line(trial: Trial) -> str:
    (width, weight, dropout), scores = trial.setting, trial.scores
    tried = f"Width {width}, λ = {weight:g}" + (f", penalty dropout {dropout:g}" if dropout else "")
    leaks = (
        f"{name} {leakage.strongest.value:.1f}" if leakage else f"{name} unknown"
        for name, leakage in scores.leakage.items()
    )
    return printable(f"{tried}. On validation: worst group about {scores.merit:.0f}, leakage of {', '.join(leaks)}.")


def baseline_wins(scores: FairScores | None) -> str | None:
    if scores is None or round(scores.baseline.accuracy, 1) <= round(scores.model.accuracy, 1):
        return None
    fair, other, fairer = scores.model, scores.baseline, []
    if (other.worst_recall or 0) > (fair.worst_recall or 0):
        fairer.append(f"a worst group of {other.worst_recall:.1f} against {fair.worst_recall:.1f}")
    if (other.widest_gap or 0) < (fair.widest_gap or 0):
        fairer.append(f"a true-positive-rate gap of {other.widest_gap:.1f} against {fair.widest_gap:.1f}")
    if not fairer:
        return None
    return (
        f"The linear baseline is both fairer and more accurate here: {', '.join(fairer)}, and accuracy over all rows "
        f"of {other.accuracy:.1f} against {fair.accuracy:.1f}. Prefer it, unless you need a cleaned z."
    )


def kept_model(results: FairResults) -> str:
    line = f"z has {results.setting.latent_size} dimensions."
    if selection := results.selection:
        line += f" The worst group on validation chose step {selection.kept.step:,} of {selection.planned_steps:,}"
        line += ", and a shift of the decision towards the rarer labels." if selection.kept.shift else "."
    return f"{line} Accuracy on the validation rows: {results.training.metrics['eval_accuracy']:.1f}."


def budget_verdict(scores: FairScores) -> str | None:
    if (decision := scores.decision) is None:
        return None
    return budget_outcome(decision.verdict, decision.gate.limit, scores.rows, " This is the closest model.")


def flips_cell(flips: SwapFigures) -> str:
    effect = flips.effect
    return f"{effect.value:.1f} ({effect.low:.1f} to {effect.high:.1f})" if effect else "unknown"


def fair_rows(scores: FairScores, quoted: Quoting = str) -> list[list[str]]:
    """A table, header first, of a classifier beside the same model without the penalty, and the baseline."""
    fair, with_z = scores.model, [scores.model, *filter(None, [scores.without_penalty])]
    models = [*with_z, scores.baseline]

    def cells(leakages: Iterable[Leakage | None]) -> list[str]:
        return [*(with_interval(leakage.strongest if leakage else None) for leakage in leakages), "no z"]

    rows = [
        ["", *["This model", "Without the penalty"][: len(with_z)], "Linear baseline"],
        ["Accuracy, each row counting once", *(f"{model.accuracy:.1f}" for model in models)],
        ["Accuracy, were label and attribute independent", *(f"{model.weighted.accuracy:.1f}" for model in models)],
    ]
    worst = sorted(fair.recalls, key=lambda group: min(model.recalls[group].value for model in models))
    for group in filter(worst[:MOST_LISTED_GROUPS].__contains__, fair.recalls):
        title = f"Recall of {group_name(group, quoted)} ({group.scored_rows:,} rows)"
        rows.append([title, *(with_interval(model.recalls[group]) for model in models)])
    for name, leakage in fair.weighted.leakage.items():
        chance = f" (chance {leakage.chance:.1f})" if leakage else ""
        rows.append([f"{quoted(name)}: leakage, weighted{chance}", *cells(m.weighted.leakage[name] for m in with_z)])
        if fair.unweighted[name].leakage:
            rows.append([f"{quoted(name)}: leakage, unweighted", *cells(m.unweighted[name].leakage for m in with_z)])
        for kind in fair.gaps[name]:
            rows.append([f"{quoted(name)}: {GAPS[kind].lower()}", *(gap_cell(m.gaps[name][kind]) for m in models)])
    for swap, flips in fair.flips.items():
        if flips.effect:
            rows.append([f"Flips by {swap} ({flips.texts:,} texts)", *(flips_cell(m.flips[swap]) for m in models)])
    return rows


def fair_advice(results: FairResults, quoted: Quoting = str) -> list[Advice]:
    if (scores := results.scores) is None:
        return []
    general = [*group_advice(results, scores, quoted), *length_advice(results), *flip_advice(results, scores)]
    twin, items = scores.without_penalty, []
    if twin and (loss := twin.weighted.accuracy - scores.model.weighted.accuracy) > NOTABLE_LOSS:
        fix = "Raise the budget" if scores.gate else "Lower --mi_weight, or let --leakage_budget choose it"
        general.append(f"The penalty cost {loss:.1f} points of the weighted accuracy. {fix}.")
    for name in scores.model.gaps:
        texts = [*grown_gaps(scores, name), *weighting_advice(*scores.label_alone[name])]
        texts += leak_advice(results, scores, name, quoted) if results.recipe.penalises else ()
        items += [Advice(text, name) for text in texts]
    return [*map(Advice, general), *items]


def group_advice(results: FairResults, scores: FairScores, quoted: Quoting) -> Iterator[str]:
    if (unlisted := len(scores.model.recalls) - MOST_LISTED_GROUPS) > 0:
        yield f"The table leaves out the {unlisted:,} groups that do best. all_results.json has them all."
    if small := [group for group in scores.groups if group.is_too_small]:
        small.sort(key=lambda group: group.validation_rows)
        named = [
            f"{group_name(group, quoted)} ({group.validation_rows} validation"
            + (" rows)" if scores.split == "validation" else f" and {group.scored_rows} test rows)")
            for group in small[:MOST_NAMED_GROUPS]
        ]
        others = f"; and {len(small) - len(named):,} more" if len(small) > len(named) else ""
        yield f"Too small to judge, with under {FEWEST_JUDGED_ROWS} rows in a split: {'; '.join(named)}{others}."
    group, recipe = scores.model.worst_group, results.recipe
    if group is None or group not in scores.trained_recalls:
        return
    new, trained = scores.model.recalls[group], scores.trained_recalls[group]
    reachable = scores.baseline.worst_recall or 0
    if trained.value - new.value > max(NOTABLE_MEMORY, new.margin):
        if results.selection is None:
            fix = f"It trained for {recipe.epochs:.0f} epochs. Let --keep worst_group choose fewer."
        elif recipe.encoder != "frozen":
            fix = "Train less of the model: give a --backbone, and leave it frozen."
        else:
            fix = "Add such rows."
        yield (
            f"The model has memorised the {group.training_rows:,} training rows of {group_name(group, quoted)}: it "
            f"gets {trained.value:.0f}% of them right, and {new.value:.0f}% of new ones. {fix}"
        )
    elif recipe.encoder == "frozen" and recipe.feature_dropout > 0.5 and trained.high < reachable:
        yield (
            f"Under a dropout of {recipe.feature_dropout:g}, the model gets only {trained.value:.0f}% of its worst "
            "group's own training rows right. Try --feature_dropout 0.3."
        )
    elif not recipe.rebalances and new.high < reachable:
        yield "The worst group does better under the baseline, which is reweighted. Leave out --no_rebalance."


def length_advice(results: FairResults) -> Iterator[str]:
    if (selection := results.selection) and selection.kept.step == selection.planned_steps:
        earlier = [check.merit for check in selection.checks if check.step <= 0.7 * selection.planned_steps]
        if earlier and selection.kept.merit - max(earlier) > max(NOTABLE_LOSS, selection.kept.error):
            yield (
                f"The worst group was still improving at the end, after {results.recipe.epochs:.2g} epochs. Train for "
                "longer, by --num_train_epochs or --max_steps."
            )


def flip_advice(results: FairResults, scores: FairScores) -> Iterator[str]:
    hide = results.recipe.hide
    for swap, flips in scores.model.flips.items():
        if flips.effect is None:
            yield f"Flips by {swap} were not measured: {flips.obstacle}."
        elif flips.effect.value > NOTABLE_FLIPS:
            # A swap of gender changes first names too.
            if untried := [name for name in dict.fromkeys([swap, NAMES]) if name not in hide]:
                fix = f"Give --hide {' '.join(name for name in (GENDER, NAMES) if name in (*hide, untried[0]))}."
            else:
                fix = "Twins did not stop that. Train on a --backbone from `hf-disentangle blind`."
            yield f"{flips.effect.value:.1f}% of decisions flip with only the person's {swap.rstrip('s')}. {fix}"


def weighting_advice(reading: float, chance: float) -> Iterator[str]:
    if reading - chance > NOTABLE_DEPENDENCE:
        yield (
            "It goes with the label too closely for row weights to undo: a vector that held only the label would read "
            f"{reading:.0f}, where chance is {chance:.0f}. Add rows of the rare pairs of label and value."
        )


def grown_gaps(scores: FairScores, name: str) -> Iterator[str]:
    for kind, now in scores.model.gaps[name].items() if scores.without_penalty else ():
        was = scores.without_penalty and scores.without_penalty.gaps[name][kind]
        if now and was and round(now.value, 1) > round(was.value, 1):
            ending = ", which is within its interval." if now.low <= was.value else "."
            yield f"The {GAPS[kind].lower()} grew with the penalty, from {was.value:.1f} to {now.value:.1f}{ending}"


def leak_advice(results: FairResults, scores: FairScores, name: str, quoted: Quoting) -> Iterator[str]:
    leakage, decision = scores.model.weighted.leakage[name], scores.decision
    notable = scores.gate.limit if scores.gate else NOTABLE_LEAK
    if decision:
        reasons = (failure.reason for failure in decision.failures if failure.attribute == name)
        yield from (f"It {reason}." if quoted is str else quoted(f"It {reason}.") for reason in reasons)
    if leakage and leakage.left_out:
        rare = ", ".join(map(quoted, leakage.left_out[:MOST_NAMED_GROUPS]))
        yield f"Too few held-out rows have {rare} to measure. Add such rows, or blank those cells."
    elif leakage is None or leakage.verdict == "too_few_rows":
        yield "Too few validation and test rows are labelled with it to measure its leakage. Label more."
    elif leakage.verdict == "leak_found" and leakage.above_chance > notable:
        yield from causes_of_leak(results, [group for group in scores.groups if group.attribute == name])
        if not results.trials:
            yield "Some of it is left. Give --leakage_budget to search for better settings."
        elif (narrowest := min(trial.setting.latent_size for trial in results.trials)) > NARROWEST_USEFUL:
            yield f"The search tried no z narrower than {narrowest}. Try --min_latent_size {NARROWEST_USEFUL}."
        else:
            yield f"The search tried {len(results.trials)} settings, down to the narrowest z. Add training rows."


def causes_of_leak(results: FairResults, groups: list[Group]) -> Iterator[str]:
    recipe, selection, trained = results.recipe, results.selection, [group for group in groups if group.training_rows]
    values = {group.value: sum(each.training_rows for each in groups if each.value == group.value) for group in groups}
    if selection and selection.kept.step < selection.planned_steps / 2:
        yield "The worst group did best early, before the penalty had long to work. --keep last trades it for privacy."
    if (fewest := min(values.values())) < FEW_ROWS_OF_A_VALUE:
        tried = results.setting.penalty_dropout or any(trial.setting.penalty_dropout for trial in results.trials)
        other = "" if tried or recipe.encoder == "gru" else ", or try --penalty_dropout 0.5"
        yield f"Its rarest value has {fewest} training rows, which the encoder can memorise. Add such rows{other}."
    if recipe.encoder_outpaces_critics:
        yield "The critics must outpace the encoder. Set --learning_rate well below --critic_learning_rate."
    if len(trained) < len(values) * len({group.label for group in groups}):
        yield "Some labels never occur with some of its values, so the label itself gives it away. Add such rows."


def fair_summary(folder: Path, results: FairResults) -> str:
    lines = [*filter(None, [baseline_wins(results.scores)]), kept_model(results)]
    if scores := results.scores:
        lines += [f"On {scores.rows:,} {scores.split} rows, in percent:", *table(fair_rows(scores))]
        lines += [
            f"{advice.attribute}: {advice.text}" if advice.attribute else advice.text for advice in fair_advice(results)
        ]
        lines += filter(None, [budget_verdict(scores)])
    return joined([*lines, f"Saved the model and its card in {folder}."])


def fair_card(run: TrainedRun, results: FairResults) -> str:
    scores = results.scores
    figures = {
        "accuracy": ("Accuracy", scores.model.accuracy if scores else None),
        "worst_group_recall": ("Recall of the worst group", scores.model.worst_recall if scores else None),
        "eval_loss": ("Validation loss", results.training.metrics["eval_loss"]),
    }
    for number, (name, leakage) in enumerate(scores.model.weighted.leakage.items() if scores else (), 1):
        if leakage:
            figures[f"leakage_{number}"] = f"Attackers' balanced accuracy on {name}", leakage.strongest.value
    return render(
        "jobs/fair/card.md.jinja",
        run,
        "text-classification",
        "fairness",
        figures,
        training=results.training,
        scores=scores,
        baseline_wins=baseline_wins(scores),
        kept=kept_model(results),
        rows=fair_rows(scores, code_in_table) if scores else None,
        verdict=scores and budget_verdict(scores),
        advice=fair_advice(results, code),
        provenance=str(results.provenance),
        usage=usage(run.name, "text-classification", '"Your text."'),
        command=command_line("train-fair", run),
    )
