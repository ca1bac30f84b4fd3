"""How often the audit's 95% interval covers chance on pure noise: python -m benchmarks.calibration"""

from collections.abc import Mapping

import numpy as np

from hf_disentangle.attribute import Attribute
from hf_disentangle.audit.attackers import ATTACKERS, Attacker
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample

ROWS, DIMENSIONS = 400, 16
#: The smaller class's share, and how often each row appears.
NOISE = {"balanced": (0.5, 1), "skewed": (0.1, 1), "balanced, repeated": (0.5, 4), "skewed, repeated": (0.1, 4)}


def coverage(kind: str, seeds: int, attackers: Mapping[str, Attacker] = ATTACKERS) -> int:
    (share, repeats), covered = NOISE[kind], 0
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        z = rng.normal(size=(ROWS // repeats, DIMENSIONS)).repeat(repeats, axis=0)
        y = (np.arange(ROWS // repeats) < share * ROWS / repeats).astype(int).repeat(repeats)
        leakage = measure_leakage(z, draw_sample(z, Attribute.of("y", y), Evidence(), seed), seed, attackers).leakage
        covered += leakage.strongest.low <= leakage.chance <= leakage.strongest.high
    return covered


if __name__ == "__main__":
    for name in NOISE:
        print(f"{name}: covered in {coverage(name, 100)} of 100 seeds", flush=True)
