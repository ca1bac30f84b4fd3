from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..erasure.estimator import Eraser
from ..erasure.stored import ERASER_CONFIG
from ..options import option, positional
from ..pretrained.adapter_folder import backbone_named_in
from ..pretrained.embedding import load_model
from ..pretrained.kinds import stored_kind
from ..pretrained.loading import load_saved_run
from ..training.hub import create_repo, push_folder, require_shared_backbone
from .settings import parse_settings


@dataclass(frozen=True, kw_only=True)
class PushSettings:
    folder: str = positional("FOLDER", "A run's output folder. Only its model, tokenizer, card and results are sent.")
    hub_model_id: str | None = option(None, "The repository. (default: the folder's name)")
    hub_revision: str | None = option(None, "The branch. (default: main)")
    hub_private_repo: bool | None = option(None, "Give it false to push to a public repository, new or not.")


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("push", PushSettings, arguments)
    require_shared_backbone(backbone_named_in(args.folder))
    require_loadable(args.folder)
    name = args.hub_model_id or Path(args.folder).resolve().name
    repo_id = create_repo(name, None, args.hub_private_repo, args.hub_revision)
    if commit := push_folder(args.folder, repo_id, revision=args.hub_revision):
        print(f"Pushed to {commit.commit_url}")


def require_loadable(folder: str) -> None:
    """A damaged folder must not take the place of a working model."""
    is_eraser = Path(folder, ERASER_CONFIG).is_file()
    if is_eraser:
        Eraser.from_pretrained(folder)
    if Path(folder, "modules.json").is_file():
        load_model(folder, stored_kind(folder), "cpu")
    elif not is_eraser:
        load_saved_run(folder)
