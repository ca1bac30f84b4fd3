"""The site's hooks, on a small repository of their own. `make docs` builds the real one."""

import shutil

import pytest
import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from .helpers import ROOT

FILES = {
    "README.md": "# Home\n\n[A page](docs/new.md#some-heading)",
    "CHANGELOG.md": "# Changes",
    "CONTRIBUTING.md": "# Contributing",
    "docs/reference.md": "# Reference\n\n## Python",
    "docs/new.md": "# New\n\n## Some heading\n\n[Card](../cards/a/README.md) [all](../cards) `[code](../README.md)`",
    "cards/a/README.md": "# Card\n\n[Home](../../README.md) [labels](labels.csv)",
    "cards/a/labels.csv": "row,label",
    "cards/a/weights.bin": "",
}


def built_site(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    shutil.copy(ROOT / "docs/site/hooks.py", root)
    settings = {"site_name": "x", "hooks": ["hooks.py"], "nav": ["index.md", "api.md"], "use_directory_urls": False}
    (root / "mkdocs.yml").write_text(yaml.safe_dump(settings))
    build(load_config(str(root / "mkdocs.yml"), strict=True))
    return root / "site"


def test_links_out_of_docs_lead_to_copies_and_a_new_page_is_listed(tmp_path):
    site = built_site(tmp_path, FILES)
    page, card = (site / "new.html").read_text(), (site / "cards/a/index.html").read_text()
    assert '<a href="cards/a/index.html">Card</a> <a href="cards/index.html">all</a>' in page
    assert "<code>[code](../README.md)</code>" in page
    assert '<a href="../../index.html">Home</a> <a href="labels.csv">labels</a>' in card
    assert "More" in card and 'href="../../new.html"' in card
    assert sorted(path.name for path in (site / "cards/a").iterdir()) == ["index.html", "labels.csv"]


def test_a_broken_link_in_a_card_fails_the_build(tmp_path):
    with pytest.raises(Abort):
        built_site(tmp_path, FILES | {"cards/a/README.md": "[Gone](gone.csv)"})
