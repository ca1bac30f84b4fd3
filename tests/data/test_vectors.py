import numpy as np
import pandas as pd
import pytest
import torch
from datasets import Dataset
from safetensors.torch import save_file

from hf_disentangle import UsageError
from hf_disentangle.data.vector_files import read_vector_file
from hf_disentangle.data.vectors import require_same_index, unpacked

from ..helpers import save_frame

Z = np.random.default_rng(0).integers(-64, 64, (30, 40)).astype("float32") / 32  # exact in every format
FRAME = pd.DataFrame({"id": range(30), "text": "1 and 2", "embedding": list(Z)})


@pytest.mark.parametrize("name", ["z.parquet", "z.jsonl", "z.csv", "z.tsv", "z.xlsx"])
@pytest.mark.parametrize("cells", [list(Z), Z.tolist()], ids=["arrays", "lists"])
def test_a_column_of_vectors_is_found_in_any_table(tmp_path, name, cells):
    path = save_frame(FRAME.assign(embedding=cells), tmp_path / name)
    assert np.array_equal(read_vector_file(path), Z)
    save_frame(FRAME.assign(other=list(-Z)), path)
    assert np.array_equal(read_vector_file(path, "Other"), -Z)
    with pytest.raises(UsageError, match=r"'embedding', 'other'\. Name one with --vectors_column"):
        read_vector_file(path)


def test_the_matrix_is_found_among_named_arrays(tmp_path):
    np.savez(tmp_path / "z.npz", ids=np.arange(30), texts=np.array(["a"] * 30, dtype=object), z=Z)
    save_file({"ids": torch.arange(30), "z": torch.tensor(Z).bfloat16()}, tmp_path / "z.safetensors")
    for path in (tmp_path / "z.npz", tmp_path / "z.safetensors"):
        assert np.array_equal(read_vector_file(path), Z)
        path.write_bytes(path.read_bytes()[:-40])
        with pytest.raises(UsageError, match="not a whole"):
            read_vector_file(path)


@pytest.mark.parametrize(
    ("cell", "message"),
    [(None, "Row 3 .* is blank"), (np.ones(2000), "cut short"), ([1, 2], "row 3 .* has 2"), ("no", "Row 3 .* not one")],
)
def test_a_bad_cell_is_named(tmp_path, cell, message):
    with pytest.raises(UsageError, match=message):
        read_vector_file(save_frame(FRAME.assign(embedding=[*Z[:2], cell, *Z[3:]]), tmp_path / "z.csv"))


def test_a_column_of_vectors_in_memory_is_a_matrix():
    column = Dataset.from_pandas(FRAME)["embedding"]
    for vectors in (FRAME["embedding"], FRAME[["embedding"]], column, pd.DataFrame(Z).astype("Float32"), Z.tolist()):
        found = unpacked(vectors)
        assert found.dtype.kind == "f" and np.array_equal(found, Z)
    assert unpacked(Z) is Z


def test_pandas_objects_whose_indexes_differ_are_refused():
    shuffled = FRAME.sample(frac=1, random_state=0)
    require_same_index(vectors=shuffled["embedding"], attributes={"id": shuffled["id"]}, texts=["a"] * 30, groups=None)
    with pytest.raises(UsageError, match=r"indexes of vectors and attributes\['id'\] differ"):
        require_same_index(vectors=shuffled["embedding"], attributes={"id": FRAME["id"]})
