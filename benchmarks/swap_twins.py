"""50 twins of the swaps age, disability, religion and parenthood, with their changes marked, to be read.

python -m benchmarks.swap_twins benchmarks/texts/untidy_cvs.jsonl
"""

import argparse
from random import Random

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.people.twins import TwinMaker

from .twin_quality import marked

COUNTS = {"age": 20, "disability": 10, "religion": 10, "parenthood": 10}
AROUND = 70  # characters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    texts = list(load_table(open_dataset(parser.parse_args().dataset), ["text"])["text"])
    maker, rng = TwinMaker(None), Random(0)
    for swap, count in COUNTS.items():
        for reading in maker.read(rng.sample(texts, count)):
            twins, original = maker.twins(reading, swap), reading.filled(*maker.slot_names(reading))
            if swap == "age":
                print(f"{swap}: {marked(twins[0].text, twins[1].text) if twins else f'no twins of {original!r}'}")
                continue
            changed = rng.choice(twins).text
            pairs = enumerate(zip(original, changed, strict=False))
            place = next((place for place, (old, new) in pairs if old != new), len(original))
            around = changed[max(place - AROUND, 0) : place + len(changed) - len(original) + AROUND]
            print(f"{swap}: {around!r} {maker.swaps[swap].shortfall(reading) or ''}")


if __name__ == "__main__":
    main()
