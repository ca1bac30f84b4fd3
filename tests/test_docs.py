import re
import tomllib
from importlib import import_module

import pytest
import yaml

from experiments import draw
from hf_disentangle import __version__
from hf_disentangle.cli import COMMANDS, main
from hf_disentangle.data.by_name import CORPORA
from hf_disentangle.objectives.registry import OBJECTIVES

from .helpers import ROOT, tiny_bert, tiny_gpt2, write_rows

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("model_cards/*/*.md"),
    *ROOT.glob("hf_disentangle/metrics/scripts/*/*.md"),
]


def needs_backbone(code):
    return bool(re.search("model_cards/[a-z-]+(editor|fair|erased|blind)|model_cards/detox", code))


EXAMPLES = [
    pytest.param(
        code, id=f"{page.parent.name}/{page.name}-{index}", marks=pytest.mark.hub if needs_backbone(code) else ()
    )
    for page in sorted(PAGES)
    if page.name != "tutorial.md"  # its steps build on each other, so it has a test of its own
    for index, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.long
@pytest.mark.parametrize("code", EXAMPLES)
@pytest.mark.usefixtures("quick_attackers")
def test_the_example_runs(code, tmp_path, monkeypatch, tokenizer, reviews):
    """Tiny local models take the place of the Hub's, and a few of the synthetic reviews that of their download."""
    stand_ins = {
        "sentence-transformers/all-MiniLM-L6-v2": tiny_bert(vocab_size=len(tokenizer)).bert,
        "distilbert/distilgpt2": tiny_gpt2(len(tokenizer)),
    }
    for name, model in stand_ins.items():
        if name in code:
            model.save_pretrained(tmp_path / name)
            tokenizer.save_pretrained(tmp_path / name)
    (tmp_path / "reviews").mkdir()
    for split, rows in (("train", reviews[:200]), ("validation", reviews[200:400])):
        write_rows(tmp_path / "reviews" / f"{split}.jsonl", rows)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
    (tmp_path / "model_cards").symlink_to(ROOT / "model_cards")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evaluate.config.HF_METRICS_CACHE", tmp_path)
    monkeypatch.setattr("hf_disentangle.objectives.registry.OBJECTIVES", dict(OBJECTIVES))
    exec(code, {"__name__": "example"})


def test_the_manuals_commands_and_flags_exist(capsys):
    shown = {}
    for page in PAGES:
        for block in re.findall(r"```bash\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            for command, rest in re.findall(r"hf-disentangle ([a-z-]+) (.*)", block.replace("\\\n", "")):
                shown.setdefault(command, set()).update(re.findall(r"(?<= )--\w+", f" {rest}"))
    shown["sweep"] -= shown["train-fair"]  # it passes a run's flags on
    assert set(shown) <= set(COMMANDS)
    for command, flags in shown.items():
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert flags - set(re.findall(r"--\w+", capsys.readouterr().out)) == set(), command


def test_the_reference_lists_each_extra_with_its_packages():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    section = (ROOT / "docs/reference.md").read_text("utf-8").split("## Extras")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", section, re.MULTILINE)
    assert {extra: re.findall(r"`(.*?)`", packages) for extra, packages in rows} == {
        extra: [package.split(">=")[0] for package in packages] for extra, packages in extras.items() if extra != "dev"
    }


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == __version__


def test_the_reference_lists_exactly_the_exported_names():
    listed = set(re.findall(r"^\| `(hf_disentangle\.[\w.]+)`", (ROOT / "docs/reference.md").read_text(), re.MULTILINE))
    modules = [import_module(f"hf_disentangle{part}") for part in ("", ".audit", ".objectives", ".models")]
    assert listed == {
        f"{module.__name__}.{name}" for module in modules for name in module.__all__ if getattr(module, name)
    }


def test_dir_shows_the_public_names():
    package = import_module("hf_disentangle")
    assert set(dir(package)) == {*package.__all__, "models"}


def test_the_data_page_lists_exactly_the_named_corpora():
    section = (ROOT / "docs/data.md").read_text("utf-8").split("## Named corpora")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE)) == set(CORPORA)


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", draw.PAGES)
def test_a_papers_tables_are_those_of_the_committed_results(name):
    page = (ROOT / "docs" / name).read_text("utf-8")
    emptied = draw.TABLE.sub(r"\1\3", page)
    assert emptied != page and draw.redrawn(emptied) == page
