"""Does the runs that have no result yet, until the time is up."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from joblib import Parallel, delayed

Settings = Mapping[str, Any]


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Workplace:
    data: Path
    output: Path  # for what is too large to keep: vectors, models and checkpoints
    results: Path
    deadline: float  # as `time.time()` counts

    @property
    def is_late(self) -> bool:
        return time.time() >= self.deadline


@dataclass(frozen=True)
class PlannedRun:
    """`measure` gives the run's figures. `prepare` makes what several runs share, and is never run in parallel."""

    part: str
    arm: str
    seed: int
    settings: Settings
    measure: Callable[["PlannedRun", Workplace], Settings]
    prepare: Callable[[Workplace], object] | None = None

    @property
    def name(self) -> str:
        return f"{self.part}/{self.arm}-seed-{self.seed}"

    def result(self, results: Path) -> dict[str, Any] | None:
        """None too if the plan has changed since the result was written."""
        path = results / f"{self.name}.json"
        found = json.loads(path.read_text("utf-8")) if path.is_file() else None
        return found if found and found["settings"] == self.settings else None


def attempt(run: PlannedRun, place: Workplace) -> None:
    if place.is_late:
        return
    began = time.process_time()
    try:
        figures = run.measure(run, place)
    except OutOfTime:
        return
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "cpu"
    record = {"settings": run.settings, "figures": figures, "device": device}
    path = place.results / f"{run.name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(".partial")
    aside.write_text(json.dumps(record | {"cpu_seconds": round(time.process_time() - began)}) + "\n", "utf-8")
    aside.replace(path)
    print(run.name, json.dumps(figures), flush=True)


def remaining(runs: Sequence[PlannedRun], results: Path) -> list[PlannedRun]:
    return [run for run in runs if run.result(results) is None]


def work_through(runs: Sequence[PlannedRun], place: Workplace, jobs: int) -> None:
    waiting = remaining(runs, place.results)
    try:
        for prepare in dict.fromkeys(run.prepare for run in waiting):
            if prepare and not place.is_late:
                prepare(place)
    except OutOfTime:
        return
    Parallel(jobs, batch_size=1)(delayed(attempt)(run, place) for run in waiting)
