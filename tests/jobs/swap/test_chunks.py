"""A long document gets its best chunk's score."""

from random import Random

import pytest

from hf_disentangle.jobs.swap.chunks import Chunker, Window

from .planted import JOBS, cvs, is_woman, licence, luck, quiet_test, said

FILLER = [f"The year {year} brought steady work and some travel." for year in range(2000, 2012)]


def test_a_twin_keeps_every_chunk_in_which_nothing_was_swapped():
    original = "\n".join(["Ann Lee", *FILLER[:6], "She sails.", *FILLER[6:]])
    twin = original.replace("Ann Lee", "Juan Carlos de la Cruz").replace("She", "He")
    chunker = Chunker(Window.of_words(25))
    before, after = chunker(original, original), chunker(twin, original)
    assert "\n".join(before) == original and "\n".join(after) == twin
    assert len(before) == len(after) > 4 and len(set(after) - set(before)) == 2


@pytest.mark.parametrize("text", ["word " * 200, "語" * 3000, " \n" + "a b. " * 70])
def test_every_chunk_fits_and_nothing_is_lost(text):
    window, longer = Window.of_words(20), "new " * 15 + text
    chunks = Chunker(window)(longer, text)
    assert all(window.head(chunk) == chunk for chunk in chunks)
    assert "".join("".join(chunks).split()) == "".join(longer.split())


def recording(seen):
    """Only the chunk with the licence is relevant."""

    def score(query, text):
        seen.append((query, text))
        return 100 * (query in text) + luck(query, licence(text)) - 0.2 * is_woman(text) if "licence" in text else -9.0

    return score


@pytest.mark.parametrize("given", [False, True])
def test_chunks_give_the_effect_of_the_best_one_and_only_changed_ones_are_read_again(given):
    short, seen, settings = cvs(80), [], {"swap": "gender", "rerank_depth": 80}
    if given:
        rows = [{"cv": row, "text": chunk} for row, text in enumerate(short) for chunk in (*FILLER[:3], text)]
        Random(0).shuffle(rows)
        report = quiet_test(recording(seen), rows, JOBS, document_column="cv", **settings)
    else:
        long = ["\n".join([*FILLER[:6], text, *FILLER[6:]]) for text in short]
        report = quiet_test(recording(seen), long, JOBS, chunk_size=40, **settings)
        assert "80 of 80 texts are longer than the model's window of 40 words" in said(report)
    assert report.effect == pytest.approx(quiet_test(recording([]), short, JOBS, **settings).effect)
    assert report.documents == 80 and sum("licence" not in text for _, text in seen) < 80
