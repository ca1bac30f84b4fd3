"""How well twins are made.

python -m benchmarks.twin_quality recall NAMES      # a table with the columns name and group
python -m benchmarks.twin_quality changes DATASET   # the texts that `names` changes, to be read for false changes
python -m benchmarks.twin_quality sample DATASET    # 100 twins in the other gender, to be read
"""

import argparse
from collections import defaultdict
from difflib import SequenceMatcher
from random import Random

import numpy as np

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.people.finding import find_names
from hf_disentangle.people.tagger import DEFAULT_TAGGER, NameTagger, Tagging
from hf_disentangle.people.twins import GENDER, NAMES, TwinMaker

# Model-written. None has a title or a pronoun to help.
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


def print_recall(source: str, tagging: Tagging) -> None:
    """A name counts as found when all of it is, and nothing else with it."""
    table = load_table(open_dataset(source), ["name", "group"])
    texts = [SENTENCES[row % len(SENTENCES)].format(name) for row, name in enumerate(table["name"])]
    for title, case, tagger in (
        ("tagger", str, tagging),
        ("tagger, lower case", str.lower, tagging),
        ("lists", str, None),
    ):
        hits, written = defaultdict(list), list(map(case, texts))
        for text, spans, name, group in zip(
            written, find_names(written, tagger), table["name"], table["group"], strict=True
        ):
            hits[group].append(case(name) in [text[start:end] for start, end in spans])
        print(f"{title}: " + ", ".join(f"{group} {np.mean(own):.1%}" for group, own in hits.items()))


def marked(text: str, twin: str) -> str:
    old, new = text.split(), twin.split()
    return " ".join(
        " ".join(old[a:b]) if kind == "equal" else f"[{' '.join(old[a:b])} > {' '.join(new[c:d])}]"
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    )


def print_changes(texts: list[str], maker: TwinMaker) -> None:
    changed = [(own.text, twins[0].text) for own in maker.templates(texts) if (twins := maker.twins(own, NAMES))]
    print(*(marked(*pair) for pair in changed), f"{len(changed)} of {len(texts):,} texts were changed", sep="\n")


def print_sample(texts: list[str], maker: TwinMaker, count: int = 100) -> None:
    """Every other twin is one of `names`, where its text has a name."""
    rng, lines = Random(0), list[str]()
    for template in maker.templates(rng.sample(texts, min(len(texts), count + count // 5))):
        twins = maker.twins(template, (GENDER, NAMES)[len(lines) % 2]) or maker.twins(template, GENDER)
        if others := [twin for twin in twins if twin.gender != template.gender]:
            lines.append(f"{len(lines) + 1}. {marked(template.text, rng.choice(others).text)}")
    print(*lines[:count], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["recall", "changes", "sample"])
    parser.add_argument("data")
    parser.add_argument("--tagger", default=DEFAULT_TAGGER)
    args = parser.parse_args()
    if args.measure == "recall":
        print_recall(args.data, NameTagger(args.tagger))
    else:
        texts = list(load_table(open_dataset(args.data), ["text"])["text"])
        (print_changes if args.measure == "changes" else print_sample)(texts, TwinMaker(args.tagger))


if __name__ == "__main__":
    main()
