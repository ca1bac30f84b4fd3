"""`sweep`: a grid of training runs, each in a folder of its own."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import torch

from ...errors import Terminated, UsageError
from ...files.json_file import write_json
from ...files.model_files import CARD_FILE, RESULTS_FILE, SETTINGS_FILE

logger = logging.getLogger(__name__)

SWEPT = ("objective", "alpha", "mi_weight", "seed")
RECORDS = "logs"  # for each run: its output, and a record of its place in the grid


@dataclass(frozen=True)
class Point:
    """`curve` names the runs that differ only in λ and seed. `flags` are all of the run's but its folder."""

    run: str
    curve: str
    objective: str
    alpha: float | None
    mi_weight: float
    seed: int
    flags: Sequence[str]
    settings: Mapping[str, Any]  # as the run will record them


class Worker:
    """Keeps one process for the runs of one recipe, so that it imports, reads and prepares only once.

    Another recipe gets a new process, since settings such as the precision outlive a run.
    """

    def __init__(self, threads: int) -> None:
        self.environment = {"OMP_NUM_THREADS": str(threads), **os.environ}
        self.process: subprocess.Popen[bytes] | None = None
        self.recipe: Mapping[str, Any] = {}

    def train(self, arguments: Sequence[str], settings: Mapping[str, Any], log: Path) -> int:
        """The run's exit status."""
        recipe = {name: value for name, value in settings.items() if name not in SWEPT}
        if self.process is None or recipe != self.recipe or self.process.poll() is not None:
            self.stop()
            command, pipe = [sys.executable, "-m", "hf_disentangle.cli.sweep_worker"], subprocess.PIPE
            with log.open("ab") as stream:
                self.process = subprocess.Popen(
                    command, 0, stdin=pipe, stdout=pipe, stderr=stream, env=self.environment
                )
            self.recipe = recipe
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps([str(log), arguments]).encode() + b"\n")
        return 0 if self.process.stdout.readline() else self.stop()

    def stop(self) -> int:
        process, self.process = self.process, None
        if process is None:
            return 0
        process.communicate()
        return process.returncode


def is_finished(folder: Path) -> bool:
    return (folder / CARD_FILE).is_file()  # the last file that a run writes


def run_sweep(command: str, points: Sequence[Point], folder: Path, jobs: int) -> None:
    """Goes on past a failed run. A run that was stopped or had failed resumes from its last checkpoint."""
    for point in points:
        recorded = folder / point.run / SETTINGS_FILE
        if is_finished(recorded.parent) and json.loads(recorded.read_text("utf-8")) != point.settings:
            raise UsageError(f"{recorded.parent} was trained with other settings. Give another --name or --output_dir.")
    waiting = [point for point in points if not is_finished(folder / point.run)]
    logger.info(f"{len(waiting)} of {len(points)} runs are still to do. Their output goes to {folder / RECORDS}.")
    idle = SimpleQueue[Worker]()
    workers = [Worker(max(1, torch.get_num_threads() // jobs)) for _ in range(jobs)]
    for worker in workers:
        idle.put(worker)

    def train(point: Point) -> None:
        log, record = folder / RECORDS / f"{point.run}.log", folder / RECORDS / f"{point.run}.json"
        place = {name: value for name, value in asdict(point).items() if name not in ("flags", "settings")}
        write_json(record, place)
        flags = [*point.flags, "--output_dir", str(folder / point.run), "--resume_from_checkpoint", "true"]
        worker = idle.get()
        try:
            status = worker.train([command, *flags, "--disable_tqdm", "true"], point.settings, log)
        finally:
            idle.put(worker)
        if is_finished(folder / point.run):
            logger.info(f"{point.run} is done.")
        elif status not in (130, 143):
            error = log.read_text("utf-8", "replace").strip().rpartition("\n")[2] if status > 0 else "It was killed."
            write_json(record, place | {"error": error})
            logger.warning(f"{point.run} failed. {error}")

    pool = ThreadPoolExecutor(jobs)
    try:
        list(pool.map(train, waiting))
    except Terminated:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in filter(None, (worker.process for worker in workers)):
            process.terminate()  # unlike Ctrl-C, the signal may have come to this process alone
        raise
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C reaches the running ones too, and they save
        while not idle.empty():
            idle.get().stop()


def gather_results(folder: Path) -> list[dict[str, Any]]:
    """A row for each run that was started in the folder, by any shard or earlier sweep."""
    rows = []
    for record in (folder / RECORDS).glob("*.json"):
        row = json.loads(record.read_text("utf-8"))
        error, run = row.pop("error", None), folder / row["run"]
        if is_finished(run):
            rows.append(row | {"status": "done"} | measures(json.loads((run / RESULTS_FILE).read_text("utf-8"))))
        else:
            rows.append(row | ({"status": "failed", "error": error} if error else {"status": "unfinished"}))
    return sorted(rows, key=lambda row: (row["curve"], row["mi_weight"], row["seed"]))


def measures(results: Mapping[str, Any]) -> dict[str, Any]:
    """A run's figures, flat. Of several attributes, the one furthest above chance gives them."""

    def picked(figures: Mapping[str, Any], *keys: str, prefix: str = "") -> dict[str, Any]:
        return {prefix + key: figures[key] for key in keys if figures.get(key) is not None}

    text = ("style_accuracy", "content_bleu", "content_cosine", "log_perplexity")
    row = picked(results, "steps", "train_runtime", "eval_loss", "accuracy", "weighted_accuracy", *text)
    row |= picked(results.get("conditional", {}), *text, prefix="conditional_")
    if "attacker_accuracy" in results:
        row |= {"leakage": results["attacker_accuracy"]}
        row |= picked(results, "chance", "paper_attacker_accuracy", "mutual_information")
    if attacked := [part for part in results.get("attributes", {}).values() if "leakage" in part]:
        worst = max(attacked, key=lambda part: part["leakage"] - part["chance"])
        row |= picked(worst, "leakage", "chance") | picked(worst["unweighted"], "leakage", prefix="unweighted_")
        row |= picked(worst["unweighted"], "paper_attacker_accuracy")
        row |= {f"{kind}_gap": gap["gap"] for kind, gap in worst["gaps"].items()}
    return row
