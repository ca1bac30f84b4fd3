"""What a push may replace in a repository: only the files that the record of an earlier push lists, unchanged."""

from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import EntryNotFoundError, RevisionNotFoundError

from ..errors import UsageError, listed
from ..files.model_files import ANY_WEIGHTS, ERASER
from ..files.record import RECORD_FILE, Written, read_record, sha256_of


class Repository:
    """A branch as it is now. Small files are downloaded into `scratch`, since the Hub lists no SHA-256 for them."""

    def __init__(self, api: HfApi, repo_id: str, revision: str | None, scratch: str) -> None:
        self.api, self.repo_id, self.revision, self.scratch = api, repo_id, revision, scratch
        try:
            self.files = self.listing()
        except RevisionNotFoundError:  # the new branch will start from main
            self.revision = None
            self.files = self.listing()

    def listing(self) -> dict[str, RepoFile]:
        try:
            entries = self.api.list_repo_tree(self.repo_id, recursive=True, revision=self.revision)
            return {entry.path: entry for entry in entries if isinstance(entry, RepoFile)}
        except EntryNotFoundError:  # it has no commit yet
            return {}

    def download(self, name: str) -> Path:
        return Path(self.api.hf_hub_download(self.repo_id, name, revision=self.revision, cache_dir=self.scratch))

    @cached_property
    def record(self) -> dict[str, Written]:
        return read_record(self.download(RECORD_FILE)) if RECORD_FILE in self.files else {}

    def holds(self, name: str, sha256: str) -> bool:
        stored = self.files[name].lfs
        return (stored.sha256 if stored else sha256_of(self.download(name))) == sha256

    def is_ours(self, name: str) -> bool:
        return name in self.record and self.holds(name, self.record[name].sha256)

    def weights(self) -> set[str]:
        return {name for name in self.files if any(fnmatchcase(name, each) for each in (*ANY_WEIGHTS, *ERASER))}

    def refuse(self, in_the_way: set[str]) -> None:
        if in_the_way:
            raise UsageError(
                f"{self.repo_id} holds {listed(sorted(in_the_way), 5)}, which no push of ours is known to have "
                "written, and which would be lost or be loaded in place of the new model. Nothing was sent. Name "
                "another --hub_model_id, or delete those files on the Hub."
            )
