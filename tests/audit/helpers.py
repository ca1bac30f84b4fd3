import numpy as np

from hf_disentangle.audit.attackers import ATTACKERS
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute


def noise(rows=1200, dimensions=24, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, dimensions)), rng.integers(2, size=rows)


def rotated(z):
    return z @ np.linalg.qr(np.random.default_rng(1).normal(size=(z.shape[1],) * 2)).Q


def attacked(z, y, *names, evidence=None, **settings):
    """By the named attackers, or by all, without the rest of an audit."""
    sample = draw_sample(z, Attribute.of("y", y), evidence or Evidence(), 0)
    return measure_leakage(z, sample, 0, {name: ATTACKERS[name] for name in names or ATTACKERS}, **settings)


def kinds(attack, limit):
    return [failure.kind for failure in LeakageGate(limit).decide({"y": attack.leakage}).failures]
