from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.attribute import BINS_HELP
from ..options import option
from .gate import LeakageGate
from .sample import DEFAULT_MAX_ROWS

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

    def gate(self) -> LeakageGate | None:
        return LeakageGate.of(self.max_leakage, self.strict, self.max_exposure)
