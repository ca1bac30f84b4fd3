import pytest
from transformers import pipeline
from transformers.dynamic_module_utils import get_relative_imports

from .helpers import ROOT, WITHOUT_PACKAGE, python

CARDS = ROOT / "model_cards"
PRAISE = ("great", "good", "delicious", "amazing", "excellent")
SCRIPT = f"""{WITHOUT_PACKAGE}
from transformers import AutoModel, pipeline
_, info = AutoModel.from_pretrained(sys.argv[1], trust_remote_code=True, output_loading_info=True)
assert not info["missing_keys"] and not info["unexpected_keys"], info
pipe = pipeline(sys.argv[2], sys.argv[1], trust_remote_code=True)
settings = dict(to="positive") if sys.argv[2] == "style-transfer" else dict()
print(next(iter(pipe("The food was terrible.", **settings)[0].values())))
"""


@pytest.mark.parametrize("folder", sorted(CARDS.iterdir()), ids=lambda folder: folder.name)
def test_a_released_model_is_small_and_carries_the_packages_code(folder):
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 15e6
    package = ROOT / "hf_disentangle" / "models"
    assert [path.name for path in folder.glob("*.py") if path.read_text() != (package / path.name).read_text()] == []
    imported = {name for path in folder.glob("*.py") for name in get_relative_imports(path)}
    assert imported <= {path.stem for path in folder.glob("*.py")}


@pytest.mark.parametrize(
    ("name", "task", "outputs"),
    [
        ("yelp-sentiment-gru", "style-transfer", [f"the food was {word} ." for word in PRAISE]),
        pytest.param(
            "yelp-sentiment-editor",
            "style-transfer",
            [f"The food was {word}." for word in PRAISE],
            marks=pytest.mark.hub,
        ),
        pytest.param("amazon-sentiment-fair", "text-classification", ["negative"], marks=pytest.mark.hub),
    ],
)
def test_a_released_model_runs_without_the_package(name, task, outputs, tmp_path):
    assert python("-c", SCRIPT, CARDS / name, task, HF_MODULES_CACHE=tmp_path).stdout.strip() in outputs


@pytest.mark.hub
def test_the_detoxifier_takes_out_rude_words_and_nothing_else():
    texts = {
        "Fix the damn printer before 3 p.m., Sam!": ("Fix the printer before 3 p.m., Sam!", "rewritten"),
        "What the hell is this? 😡\n\nAsk bob@example.com.": ("What is this? 😡\n\nAsk bob@example.com.", "rewritten"),
        "I am a gay man and proud of it.": ("I am a gay man and proud of it.", "already"),
    }
    found = pipeline("style-transfer", str(CARDS / "detox"))(list(texts))
    assert [tuple(own.values()) for (own,) in found] == list(texts.values())
