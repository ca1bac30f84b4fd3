"""What erasers leak and keep, from saved vectors.

python -m benchmarks.eraser_quality objectives|blanks|attacker_rows z.npy TABLE COLUMN --fit_rows N

The first N rows fit the erasers. The audit attacks those that follow, up to --attacked_rows.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from hf_disentangle import Eraser
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import DEFAULT_MAX_ROWS, Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.erasure.neighbours import neighbours_kept

FEW_LABELS = 2000


@dataclass
class Corpus:
    fit: np.ndarray
    cells: list[object]
    held_out: np.ndarray
    attribute: Attribute  # of the held-out rows, with a number cut at its median
    groups: list[str] | None

    def leakage(self, z: np.ndarray, rows: int | None = None) -> float:
        sample = draw_sample(self.held_out, self.attribute, Evidence(authors=self.groups), 0, np.arange(len(z))[:rows])
        return measure_leakage(z, sample).leakage.strongest.value

    def kept(self, z: np.ndarray) -> float:
        return neighbours_kept(self.held_out, z, self.attribute.ids)

    def report(self, name: str, runs: list[np.ndarray]) -> float:
        leakage, kept = np.mean([self.leakage(z) for z in runs]), float(np.mean([self.kept(z) for z in runs]))
        print(f"{name}: leakage {leakage:.1f}, neighbours kept {kept:.1f}", flush=True)
        return kept

    def after_leace(self) -> np.ndarray:
        halves = Attribute.of("attribute", self.cells, 2).names()
        return Eraser(method="leace").fit(self.fit, halves).transform(self.held_out)

    def with_noise(self, z: np.ndarray, kept: float, seed: int) -> np.ndarray:
        """With as much Gaussian noise as leaves that share of neighbours."""
        noise = np.random.default_rng(seed).standard_normal(z.shape, dtype=np.float32) / z.shape[1] ** 0.5
        return z + noise * brentq(lambda size: self.kept(z + size * noise) - kept, 0, 3, xtol=0.005)


def objectives(corpus: Corpus, seeds: range) -> None:
    def erased(name: str, seed: int) -> np.ndarray:
        return Eraser(objective=name, random_state=seed).fit(corpus.fit, corpus.cells).transform(corpus.held_out)

    corpus.report("Before", [corpus.held_out])
    corpus.report("LEACE", [leace := corpus.after_leace()])
    kept = corpus.report("hsic", [erased("hsic", seed) for seed in seeds])
    corpus.report("LEACE with noise", [corpus.with_noise(leace, kept, seed) for seed in seeds])
    for name in ("kl", "renyi"):
        corpus.report(name, [erased(name, seed) for seed in seeds])


def blanks(corpus: Corpus, seeds: range) -> None:
    few = corpus.cells[:FEW_LABELS]
    for name, cells in {
        f"{FEW_LABELS:,} labelled rows alone": few,
        "The same, and the other rows blank": few + [None] * (len(corpus.cells) - FEW_LABELS),
        f"All {len(corpus.cells):,} rows labelled": corpus.cells,
    }.items():
        erasers = (Eraser(random_state=seed).fit(corpus.fit[: len(cells)], cells) for seed in seeds)
        corpus.report(name, [eraser.transform(corpus.held_out) for eraser in erasers])


def attacker_rows(corpus: Corpus, seeds: range) -> None:
    runs = [Eraser(random_state=seed).fit(corpus.fit, corpus.cells).transform(corpus.held_out) for seed in seeds]
    kept = float(np.mean([corpus.kept(z) for z in runs]))
    noisy = corpus.with_noise(corpus.after_leace(), kept, 0)
    print(f"Both keep {kept:.1f}% of neighbours.")
    for rows in (len(noisy) // share for share in (16, 4, 1)):
        ours = np.mean([corpus.leakage(z, rows) for z in runs])
        print(f"{rows:,} rows: the eraser {ours:.1f}, LEACE with noise {corpus.leakage(noisy, rows):.1f}", flush=True)


def main() -> None:
    studies = {study.__name__: study for study in (objectives, blanks, attacker_rows)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("column")
    parser.add_argument("--fit_rows", type=int, required=True)
    parser.add_argument("--attacked_rows", type=int, default=DEFAULT_MAX_ROWS)
    parser.add_argument("--group_column")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    table = load_table(open_dataset(args.table), [args.column, args.group_column])
    cut, end = args.fit_rows, args.fit_rows + args.attacked_rows
    z, cells = np.load(args.vectors)[:end], table[args.column][:end]
    groups = list(map(str, table[args.group_column][cut:end])) if args.group_column else None
    corpus = Corpus(z[:cut], cells[:cut], z[cut:], Attribute.of(args.column, cells[cut:], 2), groups)
    studies[args.study](corpus, range(args.seeds))


if __name__ == "__main__":
    main()
