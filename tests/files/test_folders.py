import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from hf_disentangle import UsageError
from hf_disentangle.files.cards import sealed
from hf_disentangle.files.folders import claim_folder, is_empty, saving, write_card
from hf_disentangle.files.model_files import MODEL_FILES
from hf_disentangle.files.record import RECORD_FILE, edit_file

ENCODER = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
ERASER = ["eraser.json", "eraser.safetensors"]
ERASED = [*ENCODER, *ERASER, "modules.json", "2_Dense/config.json", "2_Dense/model.safetensors", "all_results.json"]
USERS = ["notes.txt", "vectors.safetensors", "train.py", "backup/config.json", "2_Dense/notes.txt"]
USERS += ["products.py", "pooling.py", "audit.json", "vocab.txt"]  # named as ours are
REPORTS = ["swap.json", "report.html"]


def fill(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def save(folder, names, text, job="model"):
    with saving(folder, job) as draft:
        fill(draft, names, text)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD_FILE)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_save_leaves_nothing_of_the_earlier_result_and_all_of_the_users(tmp_path):
    save(tmp_path, [*ERASED, "README.md", "report.html", "modeling_fair.py", "3_Normalize/config.json"], "old")
    fill(tmp_path, USERS, "mine")
    save(tmp_path, ERASER, "new")
    assert content(tmp_path) == dict.fromkeys(ERASER, "new") | dict.fromkeys(USERS, "mine")
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {"backup", "2_Dense"}


def test_a_card_that_was_edited_is_kept_under_another_name(tmp_path):
    save(tmp_path, [*ERASED, "README.md"], "old")
    write_card(tmp_path, "newer")
    edited = sealed("newer") + "My own words."
    (tmp_path / "README.md").write_text(edited)
    save(tmp_path, ["README.md", *ERASER], "new")
    assert content(tmp_path) == dict.fromkeys(ERASER, "new") | {
        "README.md": sealed("new"),
        "replaced-1/README.md": edited,
    }


def test_in_the_users_own_folder_only_the_model_is_replaced(tmp_path):
    mine = ["README.md", "tokenizer.json", "tokenizer_config.json", "all_results.json", "pooling.py"]
    fill(tmp_path, [*mine, "config.json"], "mine")
    save(tmp_path, ERASER, "eraser")
    save(tmp_path, ["adapter_config.json", "adapter_model.safetensors"], "adapter")
    assert content(tmp_path).items() >= dict.fromkeys([*mine, "config.json"], "mine").items()
    save(tmp_path, ENCODER[:2], "new")
    assert content(tmp_path) == dict.fromkeys([*mine, "replaced-1/config.json"], "mine") | dict.fromkeys(
        ENCODER[:2], "new"
    )


def test_another_model_is_neither_deleted_nor_left_for_a_loader_to_find(tmp_path):
    theirs = ["config.json", "pytorch_model.bin", "model.onnx", "openvino/openvino_model.bin", "added_tokens.json"]
    fill(tmp_path, theirs, "mine")
    with pytest.raises(UsageError, match="holds another model"):
        save(tmp_path, ERASER, "eraser")
    assert content(tmp_path) == dict.fromkeys(theirs, "mine")
    save(tmp_path, ENCODER, "new")
    assert content(tmp_path) == dict.fromkeys(ENCODER, "new") | {f"replaced-1/{name}": "mine" for name in theirs}


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "README.md", "openvino/model.xml", "vocab.txt"])
def test_a_file_that_the_user_added_or_changed_is_refused_before_the_work(tmp_path, name):
    save(tmp_path, [*ENCODER, "README.md"], "old")
    claim_folder(tmp_path, "model", MODEL_FILES)
    fill(tmp_path, [name], "mine")
    before = content(tmp_path)
    with pytest.raises(UsageError, match=name):
        claim_folder(tmp_path, "model", MODEL_FILES)
    assert content(tmp_path) == before


def test_a_claim_clears_its_own_verdict_and_refuses_another_jobs(tmp_path):
    save(tmp_path, REPORTS, "passed", "swap-test")
    with pytest.raises(UsageError, match=r"report\.html"):
        claim_folder(tmp_path, "audit", ["audit.json", "report.html"])
    assert content(tmp_path) == dict.fromkeys(REPORTS, "passed")
    fill(tmp_path, ["report.html"], "edited")
    with pytest.raises(UsageError, match=r"report\.html"):
        claim_folder(tmp_path, "swap-test", REPORTS)
    assert content(tmp_path) == {"report.html": "edited"}


def test_a_verdict_goes_with_the_weights_that_it_judged(tmp_path):
    save(tmp_path, ENCODER, "old")
    save(tmp_path, REPORTS, "passed", "swap-test")
    save(tmp_path, ENCODER, "old")
    assert "swap.json" in content(tmp_path)
    save(tmp_path, ENCODER, "new")
    assert content(tmp_path) == dict.fromkeys(ENCODER, "new")


def test_an_earlier_releases_pass_is_cleared(tmp_path):
    fill(tmp_path, ["swap.json"], json.dumps({"format_version": 1, "decision": "passed", "provenance": {}}))
    fill(tmp_path, ["report.html"], "<h1>Swap test: passed</h1>")
    claim_folder(tmp_path, "swap-test", REPORTS)
    assert not list(tmp_path.iterdir())


def test_an_edit_in_place_changes_no_files_owner(tmp_path):
    save(tmp_path, ENCODER, "old")
    fill(tmp_path, ["notes.txt"], "mine")
    for name in ("config.json", "notes.txt"):
        edit_file(tmp_path / name, "edited")
    save(tmp_path, ERASER, "new")
    assert content(tmp_path) == dict.fromkeys(ERASER, "new") | {"notes.txt": "edited"}


def test_a_damaged_record_deletes_nothing(tmp_path):
    save(tmp_path, ERASER, "old")
    fill(tmp_path, [RECORD_FILE], "[")
    save(tmp_path, ERASER, "new")
    assert content(tmp_path) == dict.fromkeys(ERASER, "new") | {f"replaced-1/{name}": "old" for name in ERASER}


def test_a_users_file_of_a_models_name_is_kept_under_another_name(tmp_path):
    fill(tmp_path, ["config.json"], "mine")
    save(tmp_path, ENCODER, "new")
    assert content(tmp_path) == dict.fromkeys(ENCODER, "new") | {"replaced-1/config.json": "mine"}


@pytest.mark.long
@pytest.mark.parametrize("earlier", [[], [*ERASED, "run_settings.json"]], ids=["new folder", "over a model"])
def test_a_stop_or_a_kill_at_any_rename_leaves_the_old_result_or_none(tmp_path, monkeypatch, earlier):
    rename, before = Path.replace, dict.fromkeys(earlier, "old")
    for stop_at in count():
        folder, killed, renames = tmp_path / f"{stop_at}", tmp_path / f"killed {stop_at}", count()
        save(folder, earlier[:-1], "old")
        fill(folder, earlier[-1:], "old")

        def stopping(source, target, folder=folder, killed=killed, renames=renames, stop_at=stop_at):
            if next(renames) == stop_at:
                shutil.copytree(folder, killed)  # what a kill would leave
                raise KeyboardInterrupt
            return rename(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping)
            try:
                save(folder, ERASED, "new")
                break
            except KeyboardInterrupt:
                pass
        assert content(folder) == before
        left = {name: text for name, text in content(killed).items() if not name.startswith(".")}
        assert left == before or "config.json" not in left
        assert is_empty(killed) == (not earlier) and content(killed).items() >= before.items()
        save(killed, ERASED, "again")
        assert content(killed) == before | dict.fromkeys(ERASED, "again")
    assert stop_at >= len(ERASED) + len(earlier) and content(folder) == before | dict.fromkeys(ERASED, "new")
