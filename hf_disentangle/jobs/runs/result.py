from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TrainingResults:
    """`metrics` are the trainer's own: those of training, and of one evaluation at the end."""

    metrics: dict[str, float]
    steps: int

    def to_json(self) -> dict[str, Any]:
        return self.metrics | {"steps": self.steps}
