"""What blinding gives."""

from dataclasses import dataclass
from typing import Any

from ...audit.lineup.brief import BriefLineup
from ...pretrained.kinds import ModelKind
from ...reports.provenance import Provenance
from ..swap.result import SwapReport
from .term_search import TermResults

BLIND_FORMAT_VERSION = 1
BEFORE, BLINDED, MASKED = "before", "blinded", "masked"


@dataclass
class BlindResults:
    """`word_sets` became one word each, which `checked_twins` texts showed on the saved folder.

    `swaps` has the models `before`, `blinded` and `masked`, which is the first one reading masked texts.
    """

    kind: ModelKind
    hidden: list[str]
    word_sets: list[tuple[str, ...]]
    provenance: Provenance
    checked_twins: int = 0
    tuned_texts: int = 0
    steps: int = 0
    query_prompt: str | None = None
    swaps: SwapReport | None = None
    terms: TermResults | None = None
    lineup: BriefLineup | None = None

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("checked_twins", "tuned_texts", "steps", "query_prompt")}
        stored: dict[str, Any] = {
            "format_version": BLIND_FORMAT_VERSION,
            "kind": self.kind.title,
            "hidden": self.hidden,
            **counts,
        }
        stored["terms"] = self.terms and self.terms.to_json()
        stored["lineup"] = self.lineup and self.lineup.to_json()
        return stored | {"word_sets": list(map(list, self.word_sets))} | self.figures() | self.provenance.to_json()

    def figures(self) -> dict[str, dict[str, float | None]]:
        """By model: each swap's effect, and the agreement with the model as it was. They quote no text."""
        return {
            model.name: {
                **{name: swap.effect.value if swap.effect and not swap.obstacle else None for name, swap in swaps},
                "agreement": model.agreement.value if model.agreement else None,
            }
            for model in (self.swaps.models if self.swaps else ())
            for swaps in [model.swaps.items()]
        }
