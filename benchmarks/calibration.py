"""How often the gate passes a leak and passes noise, and how often noise raises an alarm or falls outside the interval.

python -m benchmarks.calibration [KIND ...]
"""

import sys
from collections.abc import Mapping

import numpy as np
from scipy.stats import norm

from hf_disentangle import audit_vectors
from hf_disentangle.audit.attackers import ATTACKERS, Attacker
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.leakage import Leakage, measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute

ROWS, DIMENSIONS = 400, 16
#: The smaller class's share, and how often each row appears.
NOISE = {"balanced": (0.5, 1), "skewed": (0.1, 1), "balanced, repeated": (0.5, 4), "skewed, repeated": (0.1, 4)}
AUDITS = ("one attribute", "weighted test split", "three attributes")
LIMIT, GATED_DIMENSIONS, SEEDS = 5, 96, 100
#: The rows, and the points above chance that the best possible attacker reads.
GATED = {"leak, 600 rows": (600, LIMIT + 2), "clean, 5000 rows": (5000, 0), "leak, 5000 rows": (5000, LIMIT + 2)}


def planted_leakage(
    rows: int, points: float, seed: int, width: int = GATED_DIMENSIONS, attackers: Mapping[str, Attacker] = ATTACKERS
) -> Leakage:
    """One direction among equally wide ones, which is the hardest place for a linear leak."""
    rng = np.random.default_rng(seed)
    z, y = rng.normal(size=(rows, width)), rng.integers(2, size=rows)
    z[:, 0] += 2 * norm.ppf(0.5 + points / 100) * y
    z = z @ np.linalg.qr(rng.normal(size=(width, width))).Q
    return measure_leakage(z, draw_sample(z, Attribute.of("y", y), Evidence(), seed), seed, attackers).leakage


def passes(kind: str) -> str:
    found = [planted_leakage(*GATED[kind], seed) for seed in range(SEEDS)]
    strict, relaxed = (
        sum(not LeakageGate(LIMIT, is_strict).decide({"y": leakage}).failures for leakage in found)
        for is_strict in (True, False)
    )
    return (
        f"passed a limit of {LIMIT} in {strict} of {SEEDS} seeds ({relaxed} with --no_strict), "
        f"leak_found in {sum(leakage.verdict == 'leak_found' for leakage in found)}, "
        f"mean reading {np.mean([leakage.strongest.value for leakage in found]):.1f}"
    )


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
    # Here, since the other kinds need no transformers.
    from hf_disentangle.data.labelled import LabelledRows
    from hf_disentangle.jobs.fair.judging import FairnessJudge

    labels = (first < 0.5).astype(int)
    z[:, 0] += 4 * labels  # the vector holds the label, which the weights make independent of the attribute
    attribute, splits = Attribute.of("y", labels ^ (second < 0.25)), np.split(np.arange(ROWS), [200, 280])
    texts, names = [f"text {row}" for row in range(ROWS)], ("train", "validation", "test")
    data = LabelledRows(texts, Attribute.of("label", labels), [attribute], dict(zip(names, splits, strict=True)))
    leakage = FairnessJudge(data, "test", seed).leakage(z, attribute)
    return leakage is not None and leakage.verdict == "leak_found"


if __name__ == "__main__":
    for name in sys.argv[1:] or [*GATED, *AUDITS, *NOISE]:
        if name in GATED:
            outcome = passes(name)
        elif name in NOISE:
            outcome = f"covered in {coverage(name, SEEDS)} of {SEEDS} seeds"
        else:
            outcome = f"leak_found in {sum(alarm(name, seed) for seed in range(SEEDS))} of {SEEDS} seeds"
        print(f"{name}: {outcome}", flush=True)
