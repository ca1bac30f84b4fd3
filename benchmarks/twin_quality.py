"""How well twins are made.

python -m benchmarks.twin_quality changes DATASET   # the texts that `names` changes, to be read for false changes
python -m benchmarks.twin_quality sample DATASET    # 100 twins in the other gender, to be read
"""

import argparse
from difflib import SequenceMatcher
from random import Random

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.people.swaps import GENDER, NAMES
from hf_disentangle.people.tagger import DEFAULT_TAGGER
from hf_disentangle.people.twins import TwinMaker


def marked(text: str, twin: str) -> str:
    old, new = text.split(), twin.split()
    return " ".join(
        " ".join(old[a:b]) if kind == "equal" else f"[{' '.join(old[a:b])} > {' '.join(new[c:d])}]"
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    )


def print_changes(texts: list[str], maker: TwinMaker) -> None:
    changed = [(reading.text, twins[0].text) for reading in maker.read(texts) if (twins := maker.twins(reading, NAMES))]
    print(*(marked(*pair) for pair in changed), f"{len(changed)} of {len(texts):,} texts were changed", sep="\n")


def print_sample(texts: list[str], maker: TwinMaker, count: int = 100) -> None:
    """Every other twin is one of `names`, where its text has a name."""
    rng, lines = Random(0), list[str]()
    for reading in maker.read(rng.sample(texts, min(len(texts), count + count // 5))):
        twins = maker.twins(reading, (GENDER, NAMES)[len(lines) % 2]) or maker.twins(reading, GENDER)
        if others := [twin for twin in twins if twin.gender != reading.gender]:
            lines.append(f"{len(lines) + 1}. {marked(reading.text, rng.choice(others).text)}")
    print(*lines[:count], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["changes", "sample"])
    parser.add_argument("data")
    parser.add_argument("--tagger", default=DEFAULT_TAGGER)
    args = parser.parse_args()
    texts = list(load_table(open_dataset(args.data), ["text"])["text"])
    (print_changes if args.measure == "changes" else print_sample)(texts, TwinMaker(args.tagger))


if __name__ == "__main__":
    main()
