"""Pushes go to a mock of the Hub on the loopback address."""

import base64
import hashlib
import json
import re
import shlex
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import ModelCard, constants
from sentence_transformers import SentenceTransformer

from hf_disentangle import Eraser, UsageError
from hf_disentangle.files.folders import saving
from hf_disentangle.files.record import RECORD_FILE
from hf_disentangle.training.hub import push_folder

from ..helpers import TINY, WITHOUT_PACKAGE, python, serving

REPO, COMMIT = "someone/rewriter", "a" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch):
    state = SimpleNamespace(files={}, refusing=False, private=None)

    class Handler(BaseHTTPRequestHandler):
        def reply(self, content, status=200, **headers):
            body = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        def do_POST(self):
            body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
            if "/preupload/" in path:
                files = json.loads(body)["files"]
                self.reply({"files": [{**file, "uploadMode": "regular", "shouldIgnore": False} for file in files]})
            elif "/commit/" not in path:
                if path.endswith("/repos/create") and state.private is None:
                    asked = json.loads(body)
                    state.private = asked.get("private", asked.get("visibility") == "private")
                self.reply({"url": f"{state.url}/{REPO}"})
            elif state.refusing:
                self.reply({"error": "storage quota exceeded"}, 403)
            else:
                for line in map(json.loads, body.splitlines()):
                    if line["key"] == "file":
                        state.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                    elif line["key"] == "deletedFile":
                        del state.files[line["value"]["path"]]
                self.reply({"commitUrl": f"{state.url}/{REPO}/commit/{COMMIT}", "commitOid": COMMIT})

        def do_GET(self):
            path = urlsplit(self.path).path
            name = re.sub(r".*/resolve/[^/]+/", "", unquote(path))
            if name in state.files:
                content = state.files[name]
                self.reply(content, **{"ETag": hashlib.sha1(content).hexdigest(), "X-Repo-Commit": COMMIT})
            elif path == f"/api/models/{REPO}/tree/main":
                self.reply([{"type": "file", "path": name, "size": 1, "oid": COMMIT} for name in state.files])
            elif re.fullmatch(f"/api/models/{REPO}(/revision/.*)?", path):
                self.reply(
                    {
                        "id": REPO,
                        "sha": COMMIT,
                        "private": state.private,
                        "siblings": [{"rfilename": name} for name in state.files],
                    }
                )
            else:
                self.reply({}, 404, **{"X-Error-Code": "EntryNotFound"})

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with serving(Handler) as state.url:
        state.environment = {"HF_ENDPOINT": state.url, "HF_TOKEN": "dummy", "HF_HOME": tmp_path / "home"}
        state.environment |= {"HF_HUB_DISABLE_XET": 1, "HF_HUB_OFFLINE": 0}
        monkeypatch.setenv("HF_TOKEN", "dummy")
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", state.url)
        settings = {"ENDPOINT": state.url, "HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_XET": True}
        settings["HUGGINGFACE_CO_URL_TEMPLATE"] = state.url + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in (settings | {"HF_HUB_CACHE": str(tmp_path / "cache")}).items():
            monkeypatch.setattr(constants, name, value)
        yield state


def training(reviews_csv, folder):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", folder]
    return ["train-style", *data, *TINY, "--max_steps", 4, "--save_steps", 2, "--push_to_hub", "--hub_model_id", REPO]


@pytest.mark.long
def test_a_pushed_model_holds_no_data_and_loads_by_id_without_the_package(hub, tmp_path, reviews_csv, reviews, cli):
    command = [*training(reviews_csv, tmp_path / "run"), "--hub_token", "secret-token", "--hub_strategy", "every_save"]
    assert cli(*command).status == 0 and hub.private is True
    assert {name for name in hub.files if not name.endswith(".py")} == {
        *("README.md", "all_results.json", "config.json", "generation_config.json", "model.safetensors"),
        *("tokenizer.json", "tokenizer_config.json", RECORD_FILE),
    }
    everything = b"".join(hub.files.values())
    assert not any(
        text.encode() in everything for text in ["secret-token", str(tmp_path), *(r["text"] for r in reviews)]
    )
    results = ModelCard(hub.files["README.md"].decode()).data.eval_results
    assert {"style_accuracy", "attacker_accuracy"} <= {result.metric_type for result in results}

    script = f"""{WITHOUT_PACKAGE}
from transformers import pipeline
print(list(pipeline("style-transfer", model="{REPO}", trust_remote_code=True)("poor tea", to="positive")[0]))
"""
    assert "generated_text" in python("-c", script, **hub.environment).stdout


def test_a_failed_upload_prints_a_command_that_retries_it(hub, tmp_path, reviews_csv, cli):
    hub.refusing, folder = True, tmp_path / "my run"
    failed = cli(*training(reviews_csv, folder), "--no_final_scores")
    assert failed.status == 1 and "is intact" in failed.err and "Traceback" not in failed.err
    assert "storage quota exceeded" in failed.err

    hub.refusing = False
    (folder / "private.csv").write_text("text\nsecret\n")
    program, *retry = shlex.split(failed.err.splitlines()[-1])
    assert program == "hf-disentangle" and cli(*retry).status == 0
    assert hub.files["model.safetensors"] == (folder / "model.safetensors").read_bytes()
    assert {"README.md", "modeling_gru.py", "tokenizer.json"} <= hub.files.keys() and "private.csv" not in hub.files


def test_a_missing_token_fails_before_training(tmp_path, reviews_csv, cli, monkeypatch):
    monkeypatch.setattr("hf_disentangle.training.hub.get_token", lambda: None)
    result = cli(*training(reviews_csv, tmp_path / "run"))
    assert result.status == 2 and "HF_TOKEN" in result.err and not (tmp_path / "run").exists()


@pytest.mark.usefixtures("quick_attackers")
def test_a_pushed_eraser_holds_no_data_and_loads_by_id(hub, tmp_path, reviews_csv, reviews, bert_folder, cli):
    encoder = SentenceTransformer(str(bert_folder))
    encoder.save(str(tmp_path / "encoder"), create_model_card=False)
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path / "run"]
    assert (
        cli("train-eraser", tmp_path / "encoder", *flags, "--steps", 3, "--push_to_hub", "--hub_model_id", REPO).status
        == 0
    )
    assert {"README.md", "frontier.png", "modules.json"} <= hub.files.keys()
    assert not {"report.html", "fitted_rows.npy"} & hub.files.keys()
    everything = b"".join(hub.files.values())
    assert not any(text.encode() in everything for text in [str(tmp_path), *(row["text"] for row in reviews)])

    erased = SentenceTransformer(REPO).encode(["poor tea"])
    assert abs(Eraser.from_pretrained(REPO).transform(encoder.encode(["poor tea"])) - erased).max() < 1e-4


def test_a_public_repository_is_made_only_when_asked_and_refused_when_a_private_one_is(hub, style_model, cli):
    push = ["push", style_model, "--hub_model_id", REPO, "--hub_private_repo"]
    assert cli(*push, "false").status == 0 and hub.private is False
    hub.files.clear()
    for asked in (push, push[:-1]):
        refused = cli(*asked)
        assert refused.status == 2 and "is public" in refused.err and not hub.files


def pushed(folder, names, text):
    with saving(folder) as draft:
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)
    return push_folder(folder, REPO)


@pytest.mark.parametrize("edits_card", [False, True])
def test_a_push_leaves_nothing_of_the_earlier_model_and_all_of_the_users(hub, tmp_path, edits_card):
    earlier = {"model.safetensors", "onnx/model.onnx", "side [1].pt", "tokenizer.json", "README.md"}
    pushed(tmp_path / "old", [*earlier, "report.html"], "old")
    assert hub.files.keys() == {*earlier, RECORD_FILE}
    mine = dict.fromkeys(["LICENSE", "data/config.json", "vectors.safetensors", "products.py", "vocab.txt"], b"mine")
    mine |= {"README.md": b"mine"} if edits_card else {}
    hub.files |= mine
    pushed(tmp_path / "new", ["eraser.json", "eraser.safetensors", "README.md"], "new")
    assert hub.files.keys() == {*mine, "eraser.json", "eraser.safetensors", "README.md", RECORD_FILE}
    assert hub.files.items() >= mine.items() and hub.files["README.md"].startswith(b"new") != edits_card


@pytest.mark.parametrize(
    "name",
    ["model.onnx", "openvino/openvino_model.xml", "tf_model.h5", "a.gguf", "model.safetensors", "tokenizer.json"],
)
def test_a_push_is_refused_where_a_file_that_is_not_ours_would_load_or_be_lost(hub, tmp_path, name):
    pushed(tmp_path / "run", ["model.safetensors", "tokenizer.json"], "old")
    hub.files[name] = b"mine"
    before = dict(hub.files)
    with pytest.raises(UsageError, match=name):
        pushed(tmp_path / "run", ["model.safetensors", "tokenizer.json"], "new")
    assert hub.files == before


def test_a_repository_with_other_weights_is_refused_before_training(hub, tmp_path, reviews_csv, cli):
    hub.files["onnx/model_O2.onnx"] = b"mine"
    refused = cli(*training(reviews_csv, tmp_path / "run"))
    assert refused.status == 2 and "model_O2.onnx" in refused.err and not (tmp_path / "run").exists()


@pytest.mark.parametrize("verdict", ["missed", "too_few_rows"])
def test_a_budget_that_was_not_met_is_not_pushed(hub, style_model, caplog, verdict):
    push_folder(style_model, REPO, verdict=verdict)
    assert not hub.files and f"hf-disentangle push {style_model}" in caplog.text
    push_folder(style_model, REPO, verdict="met")
    assert "model.safetensors" in hub.files
