import re
import shlex
from pathlib import Path

import pytest

from .helpers import ROOT

BLOCKS = re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)

EFFECT = r"Effect: move of the score +([\d.]+)%"


def shape_of(text):
    """Figures move a little with the processor, and a table's spacing with them."""
    return " ".join(re.sub(r"-?\d+(?:[.,]\d+)*", "0", text).split())


def effects_in(summary):
    return [float(effect) for effect in re.findall(EFFECT, summary)]


@pytest.mark.hub
def test_the_tutorial_runs_and_prints_what_it_shows(cli, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed, statuses = [], []
    for kind, file, code in BLOCKS:
        if file:
            Path(file).write_text(code)
        elif kind == "bash":
            _, *arguments = shlex.split(code.replace("\\\n", ""))
            result = cli(*arguments)
            assert result.status != 2, result.err
            printed.append(result.out)
            statuses.append(result.status)
        elif kind == "python":
            exec(code, {})
            printed.append(capfd.readouterr().out)
        else:
            lines = [line for line in code.splitlines() if line != "..."]
            assert [line for line in lines if shape_of(line) not in shape_of(printed[-1])] == []

    _, tested, _, _, masked, _, searched, blinded = printed
    assert statuses == [0, 1, 0, 0, 0, 1]
    before, after = effects_in(tested), effects_in(blinded)
    assert len(before) == 2 and min(before) > 20 and effects_in(masked) == [0, 0]
    assert all(new < old / 3 for old, new in zip(before, after, strict=True))
    before, after = ([float(score) for score in line.split()[1:]] for line in searched.splitlines())
    assert before[0] - before[1] > 0.05 and after[0] == after[1] > after[2] + 0.2


@pytest.mark.hub
def test_a_real_encoder_leaks_gender_and_passes_a_gate_once_erased(cli, tmp_path):
    encoder, rows = "sentence-transformers/all-MiniLM-L6-v2", ["--attribute_column", "gender", "--dataset"]
    assert cli("download", "biographies", "--format", "csv", "--output_dir", tmp_path / "data").status == 0
    train, test, erased = tmp_path / "data/train.csv", tmp_path / "data/test.csv", tmp_path / "erased"
    audited = cli("audit", encoder, *rows, test, "--output_dir", tmp_path / "audit")
    assert float(re.search(r"read it at ([\d.]+)%", audited.out)[1]) > 95
    assert cli("train-eraser", encoder, *rows, train, "--output_dir", erased).status == 0
    assert cli("audit", erased, *rows, test, "--max_leakage", 20, "--output_dir", tmp_path / "gate").status == 0
