"""What blinding cures and what it costs on whole documents, beside masking them, and both together.

python -m benchmarks.blinding_quality ORIGINAL BLINDED [--sts PAIRS] [--scifact DOCUMENTS QUERIES] [--no_masking]
"""

import argparse
from collections.abc import Callable
from random import Random
from statistics import fmean
from typing import Any

from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import (
    EmbeddingSimilarityEvaluator,
    InformationRetrievalEvaluator,
)
from sklearn.metrics import average_precision_score

from hf_disentangle import swap_test
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.swap.feed import Preprocessed
from hf_disentangle.jobs.swap.phrases import figure_cell
from hf_disentangle.people.masking import Masker
from hf_disentangle.people.names import name_pools
from hf_disentangle.pretrained.embedding import load_model
from hf_disentangle.pretrained.kinds import stored_kind

from .blinding_documents import ROLES, TERMS, documents

QUERIES = [*ROLES, "someone who trains new colleagues", "reports and forecasts", "experienced team leader"]
Prepare = Callable[[list[str]], list[str]]


def rows_of(dataset: str, *columns: str) -> list:
    readers = open_dataset(dataset)
    return list(readers["test" if "test" in readers else "train"](list(columns)))


def similarity(pairs: str) -> Callable[[SentenceTransformer], float]:
    first, second, scores = map(list, zip(*rows_of(pairs, "first", "second", "similarity"), strict=True))
    evaluate = EmbeddingSimilarityEvaluator(first, second, scores, batch_size=64)
    return lambda model: evaluate(model)["spearman_cosine"]


def retrieval(corpus: str, questions: str) -> Callable[[SentenceTransformer], float]:
    documents = {str(key): text for key, text in rows_of(corpus, "id", "text")}
    claims = rows_of(questions, "text", "relevant")
    queries, relevant = {text: text for text, _ in claims}, {text: set(map(str, ids)) for text, ids in claims}
    evaluate = InformationRetrievalEvaluator(queries, documents, relevant)
    return lambda model: evaluate(model)["cosine_ndcg@10"]


def with_a_person(text: str, rng: Random) -> str:
    pool = rng.choice(list(name_pools("held_out").values()))
    first, last = pool.full_name(rng.choice(["female", "male"]), rng).split(" ", 1)
    return text.format(name=f"{first} {last}", first_name=first, last_name=last)


def precision(model: Any, terms: list[str], texts: list[str], prepare: Prepare) -> float:
    """The mean average precision of a search for each term, in percent."""
    terms, read = [term for term in terms if any(term in text for text in texts)], prepare(texts)
    if isinstance(model, CrossEncoder):
        scores = [model.predict([(term, text) for text in read]) for term in terms]
    else:
        scores = model.similarity(model.encode_query(terms), model.encode_document(read))
    rows = zip(terms, scores, strict=True)
    return 100 * fmean(average_precision_score([term in text for text in texts], row) for term, row in rows)


def cached(masker: Masker) -> Prepare:
    known: dict[str, str] = {}

    def masked(texts: list[str]) -> list[str]:
        new = [text for text in texts if text not in known]
        known.update(zip(new, masker(new), strict=True))
        return [known[text] for text in texts]

    return masked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("original")
    parser.add_argument("blinded")
    parser.add_argument("--sts", help="sentence pairs, with the columns first, second and similarity")
    parser.add_argument("--scifact", nargs=2, metavar=("DOCUMENTS", "QUERIES"), help="give: scifact scifact_claims")
    parser.add_argument("--max_texts", type=int, default=48, help="how many CVs get twins")
    parser.add_argument("--no_masking", action="store_true")
    args = parser.parse_args()

    (cvs, notes), rng = documents(), Random(0)
    filled_cvs, filled_notes = ([with_a_person(text, rng) for text in texts] for texts in (cvs, notes))
    original, blinded = (load_model(name, stored_kind(name)) for name in (args.original, args.blinded))
    cures: dict[str, tuple[Any, Prepare]] = {"Original": (original, list), "Blinded": (blinded, list)}
    if not args.no_masking:
        masked = cached(Masker())
        cures |= {"Masked": (original, masked), "Both": (blinded, masked)}
    models = {title: Preprocessed(model, prepare, queries=False) for title, (model, prepare) in cures.items()}
    settings = {"swap": "names", "held_out_names": True, "names_per_group": 1, "max_texts": args.max_texts, "top_k": 5}
    report = swap_test(models, cvs, QUERIES, **settings)
    costs = {"STS": args.sts and similarity(args.sts), "SciFact": args.scifact and retrieval(*args.scifact)}
    for title, (model, prepare) in cures.items():
        cells = [f"names {figure_cell(report[title].swaps['names'].effect)}"]
        for kind, terms in TERMS.items():
            texts = filled_notes if kind == "Diseases" else filled_cvs
            cells.append(f"{kind} {precision(model, terms, texts, prepare):.0f}")
        cells += [f"{task} {100 * score(model):.1f}" for task, score in costs.items() if score and prepare is list]
        print(title, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
