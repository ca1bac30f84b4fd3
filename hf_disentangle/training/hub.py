"""The one way to push: a model's own files, in place of the model that the repository held.

The stock push uploads the whole output folder, with any data that lies in it, and leaves an earlier model's files.
"""

import json
import logging
import shlex
import shutil
from collections.abc import Callable
from fnmatch import filter as matching
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitInfo, HfApi, get_token
from transformers.dynamic_module_utils import get_relative_import_files

from ..errors import RunStopped, UsageError, whole_message
from ..files import model_files
from ..files.atomic import TEMPORARY_PREFIX
from ..files.model_files import CARD_FILE, PICKLED_ARGUMENTS_FILE, files_in
from ..pretrained.adapter_folder import backbone_named_in

logger = logging.getLogger(__name__)


def require_token(token: str | None) -> None:
    if not (token or get_token()):
        raise UsageError("Pushing to the Hub needs a token with write access. Run `hf auth login`, or set HF_TOKEN.")


def create_repo(name: str, token: str | None, private: bool | None) -> str:
    """A new repository is private unless `private` is false. Call it before a long run, which may then fail early."""
    require_token(token)
    try:
        api = HfApi(token=token)
        repo_id = api.create_repo(name, private=private is not False, exist_ok=True).repo_id
        # `private` is ignored for a repository that exists.
        is_exposed = private is not False and api.repo_info(repo_id).private is False
    except Exception as error:  # the Hub's client and its transport share no base class
        raise UsageError(
            f"Cannot create {name} on the Hub: {whole_message(error)} Check --hub_model_id, your token and the network."
        ) from error
    if is_exposed and private:
        raise UsageError(
            f"{repo_id} exists and is public, so nothing was sent. Make it private on the Hub, or name another "
            "--hub_model_id."
        )
    if is_exposed:
        logger.warning(f"{repo_id} exists and is public, so everybody can read what is pushed to it.")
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
        for name in files_in(Path(folder), names):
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
            if revision not in (None, "main") and not revision.startswith("refs/"):
                api.create_branch(repo_id, branch=revision, exist_ok=True)
            stale = stale_patterns(api, repo_id, revision, Path(export))
            return api.upload_folder(
                repo_id=repo_id, folder_path=export, revision=revision, commit_message=message, delete_patterns=stale
            )
        except Exception as error:
            raise RunStopped(
                f"The upload failed: {whole_message(error)} The model in {run_dir} is whole. "
                f"Retry with:\n{push_command(run_dir, repo_id, revision)}"
            ) from error


def stale_patterns(api: HfApi, repo_id: str, revision: str | None, export: Path) -> list[str] | None:
    """An earlier model's files. A card that is not ours stays, and so does a tokenizer that was pushed apart."""
    stale = {*model_files.NETWORK, *model_files.ERASER, *model_files.CODE, *model_files.SHARED_REPORTS}
    if (export / "tokenizer_config.json").is_file() or not files_in(export, model_files.WEIGHTS):
        stale |= {*model_files.TOKENIZER}
    if (siblings := getattr(api.repo_info(repo_id, revision=revision), "siblings", None)) is not None:
        names = [sibling.rfilename for sibling in siblings]
        if not any(matching(names, pattern) for pattern in (*model_files.WEIGHTS, *model_files.ERASER)):
            return None
        if CARD_FILE in names and not (export / CARD_FILE).is_file():
            card = Path(api.hf_hub_download(repo_id, CARD_FILE, revision=revision)).read_bytes()
            stale -= set() if b"hf-disentangle" in card or b"DisentangleTrainer" in card else {CARD_FILE}
    return sorted(stale)


def remote_code_in(folder: Path) -> list[str]:
    """The files that the model and its pipeline run."""
    path = folder / "config.json"
    config = json.loads(path.read_bytes()) if path.is_file() else {}
    classes = [
        *config.get("auto_map", {}).values(),
        *(own["impl"] for own in config.get("custom_pipelines", {}).values()),
    ]
    named = files_in(folder, (f"{name.partition('.')[0]}.py" for name in classes if isinstance(name, str)))
    return [*named, *(Path(path).name for name in named for path in get_relative_import_files(folder / name))]


def push_command(folder: str | Path, repo_id: str, revision: str | None) -> str:
    flags = ["--hub_model_id", repo_id, *(["--hub_revision", revision] if revision else [])]
    return shlex.join(["hf-disentangle", "push", str(folder), *flags])
