"""The audit's two headline figures, for labels as users give them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..audit.checks import as_vectors
from ..audit.leakage import measure_leakage
from ..audit.mutual_information import health_check
from ..audit.sample import Column, Evidence, draw_sample
from ..data.labels import LabelSet, label_name
from ..errors import UsageError


def attribute_of(labels: Sequence[object]) -> Column:
    values = LabelSet.of(labels, "references")
    return Column("attribute", np.array(values.ids(labels, "references")), values)


def attacker_accuracy(
    vectors: Any, labels: Sequence[object], groups: Sequence[object] | None = None, seed: int = 0
) -> dict[str, Any]:
    z = as_vectors(vectors, len(labels))
    if groups is not None and len(groups) != len(z):
        raise UsageError(f"There are {len(z):,} vectors but {len(groups):,} groups. Give one group per vector.")
    evidence = Evidence(authors=None if groups is None else [label_name(group) for group in groups])
    sample = draw_sample(z, attribute_of(labels), evidence, seed)
    figures = measure_leakage(z, sample, seed).to_json(sample)
    kept = ("interval", "chance", "verdict", "rows", "notes")
    return {"attacker_accuracy": figures["leakage"], **{name: figures[name] for name in kept}}


def mutual_information(vectors: Any, labels: Sequence[object], k: int = 3, seed: int = 0) -> dict[str, float]:
    z, y = as_vectors(vectors, len(labels)), attribute_of(labels).ids
    return health_check(z[y >= 0], y[y >= 0], seed, k)
