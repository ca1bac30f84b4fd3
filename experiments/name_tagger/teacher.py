"""A large tagger's reading of public texts that nobody has marked."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

TEACHER = "dslim/bert-base-NER"
TEXTS = {"people": 3000, "bios": 1300, "amazon": 1500, "imdb_flips": 1200, "happydb": 1200, "trustpilot": 400}
SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) +(?=[A-Z])")
INNER_CAPITAL = re.compile(r"[a-z,] [A-Z][a-z]")
LONGEST, BATCH = 260, 32  # characters, texts


def rows_of(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def chosen_texts(data: Path, corpus: str) -> list[str]:
    """Those with a capital inside a sentence, since the teacher finds little in others."""
    texts = [row["text"] for row in rows_of(data / corpus / "train.jsonl.gz")]
    if corpus != "bios":
        texts = [sentence for text in texts for sentence in SENTENCE_END.split(text)]
    texts = sorted({text for text in texts if 20 < len(text) < LONGEST and INNER_CAPITAL.search(text)})
    return Random(0).sample(texts, min(len(texts), TEXTS[corpus]))


def readings(data: Path) -> Iterator[dict[str, Any]]:
    """Each text, with the start of each word and its chances of being in a person's name and in another name."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
    columns = torch.tensor([["PER" in label, "PER" not in label and label != "O"] for label in labels]).float()
    for corpus in TEXTS:
        texts = sorted(chosen_texts(data, corpus), key=len)
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            inputs = tokenizer(batch, padding=True, return_offsets_mapping=True, return_tensors="pt")
            offsets = inputs.pop("offset_mapping").tolist()
            with torch.inference_mode():
                chances = (model(**inputs).logits.float().softmax(-1) @ columns).tolist()
            for text, spans, rows in zip(batch, offsets, chances, strict=True):
                tags = [[a, *(round(x, 3) for x in row)] for (a, b), row in zip(spans, rows, strict=True) if b > a]
                yield {"corpus": corpus, "text": text, "tags": [tag for tag in tags if tag[1] + tag[2] > 0.02]}


def write_readings(data: Path, output: Path) -> None:
    with output.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in readings(data))
