"""Pushes go to a mock of the Hub on the loopback address."""

import base64
import hashlib
import json
import re
import shlex
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from huggingface_hub import ModelCard
from sentence_transformers import SentenceTransformer

from ..helpers import TINY, WITHOUT_PACKAGE, python, serving

REPO, COMMIT = "someone/rewriter", "a" * 40


@pytest.fixture
def hub(tmp_path):
    state = SimpleNamespace(files={}, refusing=False)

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
                self.reply({"url": f"{state.url}/{REPO}"})
            elif state.refusing:
                self.reply({"error": "storage quota exceeded"}, 403)
            else:
                files = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
                state.files |= {file["path"]: base64.b64decode(file["content"]) for file in files}
                self.reply({"commitUrl": f"{state.url}/{REPO}/commit/{COMMIT}", "commitOid": COMMIT})

        def do_GET(self):
            path = urlsplit(self.path).path
            name = re.sub(r".*/resolve/[^/]+/", "", path)
            if name in state.files:
                content = state.files[name]
                self.reply(content, **{"ETag": hashlib.sha1(content).hexdigest(), "X-Repo-Commit": COMMIT})
            elif re.fullmatch(f"/api/models/{REPO}(/revision/.*)?", path):
                self.reply(
                    {
                        "id": REPO,
                        "sha": COMMIT,
                        "private": False,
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
        yield state


def training(reviews_csv, folder):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", folder]
    return ["train-style", *data, *TINY, "--max_steps", 4, "--save_steps", 2, "--push_to_hub", "--hub_model_id", REPO]


def test_a_pushed_model_holds_no_data_and_loads_by_id_without_the_package(hub, tmp_path, reviews_csv, reviews):
    command = [*training(reviews_csv, tmp_path / "run"), "--hub_token", "secret-token", "--hub_strategy", "every_save"]
    python("-m", "hf_disentangle", *command, **hub.environment)
    assert {name for name in hub.files if not name.endswith(".py")} == {
        *("README.md", "all_results.json", "config.json", "generation_config.json", "model.safetensors"),
        *("tokenizer.json", "tokenizer_config.json"),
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


def test_a_failed_upload_prints_a_command_that_retries_it(hub, tmp_path, reviews_csv):
    hub.refusing, folder = True, tmp_path / "my run"
    failed = python("-m", "hf_disentangle", *training(reviews_csv, folder), check=False, **hub.environment)
    assert failed.returncode == 1 and "is whole" in failed.stderr and "Traceback" not in failed.stderr
    assert "storage quota exceeded" in failed.stderr

    hub.refusing = False
    (folder / "private.csv").write_text("text\nsecret\n")
    program, *retry = shlex.split(failed.stderr.splitlines()[-1])
    python("-m", program.replace("-", "_"), *retry, **hub.environment)
    assert hub.files["model.safetensors"] == (folder / "model.safetensors").read_bytes()
    assert {"README.md", "modeling_gru.py", "tokenizer.json"} <= hub.files.keys() and "private.csv" not in hub.files


def test_a_missing_token_fails_before_training(tmp_path, reviews_csv, cli, monkeypatch):
    monkeypatch.setattr("hf_disentangle.training.hub.get_token", lambda: None)
    result = cli(*training(reviews_csv, tmp_path / "run"))
    assert result.status == 2 and "HF_TOKEN" in result.err and not (tmp_path / "run").exists()


def test_a_pushed_eraser_holds_no_data_and_loads_by_id(hub, tmp_path, reviews_csv, reviews, bert_folder):
    encoder = tmp_path / "encoder"
    SentenceTransformer(str(bert_folder)).save(str(encoder))
    flags = [
        "--dataset",
        reviews_csv,
        "--attribute_column",
        "sentiment",
        "--steps",
        3,
        "--output_dir",
        tmp_path / "run",
    ]
    python(
        "-m",
        "hf_disentangle",
        "train-eraser",
        encoder,
        *flags,
        "--push_to_hub",
        "--hub_model_id",
        REPO,
        **hub.environment,
    )
    assert {"README.md", "frontier.png", "modules.json"} <= hub.files.keys()
    assert not {"report.html", "fitted_rows.npy"} & hub.files.keys()
    everything = b"".join(hub.files.values())
    assert not any(text.encode() in everything for text in [str(tmp_path), *(row["text"] for row in reviews)])

    script = f"""
from sentence_transformers import SentenceTransformer
from hf_disentangle import Eraser
plain, erased = (SentenceTransformer(name).encode(["poor tea"]) for name in (r"{encoder}", "{REPO}"))
assert abs(Eraser.from_pretrained("{REPO}").transform(plain) - erased).max() < 1e-4
"""
    python("-c", script, **hub.environment)


def test_a_public_repository_is_refused_when_a_private_one_is_asked_for(hub, style_model):
    push = ["-m", "hf_disentangle", "push", style_model, "--hub_model_id", REPO, "--hub_private_repo"]
    refused = python(*push, check=False, **hub.environment)
    assert refused.returncode == 2 and "is public" in refused.stderr and not hub.files
