"""The one way to push: a model's own files, in place of the model that the repository held.

`Trainer` uploads all of the output folder, with any data that lies in it, and leaves an earlier model's files.
"""

import json
import logging
import shlex
import shutil
from collections.abc import Callable
from glob import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, HfApi, get_token
from transformers.dynamic_module_utils import get_relative_import_files

from ..errors import RunStopped, UsageError, whole_message
from ..files import model_files
from ..files.atomic import TEMPORARY_PREFIX
from ..files.model_files import CARD_FILE, MODEL, PICKLED_ARGUMENTS_FILE, files_in
from ..files.record import RECORD_FILE, Written, recorded_files, sha256_of, write_record
from ..pretrained.adapter_folder import backbone_named_in
from .repository import Repository

logger = logging.getLogger(__name__)


def require_token(token: str | None) -> None:
    if not (token or get_token()):
        raise UsageError("Pushing to the Hub needs a token with write access. Run `hf auth login`, or set HF_TOKEN.")


def create_repo(name: str, token: str | None, private: bool | None, revision: str | None = None) -> str:
    """Refuses a public repository unless `private` is false, and one with weights that we did not push.

    Call it before a long run, which may then fail early.
    """
    require_token(token)
    try:
        api = HfApi(token=token)
        repo_id = api.create_repo(name, private=private is not False, exist_ok=True).repo_id
        if private is not False and api.repo_info(repo_id).private is False:  # it existed, so `private` was ignored
            raise UsageError(
                f"{repo_id} exists and is public, so nothing was sent. To publish there, give --hub_private_repo "
                "false. Or make it private on the Hub, or name another --hub_model_id."
            )
        with TemporaryDirectory() as scratch:
            repository = Repository(api, repo_id, revision, scratch)
            repository.refuse({name for name in repository.weights() if not repository.is_ours(name)})
    except UsageError:
        raise
    except Exception as error:  # the Hub's client and its transport share no base class
        raise UsageError(
            f"Cannot create {name} on the Hub: {whole_message(error)} Check --hub_model_id, your token and the network."
        ) from error
    return repo_id


def require_shared_backbone(backbone: str | None) -> None:
    if backbone and (Path(backbone).is_absolute() or Path(backbone).exists()):
        raise UsageError(
            f"The model needs its backbone {backbone}, a folder that nobody else has, so it cannot be pushed. Upload "
            "that folder to the Hub, and name it by its id: when you train, or in the saved model's config."
        )


def push_folder(
    folder: str | Path,
    repo_id: str,
    token: str | None = None,
    revision: str | None = None,
    message: str = "Upload the model",
    verdict: str | None = None,
) -> CommitInfo | None:
    """Uploads the model that is saved in `folder`, unless its run ended with a `verdict` other than met."""
    if verdict not in (None, "met"):
        logger.warning(
            f"The budget was not met, so nothing was pushed. To push all the same:\n"
            f"{push_command(folder, repo_id, revision)}"
        )
        return None

    def copy_model(export: str) -> None:
        names = [*model_files.ERASER]
        if files_in(Path(folder), model_files.WEIGHTS):
            names += [*model_files.NETWORK, *model_files.TOKENIZER, *remote_code_in(Path(folder))]
        saved = {name for name, entry in recorded_files(Path(folder)).items() if entry.job in (MODEL, "export")}
        for name in files_in(Path(folder), names) | (saved - {*model_files.LOCAL_REPORTS}):
            Path(export, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(folder, name), Path(export, name))

    return push_export(copy_model, folder, repo_id, token, revision, message)


def push_export(
    save: Callable[[str], object],
    run_dir: str | Path,
    repo_id: str,
    token: str | None,
    revision: str | None,
    message: str,
    with_reports: bool = True,
) -> CommitInfo:
    """Uploads what `save` writes, with the run's card and results."""
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX) as export:
        save(export)
        require_shared_backbone(backbone_named_in(export))
        Path(export, PICKLED_ARGUMENTS_FILE).unlink(missing_ok=True)
        for name in files_in(Path(run_dir), model_files.SHARED_REPORTS if with_reports else ()):
            shutil.copy(Path(run_dir, name), export)
        try:
            api = HfApi(token=token)
            with TemporaryDirectory() as scratch:
                stale = replaced_files(Repository(api, repo_id, revision, scratch), Path(export))
            if revision not in (None, "main") and not revision.startswith("refs/"):
                api.create_branch(repo_id, branch=revision, exist_ok=True)
            place: Any = {"repo_id": repo_id, "revision": revision, "delete_patterns": list(map(escape, stale)) or None}
            return api.upload_folder(folder_path=export, commit_message=message, **place)
        except UsageError:
            raise
        except Exception as error:
            raise RunStopped(
                f"The upload failed: {whole_message(error)} The model in {run_dir} is intact. "
                f"Retry with:\n{push_command(run_dir, repo_id, revision)}"
            ) from error


def replaced_files(repository: Repository, export: Path) -> list[str]:
    """Our earlier files in the repository. It adds the record to `export`, and refuses to harm any other file."""
    new = {name: Written(MODEL, sha256_of(export / name)) for name in files_in(export, ["**/*"]) - {RECORD_FILE}}
    ours = set(filter(repository.is_ours, repository.files))
    others = repository.files.keys() - ours
    in_the_way = {name for name in others & new.keys() if not repository.holds(name, new[name].sha256)}
    if CARD_FILE in in_the_way:
        logger.warning(f"The {CARD_FILE} of {repository.repo_id} is your own, so it stays. Check what it says.")
        (export / CARD_FILE).unlink()
        del new[CARD_FILE]
    repository.refuse((in_the_way - {CARD_FILE}) | ((others & repository.weights()) - new.keys()))
    write_record(export, new)
    return sorted(ours - new.keys())


def remote_code_in(folder: Path) -> list[str]:
    """The files that the model and its pipeline run."""
    path = folder / "config.json"
    config = json.loads(path.read_bytes()) if path.is_file() else {}
    classes = [
        *config.get("auto_map", {}).values(),
        *(pipeline["impl"] for pipeline in config.get("custom_pipelines", {}).values()),
    ]
    named = files_in(folder, (f"{name.partition('.')[0]}.py" for name in classes if isinstance(name, str)))
    return [*named, *(Path(path).name for name in named for path in get_relative_import_files(folder / name))]


def push_command(folder: str | Path, repo_id: str, revision: str | None) -> str:
    flags = ["--hub_model_id", repo_id, *(["--hub_revision", revision] if revision else [])]
    return shlex.join(["hf-disentangle", "push", str(folder), *flags])
