"""What blinding gives."""

from dataclasses import dataclass
from typing import Any

from ...reports.provenance import Provenance
from ..swap.result import SwapReport

BLIND_FORMAT_VERSION = 1
BEFORE, BLINDED, MASKED = "before", "blinded", "masked"


@dataclass
class BlindResults:
    """`word_sets` became one word each, which `checked_twins` texts showed on the saved folder.

    `swaps` has the models `before`, `blinded` and `masked`, which is the first one reading masked texts.
    """

    kind: str
    hidden: list[str]
    word_sets: list[tuple[str, ...]]
    provenance: Provenance
    checked_twins: int = 0
    tuned_texts: int = 0
    steps: int = 0
    swaps: SwapReport | None = None

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("checked_twins", "tuned_texts", "steps")}
        stored = {"format_version": BLIND_FORMAT_VERSION, "kind": self.kind, "hidden": self.hidden, **counts}
        return stored | {"word_sets": list(map(list, self.word_sets))} | self.figures() | self.provenance.to_json()

    def figures(self) -> dict[str, dict[str, float | None]]:
        """By model: each swap's effect, and the agreement with the model as it was. They quote no text."""
        return {
            model.name: {
                **{name: own.effect.value if own.effect and not own.obstacle else None for name, own in swaps},
                "agreement": model.agreement.value if model.agreement else None,
            }
            for model in (self.swaps.models if self.swaps else ())
            for swaps in [model.swaps.items()]
        }
