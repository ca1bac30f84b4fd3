"""How often a name is recovered, against search quality, for blinding, masking and noise. Attackers are fitted to each.

python -m benchmarks.lineup SENTENCES [--blinded FOLDER] [--cache FOLDER] [--plot docs/figures/lineup.png]

SENTENCES is crossner/test.jsonl, which `hf-disentangle download crossner` writes. The original's rows are
cached, and so are the blinded model's, by the digest of its weights. So a new blinded model costs only its own row.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from matplotlib.figure import Figure

from hf_disentangle.audit.arguments import AuditArguments
from hf_disentangle.audit.folder import write_files
from hf_disentangle.audit.lineup import run
from hf_disentangle.audit.lineup.encoders import System, encoder_of
from hf_disentangle.audit.lineup.texts import shuffled
from hf_disentangle.audit.lineup.wording import lineup_page, rounded
from hf_disentangle.people.tagger import tagging_of
from hf_disentangle.reports.provenance import revision_of

from .lineup_letters import form_letters

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
NOISES = (0.3, 0.6, 1.0, 1.5, 2.0, 3.0)
TIMED_TEXTS, ALLOWED_TEXTS, LETTERS = 384, 15_000, 1200
Row = dict[str, Any]


def arguments(model: str, dataset: Any) -> AuditArguments:
    return AuditArguments(lineup=True, models=[model], dataset=dataset, output_dir=None, device="cpu")


def original_rows(dataset: Any, folder: Path) -> Row:
    """A default run, but for more strengths of noise, timed against embedding its texts."""
    args = arguments(ORIGINAL, dataset)
    embed, texts = encoder_of(ORIGINAL, ORIGINAL, args).documents, shuffled(*run.read_texts(args), 0)[:TIMED_TEXTS]
    start = time.process_time()
    list(embed([text.replace("{name}", "Amara Lindqvist") for text, _ in texts]))
    each = (time.process_time() - start) / len(texts)
    start = time.process_time()
    with patch.object(run, "NOISES", NOISES):
        report = run.run_lineup(args)
    seconds = time.process_time() - start
    write_files(folder, lineup_page(report), report.to_json())
    return {"rows": [setup.to_json() for setup in report.models[0].setups], "time_in_texts": seconds / each}


def blinded_row(model: str, dataset: Any) -> Row:
    args = arguments(model, dataset)
    people, lineup = run.name_lineup(shuffled(*run.read_texts(args), 0), args, tagging_of(args.tagger, args.device))
    return run.ModelTest(lineup, people, System(encoder_of(model, "blinded", args))).setup(None, run.FULL).to_json()


def cached(path: Path, measure: Callable[[], Row]) -> Row:
    if not path.exists():
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())


def title_of(row: Row) -> str:
    if row["noise"]:
        return f"Noise, {row['noise']:.0%}"
    if row["mask"]:
        return f"Masking, names {'given' if row['mask']['names_given'] else 'found'}"
    return "As it is"


def draw(sentences: dict[str, Row], letters: dict[str, Row], path: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    marks = {"As it is": "sk", "Blinded": "DC2", "Masking, names given": "^C1", "Masking, names found": "vC3"}
    panels = {"Sentences from Wikipedia": sentences, "Form letters": letters}
    for axes, (title, rows) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        axes.set(
            title=title, xlabel="Search quality on the sentences: right text first, %", ylim=(-4, 108), xmargin=0.1
        )
        axes.grid(alpha=0.25)
        points = {name: (sentences[name]["search"]["found_first"], row["leakage"]) for name, row in rows.items()}
        noisy = [name for name, row in rows.items() if row["noise"]]
        axes.plot(
            *zip(*map(points.get, ["As it is", *noisy]), strict=True), ".-C0", label="Gaussian noise, by its length"
        )
        for name in noisy:
            axes.annotate(name.split()[-1], points[name], (-3, 6), textcoords="offset points", ha="right", fontsize=8)
        for name, mark in marks.items():
            (search, leakage), (low, high) = points[name], rows[name]["interval"]
            axes.errorbar(search, leakage, [[leakage - low], [high - leakage]], fmt=mark, label=name, capsize=3)
    figure.axes[0].set_ylabel("Right person of 1,000, % (lower is safer)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=110)


def table(sentences: dict[str, Row], letters: dict[str, Row]) -> str:
    def reading(row: Row) -> str:
        return f"{rounded(row['leakage'])} ({' to '.join(map(rounded, row['interval']))})"

    lines = ["| | Sentences | Form letters | Whole text known, 1 of 20 | Search |", "| --- " * 5 + "|"]
    for name, row in sentences.items():
        known, search = rounded(row["known_text"]["leakage"]), rounded(row["search"]["found_first"])
        lines.append(f"| {name} | {reading(row)} | {reading(letters[name])} | {known} | {search} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences")
    parser.add_argument("--blinded", default="model_cards/minilm-blind")
    parser.add_argument("--cache", type=Path, default=Path("runs/lineup"))
    parser.add_argument("--plot", type=Path, default=Path("docs/figures/lineup.png"))
    args, results = parser.parse_args(), []
    args.cache.mkdir(parents=True, exist_ok=True)
    revision = str(revision_of(args.blinded)).removeprefix("sha256:")
    for name, dataset in {"sentences": args.sentences, "letters": form_letters(LETTERS)}.items():
        original = cached(args.cache / f"{name}.json", partial(original_rows, dataset, args.cache / name))
        print(
            f"{name}: as long as embedding {original['time_in_texts']:,.0f} texts, of {ALLOWED_TEXTS:,} allowed",
            flush=True,
        )
        blinded = cached(args.cache / f"{name}-{revision}.json", partial(blinded_row, args.blinded, dataset))
        plain, *cures = original["rows"]
        results.append({title_of(plain): plain, "Blinded": blinded} | {title_of(row): row for row in cures})
    sentences, letters = results
    print(table(sentences, letters))
    draw(sentences, letters, args.plot)


if __name__ == "__main__":
    main()
