from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..data.attribute import Attribute
from ..data.labels import text_of
from ..errors import UsageError, listed
from ..reports.provenance import Provenance
from .masks import Mask
from .result import Origin


@dataclass
class AuditRows:
    """Cells as the user gave them, one per row. The task is a column's name and its cells."""

    attributes: Mapping[str, Sequence[object]]
    texts: Sequence[object] | None = None
    groups: Sequence[object] | None = None
    task: tuple[str, Sequence[object]] | None = None
    predictions: Sequence[object] | None = None
    is_test: Sequence[bool] | None = None
    notes: list[str] = field(default_factory=list)
    provenance: Provenance = field(default_factory=Provenance)
    numbers: Mapping[str, np.ndarray] = field(default_factory=dict)  # behind the attributes that come as ranges
    #: By source of vectors: what it is, which rows fitted it, and why it cannot be attacked as promised.
    origins: dict[str, Origin] = field(default_factory=dict)
    fitted: dict[str, np.ndarray] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    #: What the texts pass before a model reads them, and the names that it is given.
    mask: Mask | None = None
    names: Sequence[object] | None = None

    def __len__(self) -> int:
        return len(next(iter(self.attributes.values())))

    def __post_init__(self) -> None:
        if not self.attributes:
            raise UsageError("Name the attribute to look for with --attribute_column.")
        if self.predictions is not None and self.task is None:
            raise UsageError("Predictions need the true task labels beside them. Give --label_column too.")
        others = {"texts": self.texts, "groups": self.groups, "predictions": self.predictions, "is_test": self.is_test}
        for name, cells in {**self.attributes, **others, **dict([self.task] if self.task else [])}.items():
            if cells is not None and len(cells) != len(self):
                raise UsageError(f"There are {len(self):,} rows, but {name} has {len(cells):,}. Give one per row.")

    def mask_texts(self, kept: np.ndarray) -> None:
        """In place, and only the rows that will be embedded, since finding names takes as long as embedding."""
        if self.mask is None or not isinstance(self.texts, list):
            return
        texts = [text_of(self.texts[row]) for row in kept]
        masked = self.mask(texts, [text_of(self.names[row]) if self.names else None for row in kept])
        for row, text in zip(kept, masked, strict=True):
            self.texts[row] = text
        changed = sum(old != new for old, new in zip(texts, masked, strict=True))
        self.notes.append(
            f"The texts were read behind {self.mask}. It changed {changed:,} of {len(kept):,}. They are your own "
            "texts, so whatever the mask missed in them counts in the result."
        )

    def read_attributes(self, bins: int | None) -> list[Attribute]:
        attributes = [Attribute.of(name, cells, bins, strict=True) for name, cells in self.attributes.items()]
        for attribute in attributes:
            if attribute.cells is not None and (odd := sorted(set(attribute.cells[~attribute.known]) - {""})):
                self.notes.append(f"Read {listed(odd)} as blank among the values of {attribute.name}.")
            self.notes += filter(None, [attribute.note])
        return [
            replace(attribute, numbers=self.numbers.get(attribute.name, attribute.numbers)) for attribute in attributes
        ]
