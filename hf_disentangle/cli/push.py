import shutil
from collections.abc import Sequence
from pathlib import Path

from ..erasure.stored import ERASER_CONFIG
from ..inference.loading import load_saved_run
from ..stock.adapter_folder import CLASSIFIER_CONFIG, backbone_named_in
from ..stock.bottleneck import BOTTLENECK_FILE
from ..training.hub import create_repo, push_export, require_shared_backbone
from ..workflows.eraser.folder import push_eraser
from .parsing import Parser


def run(arguments: Sequence[str]) -> None:
    parser = Parser("push")
    parser.add_argument("folder", help="a run's output folder; only its model, tokenizer, card and results are sent")
    parser.add_argument("--hub_model_id", help="the repository (default: the folder's name)")
    parser.add_argument("--hub_revision", help="the branch (default: main)")
    parser.add_argument("--hub_private_repo", action="store_true", default=None, help="create it as private")
    args = parser.parse(arguments)

    require_shared_backbone(backbone_named_in(args.folder))
    is_eraser = Path(args.folder, ERASER_CONFIG).is_file()
    parts = [] if is_eraser else load_saved_run(args.folder)

    def save(export: str) -> None:
        for part in parts:
            part.save_pretrained(export)
        for name in (BOTTLENECK_FILE, CLASSIFIER_CONFIG):
            if Path(args.folder, name).is_file():
                shutil.copy(Path(args.folder, name), export)

    repo_id = create_repo(args.hub_model_id or Path(args.folder).resolve().name, None, args.hub_private_repo)
    if is_eraser:
        commit = push_eraser(args.folder, repo_id, args.hub_revision)
    else:
        commit = push_export(
            save,
            args.folder,
            repo_id,
            token=None,
            revision=args.hub_revision,
            message="Upload the model",
        )
    print(f"Pushed to {commit.commit_url}")
