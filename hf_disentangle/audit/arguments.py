"""The audit's settings, for the command and for Python alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.files import is_table
from ..errors import UsageError, check_seed
from ..options import REQUIRED, Count, option, positional, require_at_least
from ..people.mask_settings import GIVEN, HIDDEN, MASK_HELP, MASKS, check_mask
from ..people.tagger import DEFAULT_TAGGER
from .settings import AuditSettings

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LINEUP, MASKING = "the line-up", "people and masking"
#: The settings that only one kind of audit reads. The other refuses them.
FOR_LINEUP = ("words", "max_texts")
NOT_FOR_LINEUP = (
    *("attribute_columns", "label_column", "predictions_column", "group_column", "test_split", "test_dataset"),
    *("max_exposure", "beyond_label", "waive_classes", "bins", "quotes", "text_encoder", "test_vectors"),
)


@dataclass(frozen=True, kw_only=True)
class AuditArguments(AuditSettings):
    """With the models or files to audit, and their rows."""

    models: Sequence[str] | Any = positional("MODEL", "Folders or Hub ids, to compare side by side.", ())
    dataset: Any = None
    attribute_columns: Sequence[str] = option(
        (), "The attributes to look for.", flag="--attribute_column", metavar="COLUMN"
    )
    lineup: bool = option(False, "Ask whether the vectors tell who a text is about. It needs no labels.")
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
    words: Sequence[str] | Any = option(
        (), "Ask the same of your sensitive terms, such as illnesses: one a line.", metavar="FILE", group=LINEUP
    )
    max_texts: Count = option(1200, "How many texts with a person to use. Half of them are tested.", group=LINEUP)
    mask: str | None = option(None, MASK_HELP, choices=MASKS, group=MASKING)
    hide: Sequence[str] = option(HIDDEN, "What --mask hides: gender, names or both.", group=MASKING)
    name_column: str | None = option(None, "The name of each text's person. Then no tagger is needed.", group=MASKING)
    keep: Sequence[str] = option((), "Words and phrases that are nobody's name.", metavar="PHRASE", group=MASKING)
    tagger: str | Any = option(
        DEFAULT_TAGGER, "Finds names. `none` uses lists, which miss many.", metavar="MODEL", group=MASKING
    )
    prompt: str | None = None
    device: str | None = None
    trust_remote_code: bool = False
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_mask(self.mask, self.hide)
        if self.lineup:
            self.check_lineup()
        else:
            self.check_audit()
        self.gate()

    def check_lineup(self) -> None:
        if self.vectors or self.labels is not None or self.texts:
            raise UsageError(
                "A line-up puts names into your texts and embeds them again, so it needs the model. Give MODEL and "
                "--dataset, and leave out --vectors, --labels and --texts."
            )
        if not self.models or self.dataset is None:
            raise UsageError("Give MODEL and --dataset, which has the texts to put names into.")
        self.refuse(NOT_FOR_LINEUP, "is not for a line-up. Leave it out, or run it as an audit of its own.")
        require_at_least(self, 1, "max_texts", "max_rows")
        check_seed(self.seed)

    def check_audit(self) -> None:
        self.refuse(FOR_LINEUP, "is for a line-up. Add --lineup.")
        if not self.mask:
            self.refuse(("name_column", "keep", "tagger"), "is for --mask or --lineup. Add one, or leave it out.")
        elif self.vectors:
            raise UsageError("--mask changes texts before a model reads them. Give MODEL, and leave out --vectors.")
        elif (self.mask == GIVEN) != bool(self.name_column):
            raise UsageError("Give --mask given with --name_column, which has the names, or --mask found without it.")
        is_doubled = self.dataset is not None and self.labels is not None
        if not (self.needs_texts or self.vectors) or self.source is None or is_doubled:
            raise UsageError("Give MODEL or --texts with --dataset, or --vectors with either --labels or --dataset.")
        has_test_rows = self.test_split or self.test_dataset is not None
        if self.test_vectors and (len(self.test_vectors) != len(self.vectors) or not has_test_rows):
            raise UsageError("Give one --test_vectors for each of --vectors, and --test_labels or --test_split.")
        if self.text_encoder and not self.texts:
            raise UsageError("--text_encoder is for --texts. Add that, or give the encoder as MODEL.")
        if not self.attribute_columns and (self.labels is None or is_table(self.labels)):
            raise UsageError("Name the attribute to look for with --attribute_column, or add --lineup.")

    def refuse(self, names: Sequence[str], reason: str) -> None:
        for name in names:
            value, field = getattr(self, name), self.__dataclass_fields__[name]
            if (value is not None) if field.default is None else (value or field.default) != field.default:
                raise UsageError(f"{field.metadata.get('flag', f'--{name}')} {reason}")

    @property
    def most_texts(self) -> int:
        """Of a line-up."""
        return min(self.max_texts, self.max_rows) if self.max_rows != AuditSettings.max_rows else self.max_texts

    @property
    def needs_texts(self) -> bool:
        return bool(self.models or self.texts)

    @property
    def source(self) -> Any:
        """Of the rows. A table of vectors may hold their attribute too."""
        given = (self.dataset, self.labels, *filter(is_table, self.vectors[:1]))
        return next((source for source in given if source is not None), None)
