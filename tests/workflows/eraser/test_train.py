import json

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from hf_disentangle import Eraser, EraserArguments, train_eraser
from hf_disentangle.audit.intervals import Estimate
from hf_disentangle.audit.leakage import Leakage
from hf_disentangle.columns.attribute import Attribute
from hf_disentangle.results.eraser import Comparison, Reading
from hf_disentangle.workflows.audit.rows import AuditRows
from hf_disentangle.workflows.eraser.budget import erasure_advice, most_faithful
from hf_disentangle.workflows.eraser.rows import plan_rows

from ...erasure.planted import planted
from ...helpers import ROOT, WITHOUT_PACKAGE, python, results_in, write_rows

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def encoder(made_once, bert_folder):
    def save(folder):
        modules = [Transformer(str(bert_folder)), Pooling(16, "max")]
        SentenceTransformer(modules=modules, prompts={"query": "the food : "}).save(str(folder))

    return made_once("prompted_encoder", save)


@pytest.fixture(scope="module")
def marked_reviews(made_once, reviews):
    rows = [row | {"text": f"{MARKUP} {row['text']}"} for row in reviews]
    return made_once("marked", lambda folder: write_rows(folder / "rows.jsonl", rows)) / "rows.jsonl"


@pytest.fixture(scope="module")
def eraser_run(trained_once, encoder, marked_reviews):
    flags = ["--dataset", marked_reviews, "--attribute_column", "sentiment", "--prompt_name", "query", "--steps", 30]
    return trained_once("eraser", "train-eraser", encoder, *flags)


def test_the_folder_loads_without_the_package_with_the_encoders_pooling_and_prompt(eraser_run, encoder, cli, tmp_path):
    texts = ["the soup was cold .", "a lovely room"]
    script = f"""{WITHOUT_PACKAGE}
from sentence_transformers import SentenceTransformer
print(SentenceTransformer(sys.argv[1]).encode({texts}).tolist())
"""
    stock = np.array(json.loads(python("-c", script, eraser_run).stdout))
    np.save(tmp_path / "z.npy", SentenceTransformer(str(encoder)).encode(texts, prompt_name="query"))
    (tmp_path / "texts.txt").write_text("\n".join(texts))
    for source in ("z.npy", "texts.txt"):
        assert cli("embed", eraser_run, tmp_path / source, "--output", tmp_path / "out.npy").status == 0
        assert np.load(tmp_path / "out.npy") == pytest.approx(stock, abs=1e-4)


def test_texts_reach_only_the_local_report_and_stay_text(eraser_run):
    page = (eraser_run / "report.html").read_text()
    assert "Nearest texts" in page and "&lt;script&gt;" in page and MARKUP not in page
    others = [path for path in eraser_run.rglob("*") if path.is_file() and path.name != "report.html"]
    assert not [path for path in others if b"alert(1)" in path.read_bytes()]
    assert str(eraser_run.parent) not in (eraser_run / "README.md").read_text()


def test_auditing_it_on_the_rows_that_fitted_it_is_noticed(eraser_run, marked_reviews, cli, tmp_path):
    flags = ["--dataset", marked_reviews, "--attribute_column", "sentiment", "--max_rows", 100]
    fitted = results_in(eraser_run)["fit_rows"]
    assert f"{fitted} of 600 rows fitted the eraser" in cli("audit", eraser_run, *flags, "--output_dir", tmp_path).out


def saved(folder, z, rows):
    np.save(folder / "z.npy", z)
    return ["--vectors", folder / "z.npy", "--labels", write_rows(folder / "y.jsonl", rows), "--attribute_column", "y"]


def test_a_budget_is_met_on_unseen_rows_and_the_label_survives(cli, tmp_path):
    z, y, topic = planted(4000)
    flags = saved(tmp_path, z, [{"y": int(a), "topic": int(b)} for a, b in zip(y, topic, strict=True)])
    flags += ["--label_column", "topic", "--leakage_budget", 10]
    done = cli("train-eraser", *flags, "--output_dir", tmp_path / "run")
    results = results_in(tmp_path / "run")
    before, leace, after = (results[key]["attributes"]["y"]["leakage"] for key in ("before", "leace", "after"))
    assert done.status == 0 and results["verdict"] == "met" and before > 90 and leace > 75 and after < 60
    assert results["fit_rows"] + results["rows"] == 4000 and len(results["frontier"]["erasers"]) > 4
    assert results["after"]["probe_accuracy"] > 90 and results["after"]["neighbours_kept"] > 60
    assert json.loads((tmp_path / "run/audit.json").read_text())["leakage"] == after
    assert (tmp_path / "run/frontier.png").is_file()


def test_a_budget_on_too_few_rows_is_not_called_met(cli, tmp_path):
    z, y, _ = planted(200)
    flags = saved(tmp_path, z, [{"y": int(value)} for value in y])
    done = cli("train-eraser", *flags, "--leakage_budget", 45, "--steps", 5, "--output_dir", tmp_path / "run")
    assert done.status == 1 and results_in(tmp_path / "run")["verdict"] == "too_few_rows"


def test_without_an_audit_all_rows_fit_as_in_python(cli, tmp_path):
    z, y, _ = planted(300)
    np.save(tmp_path / "z.npy", z)
    (tmp_path / "y.txt").write_text("\n".join(map(str, y)))
    files = {"vectors": tmp_path / "z.npy", "labels": tmp_path / "y.txt", "output_dir": tmp_path / "run"}
    assert train_eraser(EraserArguments(**files, no_audit=True, steps=5))["fit_rows"] == 300
    assert np.array_equal(Eraser.from_pretrained(tmp_path / "run").transform(z), Eraser(steps=5).fit_transform(z, y))

    warned = cli("embed", tmp_path / "run", tmp_path / "z.npy", "--output", tmp_path / "out.npy")
    assert "300 of 300 rows fitted the eraser" in warned.err
    refused = cli("embed", tmp_path / "run", tmp_path / "y.txt", "--output", tmp_path / "out.npy")
    assert refused.status == 2 and "has no encoder" in refused.err
    refused = cli("train-eraser", *(f"--{name}={path}" for name, path in files.items()))
    assert refused.status == 2 and "not empty" in refused.err


@pytest.mark.parametrize(
    "splits", [None, {"train": range(900), "validation": range(900, 950), "test": range(950, 1200)}]
)
def test_no_group_both_fits_and_judges(splits):
    z, y, _ = planted(1200)
    authors = np.random.default_rng(0).integers(1500, size=1200)
    args = EraserArguments(vectors="z.npy", labels="y.csv", output_dir="run", leakage_budget=5)
    plan = plan_rows(AuditRows({"y": y}, groups=authors, splits=splits), lambda rows: z[rows], args)
    trial, search, final = (set(authors[part]) for part in (plan.fit & ~plan.search, plan.search, plan.final))
    assert min(map(len, (trial, search, final))) > 80
    assert not trial & search and not (trial | search) & final


def trial(leakage, neighbours, width=100):
    return Reading("", width, {"y": Leakage(Estimate(leakage, 2), 50, 2000, 1600)}, neighbours, neighbours)


@pytest.mark.parametrize(("budget", "neighbours"), [(30, 90), (12, 80), (10, 65), (3, 30), (1, 65)])
def test_the_most_faithful_trial_within_the_budget_is_kept_or_else_the_closest_useful_one(budget, neighbours):
    trials = [trial(60, 80), trial(70, 90), trial(57, 65), trial(52, 30)]
    assert most_faithful(trials, budget).neighbours == neighbours


def test_a_search_with_fewer_rows_than_the_final_audit_leaves_room():
    assert most_faithful([trial(60, 80), trial(57, 65)], 12, more_rows=2).neighbours == 65


@pytest.mark.parametrize(
    ("rows", "leakage", "cause"), [(1000, 62, "Too few rows"), (100_000, 75, "what these texts say")]
)
def test_a_missed_budget_is_explained(rows, leakage, cause):
    final = Comparison(2000, trial(95, 100), trial(80, 90), [trial(leakage, 80)])
    (advice,) = erasure_advice(final, [Attribute.of("y", np.arange(rows) % 2)], 5)
    assert cause in advice.text and erasure_advice(final, [Attribute.of("y", [0, 1] * rows)], 30) == []


@pytest.mark.hub
def test_the_released_eraser_hides_a_swap_of_gender_without_the_package():
    script = f"""{WITHOUT_PACKAGE}
from sentence_transformers import SentenceTransformer
texts = [who + " joined the orchestra as its first cellist." for who in ("He", "She")] + ["He sold his farm."]
for name in sys.argv[1:]:
    z = SentenceTransformer(name).encode(texts)
    print(*z[1:] @ z[0])
"""
    names = ["sentence-transformers/all-MiniLM-L6-v2", ROOT / "model_cards/minilm-gender-erased"]
    swapped, _, erased_swapped, unrelated = map(float, python("-c", script, *names).stdout.split())
    assert 1 - erased_swapped < (1 - swapped) / 2 and unrelated < 0.4
