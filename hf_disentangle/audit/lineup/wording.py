"""What we say of a line-up, in the terminal and on its page."""

import textwrap
from collections.abc import Iterator

from ...reports.page import render_page
from ...reports.terminal import counted, joined, table
from ..decision import NextStep
from .attack import COMBINED, NAME, PLAIN_READER, READER, SIMILAR_TEXT, Recovery
from .result import LineupReport, ModelLineup, Question, Setup, severity
from .scoring import Share

WIDTH = 110
ATTACKERS = {
    NAME: "Compares the vector with each name's own",
    READER: "Has learnt what each name adds to a vector",
    PLAIN_READER: "Has learnt the same from texts without masking",
    SIMILAR_TEXT: "Tries names in the most similar text that it knows",
    COMBINED: "Tries names where it knows a near copy, and reads the rest",
}
TITLES = {"leak_found": "Leak found", "too_few_rows": "Too few texts to tell", "none_found": "No leak found"}
NOT_TESTED = [
    "What else in a text points to a person: an employer, a place, a date, a case number or a way of writing.",
    "Attackers that rebuild the whole text from its vector, or that have more texts and time than these had.",
    "Whether two vectors can be told to be about the same person, without naming them.",
    "Names that are not in Latin script, and whatever you store beside the vectors.",
]


def rounded(value: float) -> str:
    """Chance is 0.1%, so small figures keep a decimal, as do those that would round to 100."""
    return f"{value:.0f}" if value >= 99.95 or 10 <= value < 99 else f"{value:.1f}"


def cell(figure: Share | None) -> str:
    return f"{rounded(figure.value)}% ({rounded(figure.low)} to {rounded(figure.high)})" if figure else "not measured"


def group_title(group: str) -> str:
    return group.replace("_", " ").title()


def setup_title(setup: Setup) -> str:
    if setup.noise:
        return f"Noise, {setup.noise:.0%} of a vector's length"
    if setup.mask is None:
        return "The model as it is"
    how = "names given" if setup.mask.is_told else "names found by the mask"
    return f"Masking, {how if setup.mask.hides_names else 'gender alone'}"


def title_of(report: LineupReport) -> tuple[str, str]:
    """And the verdict whose colour it has."""
    if report.gate:
        return ("Failed", "leak_found") if report.failures else ("Passed", "none_found")
    return "Not measured" if report.worst.obstacle else TITLES[report.worst.verdict], report.worst.verdict


def first_sentence(report: LineupReport) -> str:
    """To be quoted alone, so it has the conditions and the limits in it."""
    question = max((model.names for model in report.models), key=severity)
    if question.obstacle and not question.recovery.is_leak:
        return f"The line-up says nothing about {question.model}, because {question.obstacle}."
    best, kind = question.recovery.best, "form letter" if report.are_forms else "text"
    behind = f" (behind {report.mask})" if report.mask else ""
    knowing = ", the letters' wording" if report.are_forms else ""
    return (
        f"In a test on {counted(report.texts, kind)} with made-up names put in, an attacker who held the vectors, "
        f"the model {question.model}{behind}{knowing} and a list of {question.recovery.suspects:,} names picked the "
        f"right person {rounded(best.value)}% of the time (95% interval {rounded(best.low)} to {rounded(best.high)}; "
        f"guessing gives {question.recovery.chance:.1f}%); other clues to a person, such as an employer or a date, and "
        "attackers that rebuild the text were not tested, so no result of this test shows that vectors are anonymous."
    )


def known_text_line(recovery: Recovery) -> str:
    suspects = recovery.known_text_suspects
    return (
        f"Someone who knows the whole text but the name picks the right one of {suspects} in "
        f"{cell(recovery.known_text)} of texts, where guessing gives {100 / suspects:.0f}%."
    )


def term_line(question: Question) -> str:
    recovery = question.recovery
    return (
        f"Of the {recovery.suspects:,} terms in {question.attribute}, the right one is picked in {cell(recovery.best)} "
        f"of texts, where guessing gives {rounded(recovery.chance)}%."
    )


def findings(model: ModelLineup, report: LineupReport) -> Iterator[str]:
    """What stands beside a model's reading, and changes its meaning."""
    recovery = model.names.recovery
    if model.names.obstacle:
        yield f"These figures mean little, because {model.names.obstacle}."
    if recovery.is_unmoved:
        yield "No name moved any vector: each text gave the same vector whoever stood in it."
    if not report.are_forms and (on_copies := recovery.among(recovery.has_copy)) and recovery.has_copy.mean() >= 0.01:
        yield (
            f"The attacker knew a near copy of {recovery.has_copy.mean():.0%} of the texts, as with form letters. "
            f"In those it picks the right person in {cell(on_copies)}."
        )
    yield known_text_line(recovery)
    yield f"A name that stands only in an e-mail address is picked in {cell(model.addresses.best)} of texts."
    yield from map(term_line, model.terms)
    yield from mask_lines(model, report)


def mask_lines(model: ModelLineup, report: LineupReport) -> Iterator[str]:
    if report.mask and report.mask.hides_names and report.mask.is_told:
        yield "The mask was given each name. This result holds only if it is given the right name in production too."
    if not (misses := model.misses):
        return
    yield (
        f"The mask had to find each name, and left a part of it in {rounded(misses['all'].missed)}% of texts: "
        f"{rounded(misses['listed'].missed)}% for listed names, and {rounded(misses['unlisted'].missed)}% for the "
        "fifth of the names that are on none of its lists. The right person is picked in "
        f"{cell(misses['listed'].reading)} for the first, and {cell(misses['unlisted'].reading)} for the second."
    )
    if "missed" in misses and "caught" in misses:
        yield (
            f"Where the mask missed, the right person is picked in {cell(misses['missed'].reading)} of texts, and "
            f"elsewhere in {cell(misses['caught'].reading)}. So the result rises with the share that it misses."
        )
    if report.placed_by_finder:
        yield (
            "The names were put where the mask's own finder had seen a person. A person whom it does not see at all "
            "was not tested, and stays as readable as without masking. So your texts may leak more than this. "
            "With --name_column, the test sees those too."
        )


def next_steps(report: LineupReport) -> Iterator[NextStep]:
    failures, questions = report.failures, report.questions
    if report.gate:
        leaking = {failure.attribute for failure in failures if failure.kind == "leak"}
    else:
        leaking = {question.attribute for question in questions if question.verdict == "leak_found"}
    is_exact = all(model.names.recovery.is_unmoved for model in report.models)
    if any(question.obstacle for question in questions):
        yield NextStep("Mend what kept the model from reading the texts, and run the line-up again.")
    if NAME in leaking:
        yield NextStep(
            "Treat these vectors as personal data. If you know whose text each is, mask that name before you embed "
            "it, with `hf-disentangle mask`. To test the model behind such a mask, add:",
            "--mask given",
        )
    elif not is_exact:
        yield NextStep(
            "Names still move the vectors. If outsiders could know a text's wording, as with form letters, mask the "
            "names too. To test that, add:",
            "--mask given",
        )
    if leaking - {NAME}:
        yield NextStep(
            "Neither masking names nor blinding hides your terms. Take them out of the texts, or protect the vectors "
            "as you do the texts."
        )
    if needed := max((failure.rows_needed or 0 for failure in failures), default=0):
        yield NextStep(
            f"Give about {needed:,} texts that name a person.",
            f"--max_texts {needed}" if needed > report.most_texts else None,
        )
    if report.gate is None:
        yield NextStep("To pass or fail a release, run the line-up with a limit:", "--max_leakage 5")
    elif not failures:
        yield NextStep(
            "A pass is about names alone, and these attackers. Go on protecting the vectors, and test again "
            "when the model or the texts change."
        )


def limit_line(report: LineupReport) -> str:
    if report.gate is None:
        return "No limit was set."
    judged = ", by the upper end of the interval" if report.gate.strict else ""
    return (
        f"The limit is {report.gate.limit:g} points above guessing{judged}. "
        "It does not apply to someone who knows the whole text."
    )


def setup_rows(model: ModelLineup) -> list[list[str]]:
    suspects = model.names.recovery.known_text_suspects
    rows = [["", "Right person", f"Known text, 1 of {suspects}", "Search quality"]]
    for setup in model.setups:
        known, search = (
            f"{rounded(each.value)}%" if each else "-" for each in (setup.recovery.known_text, setup.search)
        )
        rows.append([setup_title(setup), cell(setup.recovery.best), known, search])
    return rows


def cure_caveat(report: LineupReport) -> str:
    caveat = "A mask among the cures gets a smaller test, so run it with --mask before you rely on it."
    if report.placed_by_finder:
        caveat += " One that finds names looks better than it is, since names were put only where it had seen a person."
    return caveat


def lineup_summary(report: LineupReport) -> str:
    def wrapped(text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)

    lines = wrapped(first_sentence(report))
    for model in report.models:
        recovery = model.names.recovery
        groups = ", ".join(f"{group_title(name)} {rounded(each.value)}%" for name, each in model.groups.items())
        attackers = ", ".join(f"{name} {rounded(each.value)}%" for name, each in recovery.attackers.items())
        reading = f"the right person of {recovery.suspects:,} in {cell(recovery.best)} of texts"
        lines += ["", f"{model.names.model}: {reading}."]
        for line in (*findings(model, report), f"By group of names: {groups}.", f"By attacker: {attackers}."):
            lines += wrapped(line, "  ")
        lines += ["", *(f"  {row}" for row in table(setup_rows(model)))]
    notes = [line for note in (cure_caveat(report), *report.notes) for line in wrapped(note)]
    return joined([*lines, "", *notes, str(report.provenance)])


def lineup_outcome(report: LineupReport) -> str:
    lines = [f"FAILED: {failure}" for failure in report.failures]
    if report.gate and not lines:
        worst = report.worst
        above = worst.recovery.best.value - worst.recovery.chance
        reading = f"{worst.attribute} in {worst.model} is {above:+.1f} points from chance"
        lines = [f"Passed: {reading}, and the limit is {report.gate.limit:g}."]
    return joined([*lines, *map(str, next_steps(report))])


def lineup_page(report: LineupReport) -> str:
    title, tone = title_of(report)
    return render_page(
        "audit/lineup/page.html.jinja",
        report=report,
        title=title,
        tone=tone,
        first_sentence=first_sentence(report),
        limit=limit_line(report),
        steps=list(next_steps(report)),
        cure_caveat=cure_caveat(report),
        not_tested=NOT_TESTED,
        attackers=ATTACKERS,
        findings=findings,
        cell=cell,
        rounded=rounded,
        group_title=group_title,
        setup_title=setup_title,
    )
