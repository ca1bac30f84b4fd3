"""What every report names, so that it can be tied to one model and one set of data."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..files.model_files import ENTRY_FILES, SET_ASIDE_FOLDER
from ..version import __version__

IN_MEMORY = "rows given in Python"


@dataclass(frozen=True)
class Provenance:
    """`models` has each one's revision, or None where it has none. Vectors on disk count as a model."""

    models: dict[str, str | None] = field(default_factory=dict)
    data: str = IN_MEMORY
    date: str = field(default_factory=lambda: datetime.now(UTC).date().isoformat())
    package_version: str = __version__

    @classmethod
    def of(cls, models: Iterable[str | Path], data: object = None) -> "Provenance":
        """Of models that have been loaded or saved, by folder, file or Hub id, and of what `--dataset` takes."""
        revisions = named_apart((short_name(model), revision_of(model)) for model in dict.fromkeys(map(str, models)))
        return cls(revisions, short_name(data) if isinstance(data, str | Path) else IN_MEMORY)

    def to_json(self) -> dict[str, Any]:
        return {"provenance": asdict(self)}

    def __str__(self) -> str:
        models = ", ".join(f"{name} at {revision}" if revision else name for name, revision in self.models.items())
        measured = f"Measured{f' {models}' if models else ''} on {self.data}"
        return f"{measured}, on {self.date}, with hf-disentangle {self.package_version}."


def named_apart(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """By name. A name that is taken gets its place in brackets."""
    named: dict[str, Any] = {}
    for place, (name, value) in enumerate(pairs, 1):
        named[f"{name} ({place})" if name in named else name] = value
    return named


def short_name(source: str | Path) -> str:
    """A path's last part, since reports are shared and the folders above it say who ran them. A Hub id stays whole."""
    path = Path(source)
    return (path.name or path.resolve().name) if path.exists() else str(source)


def revision_of(model: str | Path) -> str | None:
    """The commit that was loaded from the Hub, or the start of the SHA-256 of a file or of a folder's weights."""
    if Path(model).exists():
        return digest_of(weights_in(Path(model)) if Path(model).is_dir() else [Path(model)])
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(str(model), file) for file in ENTRY_FILES]
    except ValueError:  # no Hub id
        return None
    return next((Path(path).parent.name for path in cached if isinstance(path, str)), None)  # a snapshot's folder


def weights_in(folder: Path) -> list[Path]:
    """Its own and its modules', but not those of a run's checkpoints, or those that were set aside."""
    files = (file for pattern in ("*.safetensors", "pytorch_model*.bin") for file in folder.rglob(pattern))
    skipped = ("checkpoint-", f"{SET_ASIDE_FOLDER}-", ".")
    return sorted(file for file in files if not file.relative_to(folder).parts[0].startswith(skipped))


def digest_of(files: list[Path]) -> str | None:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return f"sha256:{digest.hexdigest()[:12]}" if files else None
