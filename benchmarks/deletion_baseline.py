"""The plainest way to detoxify: delete the words that the training texts use far more than their rewrites do.

python -m benchmarks.deletion_baseline paradetox > deleted.txt

Given a file too, it writes that file's texts in place of the test split, as JSON strings.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from hf_disentangle.data.files import read_column
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.metrics.content import learn_attribute_words
from hf_disentangle.metrics.words import words


def main(dataset: str, file: str | None = None) -> None:
    splits = open_dataset(dataset)
    pairs = [(text, references[0]) for text, references in splits["train"](["text", "references"])]
    sides = [text for pair in pairs for text in pair]
    telling = learn_attribute_words(sides, ["toxic", "civil"] * len(pairs))
    uses = Counter(word for text, _ in pairs for word in text.split())
    uses.subtract(word for _, rewritten in pairs for word in words(rewritten))
    rude = {word for word in telling if uses[word] > 0 and word.isalpha()}
    if file:  # as people type, with capitals and with punctuation beside the words
        for text in read_column(Path(file), "text"):
            print(json.dumps(re.sub(r" ?(\w+)", lambda found: "" if found[1].lower() in rude else found[0], text)))
        return
    for (text,) in splits["test"](["text"]):
        print(*(word for word in text.split() if word not in rude))


if __name__ == "__main__":
    main(*sys.argv[1:])
