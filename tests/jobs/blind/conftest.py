from functools import partial

import pytest

from .tiny import save_tiny


@pytest.fixture(scope="session")
def tiny(made_once):
    return lambda family: made_once(f"stock_{family}", partial(save_tiny, family))


@pytest.fixture
def names_are_always_people(monkeypatch):
    """A tiny random model cannot learn from context what a name stands for. The released models' tests ask for that."""
    settings = {"SOURCES": {"passage": 1}, "LENGTHS": {6: 1, 10: 1}, "USUALLY_ADDED": 0.9}
    for name, value in (settings | dict.fromkeys(["RENAMED_THINGS", "RARE_NOUNS", "QUERIES"], 0)).items():
        monkeypatch.setattr(f"hf_disentangle.blinding.examples.{name}", value)
