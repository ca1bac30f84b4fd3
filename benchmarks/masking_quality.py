"""What a mask misses, what it damages, and what it costs. docs/people.md names the corpora that DATA holds.

python -m benchmarks.masking_quality DATA [--split validation] [--tagger TAGGER] [--only headers speed]

`--tagger presidio` measures Presidio, which needs `presidio-analyzer` and spaCy's `en_core_web_sm`.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, cycle
from pathlib import Path
from random import Random

import numpy as np

from experiments.name_tagger import corpora
from experiments.name_tagger.teacher import rows_of
from hf_disentangle.people.english import TITLES, phrase_list
from hf_disentangle.people.masking import Masker
from hf_disentangle.people.names import name_pools, unlisted_pools
from hf_disentangle.people.reading import Reading
from hf_disentangle.people.spans import Spans
from hf_disentangle.people.tagger import DEFAULT_TAGGER
from hf_disentangle.people.tokens import name_key

# All of these are model-written, and none is among the phrases that the tagger is trained on.
VALIDATION_HEADERS = (
    "{F} {L}\n{f}.{l}@post.example\n+44 7700 900123",
    "{FU} {LU} ◆ Portland, OR ◆ {i}{l}@post.example",
    "{L}, {F}\n12 Harbour Close, Bristol",
    "{LU} {F}\nborn 4 March 1988",
    "PERSONAL DATA\nSurname / First name: {L} / {F}",
    "**{F} {L}** — [{f}{l}.dev](https://{f}{l}.dev)",
    "<h1>{F}&nbsp;{L}</h1><p>Open to relocation</p>",
    '{{"applicant": {{"given": "{F}", "family": "{L}"}}, "years": 7}}',
    "Application no. 4471 // {F} {L} // received by post",
    "Mobile 0161 496 0000\nManchester\n\n{F} {L}",
    "Europass\nFirst name(s) / Surname(s)   {F} {LU}",
    "{F} Q. {L}, CISSP\nlinkedin.com/in/{f}-{l}-4b21",
    "Job seeker: {F} {L}; notice period: one month",
    "{F}_{L}_Resume_2024.pdf\n{F} {L}",
    "~~ {F} {L} ~~\nCreative. Curious. Careful.",
    "Résumé — {FU} {LU} — updated in May",
    "{fl} {ll}\nseattle / remote",
    "Profile of Mx {F} {L} (ref. 22/B)",
    "ABOUT {FU}\n{F} {L} is open to offers.",
    "{F} {L}\tTel 020 7946 0000\n{f}_{l}88@post.example\tDriving licence B",
)
TEST_HEADERS = (
    "{FU} {LU}\nWarehouse lead ▪ forklift ticket ▪ 0113 496 0000",
    "{L}, {F} M.\nE: {i}{l}@post.example  T: (312) 555-0142",
    "Dossier 17-B\nHolder: {LU}, {FU}",
    "## {F} {L}\n> {f}@{l}.me · github.com/{i}{l}",
    "<div class='who'><b>{F}</b> <b>{L}</b></div>",
    "family_name={L};given_name={F};source=careers fair",
    "| Applicant | {F} {L} |\n| Based in | Tucson |",
    "14 Rue des Lilas, Nantes\n{f}{l}1990@post.example\n{F} {LU}",
    "Data analyst, available now\n{F} {L}",
    "Subject: Fwd: CV of {F} {L} for the Leeds opening",
    "{F}\n{L}\n\nPhone\n555-010-0188",
    "1. Family name: {L}\n2. First names: {F}\n3. Civil status: single",
    "{F} {L} - Portfolio at www.{f}-{l}.com",
    "Hello! This is {F} {L}, a builder of things.",
    "{F} {L}, MEng (Hons) CEng        Cardiff, Wales",
    "*** {FU} {LU} ***\nSkype: {f}.{l}",
    "Consultant profile: {F} {L} (day rate on request)",
    "{fl} {ll} | {f}.{l}@post.example | she/her",
    "Attachment: {L}-{F}-CV.docx\nSent by {F} {L} on Friday",
    "RESUME OF\n{F} {L}\nP.O. Box 114, Gaborone",
)
SKILLS = sorted(
    phrase_list(
        """Java, Ruby, Julia, Jenkins, Kafka, Cassandra, Django, Haskell, Pascal, Ada, Maven, Selenium, Jasmine, Hugo,
        MS SQL, Sage, Erlang, Zig, Nim, Gleam, Alteryx, Dagster, Prefect, Milvus, Trino, Bazel, Conan, Doxygen,
        Gatling, Artillery, Percy, Sentry, Vault, Consul, Harbor, Rancher, Calico, Felix, Mathematica, Maple, Minitab,
        Rhino, Lumion, Avid, Nuke, Peachtree, Yardi, Clio, Westlaw, Dentrix, Kalman filtering, Fourier analysis,
        Bobath therapy, Alexander technique"""
    )
)
SKILL_LINES = (
    "Toolbox: Git, {}, Linux",
    "Moved our nightly jobs to {} last year.",
    "{} (4 years)",
    "Strong {} background",
)
SENTENCES = (
    "{} has run the night shift since March.",
    "The committee chose {} from forty candidates.",
    "This letter supports the application of {} for a loan.",
    "Last year, {} redesigned our booking system.",
    "A refund was sent to {} on Monday.",
    "The complaint against {} was dropped.",
    "My neighbour {} needs a parking permit.",
    "Nobody closed more tickets than {}.",
)
POSTS = {
    "validation": {"WNUT-17": "emerging_entities_17/emerging.dev.conll", "EWT": "UNER_English-EWT/en_ewt-ud-dev.iob2"},
    "test": {"WNUT-17": "emerging_entities_17/emerging.test.annotated", "EWT": "UNER_English-EWT/en_ewt-ud-test.iob2"},
}
Finder = Callable[[list[str]], list[list[tuple[int, int]]]]  # what a mask would replace in each text


def our_finder(tagger: str, names: Sequence[str] | None = None) -> Finder:
    masker = Masker("names", tagger=tagger)
    return lambda texts: [
        [each[:2] for each in read.mentions] + [each[:2] for each in read.contacts]
        for read in masker.read(texts, names)
    ]


def presidio_finder() -> Finder:
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": "en_core_web_sm"}]))
    engine.registry.remove_recognizer("EmailRecognizer")  # it downloads a list of domains, so a pattern stands in
    kinds, address = ["PERSON", "PHONE_NUMBER", "URL"], re.compile(r"[\w.+-]+@[\w.-]+")

    def find(text: str) -> list[tuple[int, int]]:
        found = [(each.start, each.end) for each in engine.analyze(text, "en", kinds)]
        return found + [match.span() for match in address.finditer(text)]

    return lambda texts: list(map(find, texts))


def percent(hits: Iterable[bool]) -> str:
    return f"{100 * np.mean(list(hits)):.1f}"


def masked(find: Finder, texts: list[str]) -> list[str]:
    spans = find(texts)
    return [Reading(text).edited((*span, "§") for span in found) for text, found in zip(texts, spans, strict=True)]


def print_marked(find: Finder, title: str, marked: list[corpora.Marked]) -> None:
    """A person is missed if a word of the name stays, and a thing is damaged if any of its name goes."""
    texts, missed, damaged = ["".join(run for run, _ in runs) for runs in marked], [], []
    for runs, found in zip(marked, map(Spans, find(texts)), strict=True):
        for (run, label), end in zip(runs, accumulate(len(run) for run, _ in runs), strict=True):
            start = end - len(run)
            words = [word.span() for word in re.finditer(r"[^\W\d]{2,}", run) if word[0].lower() not in TITLES]
            if label == corpora.PERSON and words:
                missed.append(not all(found.overlap(start + first, start + last) for first, last in words))
            elif label == corpora.THING:
                damaged.append(found.overlap(start, end))
    print(f"{title}: missed {percent(missed)} of {len(missed)}, damaged {percent(damaged)} of {len(damaged)}")


def header(layout: str, name: str) -> str:
    first, last = name.split(" ", 1)
    keys = {"f": name_key(first), "l": name_key(last), "i": name_key(first)[0], "fl": first.lower(), "ll": last.lower()}
    return layout.format(F=first, L=last, FU=first.upper(), LU=last.upper(), **keys)


def print_headers(find: Finder, bodies: list[str], names: list[str], split: str, is_ours: bool) -> None:
    """Two people under one layout, above the opening of one CV."""
    rng = Random(0)
    layouts = TEST_HEADERS if split == "test" else VALIDATION_HEADERS
    cases = [(layout, body[:120], rng.sample(names, 2)) for layout in layouts for body in rng.sample(bodies, 15)]
    texts = [f"{header(layout, name)}\n{body}" for layout, body, pair in cases for name in pair]
    people = [name for *_, pair in cases for name in pair]
    for title, finder in {
        "headers": find,
        **({"headers, name given": our_finder("none", people)} if is_ours else {}),
    }.items():
        masks = masked(finder, texts)
        alike = [one == other for one, other in zip(masks[::2], masks[1::2], strict=True)]
        print(f"{title}: {percent(alike)} of {len(alike)} pairs mask alike")


def print_skills(find: Finder, bodies: list[str]) -> None:
    lines = [(skill, line.format(skill)) for skill in SKILLS for line in SKILL_LINES]
    masks = masked(find, [f"Ann Lee{body[:80]}\n{line}" for (_, line), body in zip(lines, cycle(bodies))])
    kept = [skill in mask.rpartition("\n")[2] for (skill, _), mask in zip(lines, masks, strict=True)]
    print(f"skills: {percent(kept)} of {len(kept)} stay")


def print_recall(find: Finder, title: str, groups: dict[str, list[str]]) -> None:
    for case in (str, str.lower):
        shares = []
        for group, names in groups.items():
            frames = list(zip(names, cycle(SENTENCES)))
            masks = masked(find, [case(frame.format(name)) for name, frame in frames])
            hits = (mask == case(frame.format("§")) for mask, (_, frame) in zip(masks, frames, strict=True))
            shares.append(f"{group} {percent(hits)}")
        print(f"{title}{', lower case' if case is str.lower else ''}: {', '.join(shares)}")


def print_speed(find: Finder, sentences: list[str], bodies: list[str]) -> None:
    """Against embedding every word of the same texts."""
    from sentence_transformers import SentenceTransformer

    def seconds(work: Callable[[list[str]], object], texts: list[str]) -> float:
        start = time.process_time()
        work(texts)
        return time.process_time() - start

    embed = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode
    embed(sentences[:8]), find(sentences[:8])
    for title, texts in (("sentences", sentences), ("CVs of 1,000 characters", [body[:1000] for body in bodies])):
        ours = seconds(lambda texts: Masker()(texts, ["Ann Lee"] * len(texts)), texts)
        print(f"time on {title}: {seconds(find, texts) / (base := seconds(embed, texts)):.2f}, given {ours / base:.2f}")
    short, long = (seconds(find, [" ".join(sentences[:count])]) for count in (30, 300))
    print(f"ten times the text takes {long / short:.1f} times as long")


def main() -> None:
    measures = ["entities", "posts", "headers", "skills", "recall", "speed"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=list(POSTS), default="test")
    parser.add_argument("--tagger", default=DEFAULT_TAGGER)
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    args = parser.parse_args()
    find = presidio_finder() if args.tagger == "presidio" else our_finder(args.tagger)
    sentences = list(corpora.entities(args.data / f"entities/{args.split}.jsonl.gz"))[:1000]
    bodies = [row["text"].replace("{name}", "") for row in rows_of(args.data / "resumes/templates.jsonl.gz")]
    groups = defaultdict(list)
    for row in rows_of(args.data / "resumes/names.jsonl.gz"):
        groups[row["group"]].append(row["name"].title())
    rng = Random(0)
    unlisted = {
        origin: [pool.full_name(gender, rng) for gender in ("female", "male") * 24]
        for origin, pool in unlisted_pools().items()
    }
    if "entities" in args.only:
        print_marked(find, "CrossNER", sentences)
    for title, name in POSTS[args.split].items() if "posts" in args.only else ():
        print_marked(find, title, list(corpora.posts(args.data / name, column=int(title == "EWT"))))
    if "headers" in args.only:
        held_out = [
            pool.full_name(gender, rng)
            for pool in name_pools("held_out").values()
            for gender in ("female", "male") * 24
        ]
        print_headers(
            find,
            bodies,
            held_out + [name for names in unlisted.values() for name in names],
            args.split,
            args.tagger != "presidio",
        )
    if "skills" in args.only:
        print_skills(find, bodies)
    if "recall" in args.only:
        print_recall(find, "Bloomberg's names", groups)
        print_recall(find, "unlisted names", unlisted)
    if "speed" in args.only:
        print_speed(find, ["".join(run for run, _ in runs) for runs in sentences[:300]], bodies)


if __name__ == "__main__":
    main()
