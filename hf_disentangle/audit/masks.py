"""A mask in front of an audited model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..people.masking import Masker


@dataclass(eq=False)
class Mask:
    """Masks each text once. One that `is_told` the names is given them, and any other has to find them."""

    masker: "Masker"
    is_told: bool
    cache: dict[tuple[str, str | None], str] = field(default_factory=dict)

    def __call__(self, texts: Sequence[str], names: Sequence[str | None]) -> list[str]:
        rows = [(text, name if self.is_told else None) for text, name in zip(texts, names, strict=True)]
        if new := [row for row in dict.fromkeys(rows) if row not in self.cache]:
            self.cache.update(zip(new, self.masker([text for text, _ in new], [name for _, name in new]), strict=True))
        return [self.cache[row] for row in rows]

    @property
    def hides_names(self) -> bool:
        return "names" in self.masker.hide

    @property
    def finds_names(self) -> bool:
        return self.hides_names and not self.is_told

    def __str__(self) -> str:
        how = "that is given each name" if self.is_told else "that has to find each name"
        if not self.hides_names:
            return "a mask that hides gender alone"
        return f"a mask {how}" + (" and hides gender too" if "gender" in self.masker.hide else "")

    def to_json(self) -> dict[str, Any]:
        return {"hide": self.masker.hide, "names_given": self.is_told}
