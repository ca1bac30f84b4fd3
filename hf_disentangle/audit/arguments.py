"""The audit's settings, for the command and for Python alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.files import is_table
from ..errors import UsageError
from ..options import REQUIRED, option, positional
from .settings import AuditSettings

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class AuditArguments(AuditSettings):
    """With the models or files to audit, and their rows."""

    models: Sequence[str] = positional("MODEL", "Folders or Hub ids, to compare side by side.", ())
    dataset: Any = None
    attribute_columns: Sequence[str] = option(
        (), "The attributes to look for.", flag="--attribute_column", metavar="COLUMN"
    )
    output_dir: Path | str | None = option(REQUIRED, "Where to write audit.json and report.html.")
    vectors: Sequence[Path] = option(
        (), "Saved vectors, in place of a model: .npy, .npz, safetensors or a table.", metavar="FILE"
    )
    vectors_column: str | None = None
    labels: Path | None = option(None, "The vectors' attribute: one label a line, a .npy array, or a table.")
    texts: bool = option(False, "Attack the texts themselves, such as rewritten or anonymised ones.")
    text_encoder: str | None = option(None, f"For --texts, or none. (default: {DEFAULT_TEXT_ENCODER})")
    text_column: str = "text"
    label_column: str | None = option(None, "The task's label, for the leakage beyond it and the fairness gaps.")
    predictions_column: str | None = option(None, "Its predictions. (default: the model's, or a linear probe's)")
    group_column: str | None = None
    splits: Sequence[str] = option((), "The splits to use, in this order. (default: all)", flag="--split")
    test_split: str | None = option(None, "Score on this split and fit on the others, in place of cross-fitting.")
    test_dataset: Any = option(None, "The same, with a separate file.", aliases=["--test_labels"])
    test_vectors: Sequence[Path] = option((), "The test rows' vectors, for each of --vectors.", metavar="FILE")
    prompt: str | None = None
    device: str | None = None
    trust_remote_code: bool = False
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        is_doubled = self.dataset is not None and self.labels is not None
        if not (self.needs_texts or self.vectors) or self.source is None or is_doubled:
            raise UsageError("Give MODEL or --texts with --dataset, or --vectors with either --labels or --dataset.")
        has_test_rows = self.test_split or self.test_dataset is not None
        if self.test_vectors and (len(self.test_vectors) != len(self.vectors) or not has_test_rows):
            raise UsageError("Give one --test_vectors for each of --vectors, and --test_labels or --test_split.")
        if self.text_encoder and not self.texts:
            raise UsageError("--text_encoder is for --texts. Add that, or give the encoder as MODEL.")
        if not self.attribute_columns and (self.labels is None or is_table(self.labels)):
            raise UsageError("Name the attribute to look for with --attribute_column.")
        self.gate()

    @property
    def needs_texts(self) -> bool:
        return bool(self.models or self.texts)

    @property
    def source(self) -> Any:
        """Of the rows. A table of vectors may hold their attribute too."""
        given = (self.dataset, self.labels, *filter(is_table, self.vectors[:1]))
        return next((source for source in given if source is not None), None)
