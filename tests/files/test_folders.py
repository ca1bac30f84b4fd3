import shutil
from itertools import count
from pathlib import Path

import pytest

from hf_disentangle import UsageError
from hf_disentangle.files.folders import is_empty, sealed, whole_folder, write_card

ENCODER = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
ERASER = ["eraser.json", "eraser.safetensors"]
ERASED = [*ENCODER, *ERASER, "modules.json", "2_Dense/config.json", "2_Dense/model.safetensors", "all_results.json"]
USERS = ["notes.txt", "vectors.safetensors", "train.py", "backup/config.json", "2_Dense/notes.txt"]


def fill(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def save(folder, names, text):
    with whole_folder(folder) as draft:
        fill(draft, names, text)


def content(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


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
    assert content(tmp_path) == dict.fromkeys(ERASER, "new") | {"README.md": sealed("new"), "README.old.md": edited}


def test_in_the_users_own_folder_only_the_model_is_replaced(tmp_path):
    mine = ["README.md", "tokenizer.json", "tokenizer_config.json", "all_results.json", "pooling.py"]
    fill(tmp_path, [*mine, "config.json"], "mine")
    save(tmp_path, ERASER, "eraser")
    save(tmp_path, ["adapter_config.json", "adapter_model.safetensors"], "adapter")
    assert content(tmp_path).items() >= dict.fromkeys([*mine, "config.json"], "mine").items()
    save(tmp_path, ENCODER[:2], "new")
    assert content(tmp_path) == dict.fromkeys(mine, "mine") | dict.fromkeys(ENCODER[:2], "new")
    with pytest.raises(UsageError, match="holds another model"):
        save(tmp_path, ERASER, "eraser")
    assert content(tmp_path) == dict.fromkeys(mine, "mine") | dict.fromkeys(ENCODER[:2], "new")


def test_a_users_file_of_a_models_name_is_kept_under_another_name(tmp_path):
    fill(tmp_path, ["config.json"], "mine")
    save(tmp_path, ENCODER, "new")
    assert content(tmp_path) == dict.fromkeys(ENCODER, "new") | {"config.old.json": "mine"}


@pytest.mark.parametrize("earlier", [[], [*ERASED, "run_settings.json"]], ids=["new folder", "over a model"])
def test_a_stop_or_a_kill_at_any_rename_leaves_the_old_result_or_none(tmp_path, monkeypatch, earlier):
    rename, before = Path.replace, dict.fromkeys(earlier, "old")
    for stop_at in count():
        folder, killed, renames = tmp_path / f"{stop_at}", tmp_path / f"killed {stop_at}", count()
        fill(folder, earlier, "old")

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
