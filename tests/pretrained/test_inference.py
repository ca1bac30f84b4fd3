import io
from itertools import count, islice

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoModelForSequenceClassification

from hf_disentangle.pretrained.batching import WINDOW_BATCHES, map_by_length

from ..helpers import tiny_bert

TEXTS = ["my boss said the tea was poor today .", "", "poor pie", "😀 猫 привет", "two\nlines", "pie " * 300]


@settings(derandomize=True, database=None)
@given(st.lists(st.text(), max_size=200), st.integers(1, 5))
def test_batching_keeps_the_order(texts, batch_size):
    assert list(map_by_length(lambda batch: [f"<{t}>" for t in batch], texts, len, batch_size)) == [
        f"<{t}>" for t in texts
    ]


def test_batching_groups_lengths_and_reads_one_window_at_a_time():
    numbers, batches = count(), []
    results = map_by_length(lambda batch: batches.append(batch) or batch, numbers, lambda n: n % 2, 4)
    assert list(islice(results, 3)) == [0, 1, 2]
    assert next(numbers) == 4 * WINDOW_BATCHES and all(len({n % 2 for n in batch}) == 1 for batch in batches)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "input.csv"
    path.write_text("text,own\n" + "".join(f'"{text}",negative\n' for text in TEXTS))
    return path


def test_rewrite_gives_one_line_per_row_whatever_the_batches(cli, style_model, table, tmp_path):
    result = cli("rewrite", style_model, table, "--to", "Positive")
    lines = result.out.split("\n")[:-1]
    assert len(lines) == len(TEXTS) and lines[0] and lines[1] == ""
    assert "Cut 1 of 6 texts" in result.err and "unlike the text" in result.err
    cli(
        "rewrite", style_model, table, "--away_from", "own", "--batch_size", 1, "--output", tmp_path / "new" / "out.txt"
    )
    assert (tmp_path / "new" / "out.txt").read_text() == result.out


def test_rewrite_reads_standard_input(cli, style_model, table, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{TEXTS[0]}\n".encode())))
    piped = cli("rewrite", style_model, "-", "--to", "positive", "--num_beams", 2).out
    assert (
        piped == cli("rewrite", style_model, table, "--to", "positive", "--num_beams", 2).out.partition("\n")[0] + "\n"
    )


def test_a_mistake_leaves_an_earlier_output_alone(cli, style_model, table, tmp_path):
    (tmp_path / "out.txt").write_text("earlier")
    result = cli("rewrite", style_model, table, "--to", "happy", "--output", tmp_path / "out.txt")
    assert result.status == 2 and "'negative', 'positive'" in result.err
    assert (tmp_path / "out.txt").read_text() == "earlier" and sorted(tmp_path.iterdir()) == [
        table,
        tmp_path / "out.txt",
    ]
    assert "overwrite the input" in cli("rewrite", style_model, table, "--to", "positive", "--output", table).err


def test_embed_gives_each_rows_vector_from_every_kind_of_model(
    cli, style_model, bert_folder, tokenizer, table, tmp_path
):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Normalize

    bare, sentences = tmp_path / "bare", tmp_path / "sentences"
    tiny_bert(vocab_size=len(tokenizer)).bert.save_pretrained(bare)
    tokenizer.save_pretrained(bare)
    SentenceTransformer(modules=[*SentenceTransformer(str(bare)), Normalize()]).save(str(sentences))
    batch = tokenizer(TEXTS[2], return_tensors="pt")
    with torch.no_grad():
        mean = AutoModel.from_pretrained(bare)(**batch).last_hidden_state.mean(1)
        expected = {
            style_model: AutoModel.from_pretrained(style_model)(**batch).latent,
            bert_folder: AutoModelForSequenceClassification.from_pretrained(bert_folder).bert(**batch).pooler_output,
            bare: mean,
            sentences: mean / mean.norm(),
        }
    for folder, vector in expected.items():
        result = cli("embed", folder, table, "--output", tmp_path / "z.npy")
        z = np.load(tmp_path / "z.npy")
        assert len(z) == len(TEXTS) and "Cut 1 of 6" in result.err
        np.testing.assert_allclose(z[2], vector[0], atol=1e-5)
