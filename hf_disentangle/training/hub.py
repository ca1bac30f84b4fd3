"""Pushes a clean export. The stock push uploads the whole output folder, with any data that lies in it."""

import logging
import shlex
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo, HfApi, get_token

from ..errors import RunStopped, UsageError, whole_message
from ..stock.adapter_folder import backbone_named_in
from .safe_trainer import SafeTrainer

logger = logging.getLogger(__name__)

CARD_FILE, RESULTS_FILE = "README.md", "all_results.json"
PICKLED_ARGUMENTS_FILE = "training_args.bin"  # it holds the Hub token, if that was passed as an argument


def require_token(token: str | None) -> None:
    if not (token or get_token()):
        raise UsageError("Pushing to the Hub needs a token with write access. Run `hf auth login`, or set HF_TOKEN.")


def create_repo(name: str, token: str | None, private: bool | None) -> str:
    require_token(token)
    try:
        api = HfApi(token=token)
        repo_id = api.create_repo(name, private=private, exist_ok=True).repo_id
        # `private` is ignored for a repository that exists.
        is_exposed = private and api.repo_info(repo_id).private is False
    except Exception as error:  # the Hub's client and its transport share no base class
        raise UsageError(
            f"Cannot create {name} on the Hub: {whole_message(error)} Check --hub_model_id, your token and the network."
        ) from error
    if is_exposed:
        raise UsageError(
            f"{repo_id} exists and is public, so nothing was sent. Make it private on the Hub, or name another "
            "--hub_model_id."
        )
    return repo_id


def require_shared_backbone(backbone: str | None) -> None:
    if backbone and (Path(backbone).is_absolute() or Path(backbone).exists()):
        raise UsageError(
            f"The model needs its backbone {backbone}, a folder that nobody else has, so it cannot be pushed. Upload "
            "that folder to the Hub, and name it by its id: when you train, or in the saved model's config."
        )


def push_export(
    save: Callable[[str], object], run_dir: str, repo_id: str, token: str | None, revision: str | None, message: str
) -> CommitInfo:
    """Uploads what `save` writes, with the run's card and results."""
    with tempfile.TemporaryDirectory() as export:
        save(export)
        require_shared_backbone(backbone_named_in(export))
        Path(export, PICKLED_ARGUMENTS_FILE).unlink(missing_ok=True)
        for name in (CARD_FILE, RESULTS_FILE):
            if Path(run_dir, name).is_file():
                shutil.copy(Path(run_dir, name), export)
        try:
            api = HfApi(token=token)
            if revision not in (None, "main") and not revision.startswith("refs/"):
                api.create_branch(repo_id, branch=revision, exist_ok=True)
            return api.upload_folder(repo_id=repo_id, folder_path=export, revision=revision, commit_message=message)
        except Exception as error:
            retry = ["hf-disentangle", "push", run_dir, "--hub_model_id", repo_id]
            retry += ["--hub_revision", revision] if revision else []
            raise RunStopped(
                f"The upload failed: {whole_message(error)} The model in {run_dir} is whole. "
                f"Retry with:\n{shlex.join(retry)}"
            ) from error


class PublishingTrainer(SafeTrainer):
    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        self.push_in_progress = None
        if self.is_world_process_zero():
            self.hub_model_id = create_repo(
                self.args.hub_model_id or Path(self.args.output_dir).absolute().name,
                token or self.args.hub_token,
                self.args.hub_private_repo if private is None else private,
            )

    def push_to_hub(
        self,
        commit_message: str = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **card_settings: Any,
    ) -> CommitInfo | None:
        """Saves, then uploads the model, tokenizer, code, card and results. It always waits for the upload."""
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        if self.hub_model_id is None:
            self.init_hf_repo(token, private)
        self.save_model(_internal_call=True)
        if card_settings or not Path(self.args.output_dir, CARD_FILE).is_file():
            self.create_model_card(**card_settings)
        return self.upload(commit_message, token, revision)

    def upload(self, message: str, token: str | None = None, revision: str | None = None) -> CommitInfo | None:
        if not self.is_world_process_zero():
            return None
        token, revision = token or self.args.hub_token, revision or self.args.hub_revision
        return push_export(self._save, self.args.output_dir, self.hub_model_id, token, revision, message)

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        if self.args.hub_strategy == "every_save":
            try:
                self.upload(f"Training in progress, step {self.state.global_step}")
            except RunStopped as error:
                logger.warning(f"An upload failed, and training goes on: {whole_message(error.__cause__ or error)}")
