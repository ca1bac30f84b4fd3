"""The audit's settings, for the command and for Python alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...audit.sample import DEFAULT_MAX_ROWS
from ...columns.attribute import BINS_HELP
from ...data.files import is_table
from ...errors import UsageError
from ...options import REQUIRED, option, positional
from ...results.gate import Gate

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
GATE = "the gate"


@dataclass(frozen=True, kw_only=True)
class AuditSettings:
    """How rows are attacked and judged, wherever they come from."""

    output_dir: Path | str | None = None
    max_leakage: float | None = option(
        None, "Exit with status 1 unless shown to be this near chance.", metavar="POINTS", group=GATE
    )
    strict: bool = option(True, "Judge the upper end of the interval, not only the reading.", group=GATE)
    max_exposure: float = option(0.0, "Of rows that may be read almost for certain.", metavar="PERCENT", group=GATE)
    beyond_label: bool = option(False, "Judge only what --label_column does not explain.", group=GATE)
    waive_classes: Sequence[object] = option(
        (), "Tiny classes that may be left unmeasured.", flag="--waive_class", metavar="NAME", group=GATE
    )
    quotes: bool = option(False, "Show the most revealing texts and words in the report and the output.")
    max_rows: int = option(DEFAULT_MAX_ROWS, "Subsample to this many.")
    bins: int | None = option(None, BINS_HELP)
    seed: int = 0

    def gate(self) -> Gate | None:
        return Gate.of(self.max_leakage, self.strict, self.max_exposure)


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
