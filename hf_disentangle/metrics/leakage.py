"""The audit's two headline figures, for labels as users give them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..audit.leakage import measure_leakage
from ..audit.mutual_information import HealthCheck
from ..audit.sample import Evidence, draw_sample
from ..data.attribute import Attribute
from ..data.labels import label_name
from ..data.matrices import Vectors, as_vectors
from ..errors import UsageError


def attacker_accuracy(
    vectors: Vectors, labels: Sequence[object], groups: Sequence[object] | None = None, seed: int = 0
) -> dict[str, Any]:
    z = as_vectors(vectors, len(labels))
    if groups is not None and len(groups) != len(z):
        raise UsageError(f"There are {len(z):,} vectors but {len(groups):,} groups. Give one group per vector.")
    evidence = Evidence(authors=None if groups is None else [label_name(group) for group in groups])
    sample = draw_sample(z, Attribute.of("references", labels), evidence, seed)
    leakage = measure_leakage(z, sample, seed).leakage
    figures = {"chance": leakage.chance, "verdict": leakage.verdict, "rows": leakage.rows, "notes": sample.notes}
    return leakage.strongest.to_json("attacker_accuracy") | figures


def mutual_information(vectors: Vectors, labels: Sequence[object], k: int = 3, seed: int = 0) -> dict[str, float]:
    z, y = as_vectors(vectors, len(labels)), Attribute.of("references", labels).ids
    return asdict(HealthCheck.of(z[y >= 0], y[y >= 0], seed, k))
