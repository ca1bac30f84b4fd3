"""What a training command changes in its whole process. The library itself leaves its host's process alone."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ..errors import Terminated
from ..jobs.runs.arguments import RunSettings
from ..jobs.runs.folder import resumed_state
from ..training.checkpoints import HOW_TO_RESUME, on_any_process


@contextmanager
def set_up_for_training(args: RunSettings) -> Iterator[list[TrainerCallback]]:
    """Gives the callbacks that the run needs."""
    take_threads_of_resumed_run(args)
    saving = SaveOnInterrupt()
    try:
        yield [saving] if threading.current_thread() is threading.main_thread() else []
    finally:
        saving.restore_handler()


def take_threads_of_resumed_run(args: RunSettings) -> None:
    """Sums are split by thread, so their rounding depends on the count."""
    if state := resumed_state(args):
        torch.set_num_threads(state["threads"])


class SaveOnInterrupt(TrainerCallback):
    """Ctrl-C or SIGTERM waits for the step to end, and saves it. A second Ctrl-C stops at once."""

    def __init__(self) -> None:
        self.interrupted = self.stopping = False
        self.interrupt: type[KeyboardInterrupt] = KeyboardInterrupt
        self.usual_handlers: dict[int, Any] = {}

    def restore_handler(self) -> None:
        while self.usual_handlers:
            signal.signal(*self.usual_handlers.popitem())

    def on_train_begin(self, args: TrainingArguments, *_: object, **__: object) -> None:
        def defer(number: int, frame: FrameType | None) -> None:
            self.interrupted = True
            if number == signal.SIGTERM:
                self.interrupt = Terminated
            elif args.world_size == 1:  # a launcher passes each Ctrl-C on, so its workers get two
                self.restore_handler()

        self.usual_handlers = {number: signal.signal(number, defer) for number in (signal.SIGINT, signal.SIGTERM)}

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        self.stopping = on_any_process(self.interrupted, args)
        control.should_save |= self.stopping

    on_epoch_end = on_step_end

    def on_save(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        if self.stopping:
            raise self.interrupt(f"Stopped and saved at step {state.global_step}. To go on, {HOW_TO_RESUME}.")

    def on_train_end(self, args: TrainingArguments, *_: object, **__: object) -> None:
        self.restore_handler()
        if on_any_process(self.interrupted, args):
            raise self.interrupt
