"""Each test needs a fresh Python, to see what it imports."""

import re

import numpy as np
import pandas as pd
import pytest

from hf_disentangle.cli import COMMANDS, main

from ..helpers import ROOT, python

COMMAND = """
import sys
from hf_disentangle.cli import main
assert main(sys.argv[1:]) == 0
print(*sys.modules)
"""


def imported_by(*arguments):
    return set(python("-c", COMMAND, *arguments, fresh=True).stdout.splitlines()[-1].split())


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_no_heavy_library(flag):
    assert not imported_by(flag) & {"numpy", "torch", "transformers", "datasets", "huggingface_hub"}


@pytest.mark.long
def test_an_audit_of_vectors_imports_neither_transformers_nor_datasets(tmp_path):
    np.save(tmp_path / "z.npy", np.random.default_rng(0).normal(size=(60, 2)))
    pd.DataFrame({"group": ["a", "b"] * 30}).to_parquet(tmp_path / "y.parquet")
    flags = ["--vectors", tmp_path / "z.npy", "--labels", tmp_path / "y.parquet", "--attribute_column", "group"]
    imported = imported_by("audit", *flags, "--output_dir", tmp_path)
    assert "sklearn" in imported and not imported & {"transformers", "datasets"}


ORDERS = [
    "import transformers, hf_disentangle",
    "import hf_disentangle, importlib.util; importlib.util.find_spec('transformers')",
    "import hf_disentangle, peft",
    "import hf_disentangle, sentence_transformers",
]
EACH_IN_A_FORK = """
import os, sys, accelerate, datasets, sklearn.metrics, torch._dynamo
assert "transformers" not in sys.modules
for imports in sys.argv[2:]:
    if not os.fork():
        exec(imports)
        from transformers import pipeline
        print(type(pipeline("style-transfer", sys.argv[1]).model).__module__, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0, imports
"""


@pytest.mark.long
def test_the_auto_classes_are_registered_in_any_order_of_imports():
    printed = python("-c", EACH_IN_A_FORK, ROOT / "tests/stored/v1", *ORDERS, fresh=True).stdout
    assert printed.split() == ["hf_disentangle.models.modeling_gru"] * len(ORDERS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_opens_with_an_example_of_its_own_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    example, _, rest = capsys.readouterr().out.partition("\n\n")
    assert example.startswith(f"example: hf-disentangle {command} ")
    passed_on = {"--dataset", "--attribute_column"} if command == "sweep" else set()
    assert set(re.findall(r"--\w+", example)) - passed_on <= set(re.findall(r"--\w+", rest))
