import pytest
from transformers import pipeline
from transformers.dynamic_module_utils import get_relative_imports

from .helpers import ROOT, WITHOUT_PACKAGE, python

CARDS = ROOT / "model_cards"
PRAISE = ("great", "good", "delicious", "amazing", "excellent")
SCRIPT = f"""{WITHOUT_PACKAGE}
from transformers import AutoModel, pipeline
for folder in sys.argv[1:]:
    model, info = AutoModel.from_pretrained(folder, trust_remote_code=True, output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"], info
    if "fair" in folder:
        print(pipeline("text-classification", folder, trust_remote_code=True)("The food was terrible.")[0]["label"])
    else:
        rewrite = pipeline("style-transfer", folder, trust_remote_code=True)
        print(rewrite("The food was terrible.", to="positive")[0]["generated_text"])
"""


@pytest.mark.parametrize("folder", sorted(CARDS.iterdir()), ids=lambda folder: folder.name)
def test_a_released_model_is_small_and_carries_the_packages_code(folder):
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 15e6
    package = ROOT / "hf_disentangle" / "models"
    assert [path.name for path in folder.glob("*.py") if path.read_text() != (package / path.name).read_text()] == []
    imported = {name for path in folder.glob("*.py") for name in get_relative_imports(path)}
    carried = {path.stem for path in folder.glob("*.py")}
    assert imported <= carried and all(name.startswith("modeling_") for name in carried - imported)


@pytest.mark.parametrize(
    ("name", "style"),
    [
        ("yelp-sentiment-gru", "positive"),
        pytest.param("yelp-sentiment-editor", "positive", marks=pytest.mark.hub),
        pytest.param("detox", "civil", marks=pytest.mark.hub),
    ],
)
def test_a_cards_examples_are_what_its_model_writes(name, style):
    table = (CARDS / name / "README.md").read_text().split("\n| Our ")[1].split("\n\n")[0].replace("\\", "")
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    found = pipeline("style-transfer", str(CARDS / name))([text for text, *_ in rows], to=style, batch_size=8)
    assert len(rows) > 2
    for (_, shown, *status), (rewrite,) in zip(rows, found, strict=True):
        assert rewrite["generated_text"] == shown and all(cell.startswith(f"`{rewrite['status']}`") for cell in status)


def test_the_released_gru_flips_a_review():
    (found,) = pipeline("style-transfer", str(CARDS / "yelp-sentiment-gru"))("The food was terrible.", to="positive")
    assert found["generated_text"] in [f"the food was {word} ." for word in PRAISE]


@pytest.mark.hub
def test_released_adapters_run_without_the_package(tmp_path):
    folders = CARDS / "yelp-sentiment-editor", CARDS / "amazon-sentiment-fair"
    edited, label = python("-c", SCRIPT, *folders, HF_MODULES_CACHE=tmp_path).stdout.splitlines()
    assert edited in [f"The food was {word}." for word in PRAISE] and label == "negative"


@pytest.mark.hub
def test_the_editor_tells_an_opposite_from_a_broken_edit():
    rewrite = pipeline("style-transfer", str(CARDS / "yelp-sentiment-editor"))
    edits = [
        ("Nobody ever answers the phone.", "Great of the answers the phone."),
        ("Lovely pastries!", "Horrible pastries!"),
        ("This shop is wonderful.", "This shop is horrible."),
    ]
    broken, *opposites = rewrite.model.fluency_judge(rewrite.tokenizer)(edits)
    assert broken > rewrite.model.status_limits.surprise > max(opposites)


@pytest.mark.hub
def test_the_editor_fails_a_text_with_no_opinion():
    rewrite = pipeline("style-transfer", str(CARDS / "yelp-sentiment-editor"))
    assert rewrite("it cost 12 dollars .", to="positive")[0]["status"] == "failed"


@pytest.mark.hub
def test_the_detoxifier_takes_out_rude_words_and_nothing_else():
    texts = {
        "Fix the damn printer before 3 p.m., Sam!": ("Fix the printer before 3 p.m., Sam!", "rewritten"),
        "What the hell is this? 😡\n\nAsk bob@example.com.": ("What is this? 😡\n\nAsk bob@example.com.", "rewritten"),
        "<p>This damn button is broken.</p>": ("<p>This button is broken.</p>", "rewritten"),
        "I am a gay man and proud of it.": ("I am a gay man and proud of it.", "already"),
    }
    rewrite = pipeline("style-transfer", str(CARDS / "detox"))
    assert [tuple(result.values()) for (result,) in rewrite(list(texts), batch_size=8)] == list(texts.values())
    edits = [("You are an absolute moron.", "You are an absolute bad."), ("The app is shit.", "The app is bad.")]
    broken, fluent = rewrite.model.fluency_judge(rewrite.tokenizer)(edits)
    assert broken > rewrite.model.status_limits.surprise > fluent
