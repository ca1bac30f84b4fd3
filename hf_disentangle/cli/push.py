from collections.abc import Sequence
from pathlib import Path

from transformers.hf_argparser import string_to_bool

from ..erasure.estimator import Eraser
from ..erasure.stored import ERASER_CONFIG
from ..inference.embedding import load_embedder
from ..inference.loading import load_saved_run
from ..stock.adapter_folder import backbone_named_in
from ..training.hub import create_repo, push_folder, require_shared_backbone
from .parsing import Parser


def run(arguments: Sequence[str]) -> None:
    parser = Parser("push")
    parser.add_argument("folder", help="a run's output folder; only its model, tokenizer, card and results are sent")
    parser.add_argument("--hub_model_id", help="the repository (default: the folder's name)")
    parser.add_argument("--hub_revision", help="the branch (default: main)")
    parser.add_argument("--hub_private_repo", type=string_to_bool, nargs="?", const=True, help="false for a public one")
    args = parser.parse(arguments)

    require_shared_backbone(backbone_named_in(args.folder))
    require_loadable(args.folder)
    repo_id = create_repo(args.hub_model_id or Path(args.folder).resolve().name, None, args.hub_private_repo)
    if commit := push_folder(args.folder, repo_id, revision=args.hub_revision):
        print(f"Pushed to {commit.commit_url}")


def require_loadable(folder: str) -> None:
    """A damaged folder must not take the place of a whole model."""
    is_eraser = Path(folder, ERASER_CONFIG).is_file()
    if is_eraser:
        Eraser.from_pretrained(folder)
    if Path(folder, "modules.json").is_file():
        load_embedder(folder, "cpu", False)
    elif not is_eraser:
        load_saved_run(folder)
