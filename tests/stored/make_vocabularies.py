"""Made `vocabularies.json`, for the tiny tokenizers: python -m tests.stored.make_vocabularies

They are stored because the WordPiece and Unigram trainers walk hash maps, and so give other pieces, scores or ids at
each run, whatever the seed. Byte-level BPE, which the package itself trains, is the same every time.
"""

import json
from pathlib import Path

from transformers import BertTokenizer, MPNetTokenizer, XLMRobertaTokenizer

from ..jobs.blind.tiny import biographies, people

TOKENIZERS = {
    "bert": BertTokenizer(),
    "cased_bert": BertTokenizer(do_lower_case=False),
    "mpnet": MPNetTokenizer(),
    "sentencepiece": XLMRobertaTokenizer(),
}


def vocabulary_of(empty, texts):
    trained = empty.train_new_from_iterator(texts, 1500, show_progress=False)
    vocabulary = json.loads(trained.backend_tokenizer.to_str())["model"]["vocab"]
    if not isinstance(empty, BertTokenizer):
        return vocabulary
    # Too few spare tokens for the cased one, which then needs rules too.
    tokens = [*list(vocabulary)[:5], *sorted(list(vocabulary)[5:]), *(f"[unused{number}]" for number in range(400))]
    return {token: row for row, token in enumerate(tokens)}


if __name__ == "__main__":
    texts = [*biographies()[:400], "ABCDEFGHIJKLMNOPQRSTUVWXYZ é'\"().,", *people("all", 3000)]
    vocabularies = {name: vocabulary_of(empty, texts) for name, empty in TOKENIZERS.items()}
    Path(__file__).with_name("vocabularies.json").write_text(json.dumps(vocabularies) + "\n")
