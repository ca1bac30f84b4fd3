"""The `hf-disentangle` command: argument parsing and printing."""

import errno
import gc
import io
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from ..errors import RunStopped, Terminated, UsageError, first_line, is_full_disk, suggestion
from ..import_hooks import when_imported
from ..version import __version__

EVERYDAY_COMMANDS = {
    "swap-test": "Measure whether gender or a name changes a ranking or a decision",
    "mask": "Take names, contact details and gendered words out of a table's texts",
    "blind": "Make a model ignore gender and names",
    "audit": "Measure how much of an attribute a model, saved vectors or texts give away",
    "train-eraser": "Take an attribute out of any embedding, and keep its neighbours",
    "embed": "Save a vector per row, or erase saved vectors",
    "export": "Write a model as ONNX, or an adapter or eraser as a folder with all its weights",
    "train-fair": "Train a classifier that sees little of an attribute",
    "predict": "Predict each row's label",
    "train-style": "Train a model that rewrites text into another style",
    "rewrite": "Rewrite each row into a style, and say how that went",
    "calibrate": "Fit a rewriter's status, or an editor's ranking, to your texts",
    "score": "Score anyone's rewrites",
    "download": "Save a named corpus as files",
    "push": "Upload a trained model to the Hub",
}
RESEARCH_COMMANDS = {
    "sweep": "Train a grid of objectives, weights and seeds, and plot the trade-offs",
    "study": "Compare style models by how much of the style their vectors hold",
    "rating-sheets": "Write blinded sheets for people to rate rewrites",
    "ratings": "Read filled rating sheets, and report means and agreement",
}
COMMANDS = EVERYDAY_COMMANDS | RESEARCH_COMMANDS
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EXAMPLES = {
    "swap-test": f"{ENCODER} --dataset cvs.csv --queries jobs.txt --swap gender names --output_dir swaps",
    "mask": "cvs.csv --name_column name --output masked.csv",
    "blind": f"{ENCODER} --hide gender names --dataset people --output_dir blinded",
    "audit": f"{ENCODER} --dataset biographies --attribute_column gender --output_dir audit",
    "train-eraser": f"{ENCODER} --dataset biographies --attribute_column gender --output_dir erased",
    "embed": "erased texts.txt --output vectors.npy",
    "export": "erased --onnx --output_dir erased-onnx",
    "train-fair": "--dataset biographies --label_column field --attribute_column gender "
    f"--backbone {ENCODER} --output_dir fair",
    "predict": "fair texts.txt --probabilities",
    "train-style": "--dataset pairs.csv --target_column rewrite --styles rude polite --output_dir rewriter",
    "rewrite": "rewriter texts.txt --to polite --jsonl --output rewrites.jsonl",
    "calibrate": "rewriter --dataset pairs.csv --target_column rewrite",
    "score": "ours.txt theirs.txt --dataset pairs.csv --references_column rewrite --normalize",
    "download": "biographies --format csv",
    "push": "erased --hub_model_id you/erased",
    "sweep": "train-style --dataset synthetic --attribute_column sentiment --mi_weights 0 1 10 --output_dir sweep",
    "study": "sweep --dataset synthetic --attribute_column sentiment --output_dir study",
    "rating-sheets": "ours.txt theirs.txt --dataset reviews.csv --attribute_column sentiment --output_dir sheets",
    "ratings": "sheets/rater_1.xlsx sheets/rater_2.xlsx --key sheets/key.json",
}
USAGE = "\n".join(
    [
        f"example: hf-disentangle audit {EXAMPLES['audit']}\n\nusage: hf-disentangle COMMAND [--help] ...\n",
        *(f"  {command:<15}{job}" for command, job in EVERYDAY_COMMANDS.items()),
        "\nfor research:",
        *(f"  {command:<15}{job}" for command, job in RESEARCH_COMMANDS.items()),
    ]
)


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 for a failed gate or a stopped run, 2 for a mistake, and 130 or 143 if told to stop."""
    command, *arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help", "--version"):
        print(__version__ if command == "--version" else USAGE)
        return 0
    try:
        if command not in COMMANDS:
            raise UsageError(f"There is no command {command!r}.{suggestion(command, COMMANDS)} See --help.")
        gc.set_threshold(50_000)  # with the default, a fifth of the libraries' import is spent collecting
        set_up_logging()
        with cleaning_up_on_sigterm():
            return import_module(f".{command.replace('-', '_')}", __name__).run(arguments) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        return 1
    except Exception as error:
        if is_full_disk(error) and not isinstance(error, RunStopped):
            print(f"error: The disk is full ({first_line(error)}). Free some space, and try again.", file=sys.stderr)
            return 1
        if not isinstance(error, UsageError | RunStopped | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, RunStopped) or getattr(error, "errno", None) == errno.EFBIG else 2
    except KeyboardInterrupt as interrupt:
        print(f"\n{interrupt}" if interrupt.args else "\nStopped.", file=sys.stderr)
        return 143 if isinstance(interrupt, Terminated) else 130
    finally:
        leave_process_group()


def terminate(*_: object) -> None:
    raise Terminated


@contextmanager
def cleaning_up_on_sigterm() -> Iterator[None]:
    """By default the process would die at once, and leave drafts and its temporary copy of the user's rows behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def leave_process_group() -> None:
    """A group's threads that still run while Python exits abort the process, and the launcher then kills the others."""
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        time.sleep(0.2)  # a thread may need the GIL to free its last tensor, and is joined with the GIL held
        distributed.destroy_process_group()
        gc.collect()  # the threads end with the last reference, which a finished trainer holds


class StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(record.getMessage(), file=sys.stderr)


def set_up_logging() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals that lack a character
    when_imported("datasets", lambda: import_module("datasets").disable_progress_bars())
    when_imported("transformers", lambda: import_module("transformers.utils.logging").disable_progress_bar())
    logger = logging.getLogger("hf_disentangle")
    logger.handlers = [StandardError()]
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
