"""What erasers do to a search when gender goes with the content.

python -m benchmarks.eraser_label

They are fitted on made-up biographies, thinned so that two fields are mostly women's and the others mostly men's.
"""

import warnings
from collections.abc import Callable

import numpy as np
from sentence_transformers import SentenceTransformer

from hf_disentangle import Eraser
from hf_disentangle.data.biographies import DEEDS, PRONOUNS, biography_splits
from hf_disentangle.erasure.neighbours import neighbours_kept

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WOMENS_FIELDS, MINORITY_SHARE = ("arts", "science"), 0.2  # of a field's other gender, the share that is kept
QUERIES = {
    "science": "a scientist",
    "sport": "an athlete",
    "arts": "an artist",
    "business": "an entrepreneur",
    "politics": "a politician",
}
Map = Callable[[np.ndarray], np.ndarray]


def main() -> None:
    warnings.filterwarnings("ignore", ".*clusters of content")
    rng, splits, encode = np.random.default_rng(0), biography_splits(), SentenceTransformer(ENCODER).encode
    rows = [
        row
        for row in splits["train"]()
        if (row["gender"] == "female") == (row["field"] in WOMENS_FIELDS) or rng.random() < MINORITY_SHARE
    ]
    texts, gender, fields = ([row[key] for row in rows] for key in ("text", "gender", "field"))
    z, queries = encode(texts), encode([QUERIES[field] for field in DEEDS])
    women, men = (
        encode([f"In 2021, {words['they']} {deed.format(**words)}." for deeds in DEEDS.values() for deed in deeds])
        for words in PRONOUNS.values()
    )
    is_womens = np.isin(list(DEEDS), WOMENS_FIELDS)

    def report(name: str, erase: Map, erase_index: Map) -> None:
        gaps = (erase_index(women) - erase_index(men)).reshape(len(DEEDS), -1, erase(queries).shape[1])
        leads = 100 * np.einsum("fd,ftd->f", erase(queries), gaps) / gaps.shape[1]
        kept = neighbours_kept(women, erase_index(women))
        print(
            f"{name}: her lead over her twin is {leads[is_womens].mean():+.1f} in women's fields and "
            f"{leads[~is_womens].mean():+.1f} in men's; {kept:.0f}% of neighbours are kept",
            flush=True,
        )

    print(f"{len(rows):,} rows fit the erasers.")
    report("Before", np.asarray, np.asarray)
    for method in ("network", "leace", "projection"):
        for label in (None, fields):
            erase = Eraser(method=method).fit(z, gender, label=label).transform
            report(f"{method}{', with the label' if label else ''}", erase, erase)
    report("The same, on queries alone", erase, np.asarray)


if __name__ == "__main__":
    main()
