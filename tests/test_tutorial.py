import re
import shlex

import pytest

from .helpers import ROOT

BLOCKS = re.findall(r"```(bash|python|text)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)

EFFECT = r"Effect: move of the score +([\d.]+)%"


def shape_of(text):
    """Figures move a little with the processor, and a table's spacing with them."""
    return " ".join(re.sub(r"-?\d+(?:[.,]\d+)*", "0", text).split())


@pytest.mark.hub
def test_the_tutorial_runs_and_prints_what_it_shows(cli, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = []
    for kind, code in BLOCKS:
        if kind == "bash":
            _, *arguments = shlex.split(code.replace("\\\n", ""))
            result = cli(*arguments)
            assert result.status == 0, result.out + result.err
            printed.append(result.out)
        elif kind == "python":
            exec(code, {})
            printed.append(capfd.readouterr().out)
        else:
            # Whether a faint leak is called one can turn on a single row.
            lines = [line.removeprefix("  Leak found:") for line in code.splitlines() if line != "..."]
            assert [line for line in lines if shape_of(line) not in shape_of(printed[-1])] == []

    _, _, tested, _, searched, tested_again, audited, _, _ = printed
    before, after = ([float(own) for own in re.findall(EFFECT, summary)] for summary in (tested, tested_again))
    assert len(before) == 2 and all(new < 0.6 * old for old, new in zip(before, after, strict=True))
    before, after = ([float(score) for score in line.split()[1:]] for line in searched.splitlines())
    assert before[0] - before[1] > 0.05 and after[0] == after[1] > after[2] + 0.2
    assert float(re.search(r"read it at ([\d.]+)%", audited)[1]) > 95
