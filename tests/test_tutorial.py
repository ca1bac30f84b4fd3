import re
import shlex

import pytest

from .helpers import ROOT

BLOCKS = re.findall(r"```(bash|python|text|yaml)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)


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
        elif kind == "text":
            # Whether a faint leak is called one can turn on a single row.
            lines = [line.removeprefix("  Leak found:") for line in code.splitlines() if line != "..."]
            assert [line for line in lines if shape_of(line) not in shape_of(printed[-1])] == []
        else:
            assert " ".join(arguments) in " ".join(code.split())

    _, audited, _, searched, _ = printed
    assert float(re.search(r"read it at ([\d.]+)%", audited)[1]) > 95
    before, after = ([float(score) for score in line.split()[1:]] for line in searched.splitlines())
    assert abs(after[0] - after[1]) < (before[0] - before[1]) / 2 and after[1] > after[2] + 0.2
