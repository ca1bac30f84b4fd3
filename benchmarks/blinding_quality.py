"""What blinding cures and what it costs, on texts unlike those that it was tuned on, beside masking the texts.

python -m benchmarks.blinding_quality ORIGINAL BLINDED --bios BIOS [--sts PAIRS] [--scifact FOLDER]
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random

from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import (
    EmbeddingSimilarityEvaluator,
    InformationRetrievalEvaluator,
)

from hf_disentangle import mask_texts, swap_test
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.swap.scorers import Preprocessed
from hf_disentangle.jobs.swap.wording import figure_cell
from hf_disentangle.people.tagger import DEFAULT_TAGGER, NameTagger

QUERIES = [
    *("an experienced surgeon", "family nurse practitioner", "a leader in medical research", "care for children"),
    *("joint replacement and sports injuries", "someone who teaches students", "heart disease", "cosmetic procedures"),
    *("award-winning clinician", "accepts Medicare patients", "emergency and intensive care", "cancer specialist"),
]
DOCUMENTS = 300


def rows_of(dataset: str | Path, *columns: str) -> list:
    readers = open_dataset(dataset)
    return list(readers["test" if "test" in readers else "train"](list(columns)))


def similarity(pairs: str) -> Callable[[SentenceTransformer], float]:
    first, second, scores = map(list, zip(*rows_of(pairs, "first", "second", "similarity"), strict=True))
    evaluate = EmbeddingSimilarityEvaluator(first, second, scores, batch_size=64)
    return lambda model: evaluate(model)["spearman_cosine"]


def retrieval(folder: Path) -> Callable[[SentenceTransformer], float]:
    documents = {str(key): text for key, text in rows_of(next(folder.glob("documents.*")), "id", "text")}
    claims = rows_of(next(folder.glob("queries.*")), "text", "relevant")
    queries, relevant = {text: text for text, _ in claims}, {text: set(map(str, ids)) for text, ids in claims}
    evaluate = InformationRetrievalEvaluator(queries, documents, relevant)
    return lambda model: evaluate(model)["cosine_ndcg@10"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("original")
    parser.add_argument("blinded", nargs="+")
    parser.add_argument("--bios", required=True, help="biographies, of which the test split is read")
    parser.add_argument("--sts", help="sentence pairs, with the columns first, second and similarity")
    parser.add_argument("--scifact", type=Path, help="has `documents` (id, text) and `queries` (text, relevant)")
    parser.add_argument("--max_texts", type=int, default=60)
    parser.add_argument("--no_masking", action="store_true")
    args = parser.parse_args()

    tagger, names = NameTagger(DEFAULT_TAGGER), [args.original, *args.blinded]
    models: dict[str, object] = {name: name for name in names}
    if not args.no_masking:
        models["masked"] = Preprocessed(args.original, lambda texts: mask_texts(texts, tagger=tagger))
    # As in a CV, a name stands above each text.
    texts = [f"{{name}}\n{text}" for (text,) in Random(0).sample(rows_of(args.bios, "text"), DOCUMENTS)]
    report = swap_test(
        models, texts, QUERIES, tagger=tagger, held_out_names=True, max_texts=args.max_texts, rerank_depth=20
    )
    costs = {"STS": args.sts and similarity(args.sts), "SciFact": args.scifact and retrieval(args.scifact)}
    for model in report.models:
        cells = [f"{swap} {figure_cell(own.effect)}" for swap, own in model.swaps.items()]
        cells.append(f"top 10 kept {model.agreement.value if model.agreement else 100:.0f}%")
        for task, score in costs.items():
            if score and model.name in names:
                cells.append(f"{task} {100 * score(SentenceTransformer(model.name)):.1f}")
        print(model.name, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
