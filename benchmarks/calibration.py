"""On pure noise, how often the audit's 95% interval covers chance, and how often it finds a leak.

python -m benchmarks.calibration [KIND ...]
"""

import sys
from collections.abc import Mapping

import numpy as np

from hf_disentangle import audit_vectors
from hf_disentangle.audit.attackers import ATTACKERS, Attacker
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.columns.attribute import Attribute
from hf_disentangle.data.labelled import LabelledRows
from hf_disentangle.workflows.fair.judging import FairnessJudge

ROWS, DIMENSIONS = 400, 16
#: The smaller class's share, and how often each row appears.
NOISE = {"balanced": (0.5, 1), "skewed": (0.1, 1), "balanced, repeated": (0.5, 4), "skewed, repeated": (0.1, 4)}
AUDITS = ("one attribute", "three attributes", "weighted test split")


def coverage(kind: str, seeds: int, attackers: Mapping[str, Attacker] = ATTACKERS) -> int:
    (share, repeats), covered = NOISE[kind], 0
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        z = rng.normal(size=(ROWS // repeats, DIMENSIONS)).repeat(repeats, axis=0)
        y = (np.arange(ROWS // repeats) < share * ROWS / repeats).astype(int).repeat(repeats)
        leakage = measure_leakage(z, draw_sample(z, Attribute.of("y", y), Evidence(), seed), seed, attackers).leakage
        covered += leakage.strongest.low <= leakage.chance <= leakage.strongest.high
    return covered


def alarm(kind: str, seed: int) -> bool:
    """Whether a whole audit, or the weighted one that decides a budget, finds a leak in noise."""
    rng = np.random.default_rng(seed)
    z, (first, second, third) = rng.normal(size=(ROWS, DIMENSIONS)), rng.random((3, ROWS))
    if kind != "weighted test split":
        columns = {"first": first < 0.5, "second": second < 0.3, "number": third.round(2)}
        attributes = columns if kind == "three attributes" else {"number": columns["number"]}
        return bool(audit_vectors(z, attributes, seed=seed)["verdict"] == "leak_found")
    labels = (first < 0.5).astype(int)
    z[:, 0] += 4 * labels  # the vector holds the label, which the weights make independent of the attribute
    attribute, splits = Attribute.of("y", labels ^ (second < 0.25)), np.split(np.arange(ROWS), [200, 280])
    texts, names = [f"text {row}" for row in range(ROWS)], ("train", "validation", "test")
    data = LabelledRows(texts, Attribute.of("label", labels), [attribute], dict(zip(names, splits, strict=True)))
    leakage = FairnessJudge(data, "test", seed).leakage(z, attribute)
    return leakage is not None and leakage.verdict == "leak_found"


if __name__ == "__main__":
    for name in sys.argv[1:] or [*NOISE, *AUDITS]:
        if name in NOISE:
            print(f"{name}: covered in {coverage(name, 100)} of 100 seeds", flush=True)
        else:
            print(f"{name}: leak_found in {sum(alarm(name, seed) for seed in range(100))} of 100 seeds", flush=True)
