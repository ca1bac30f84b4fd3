"""The process that does a sweep's runs, one after another. It ends at a failure, which may leave it in any state.

Each line of its input has a run's log file and arguments, as JSON. It answers a finished run with an empty line.
"""

import gc
import json
import os
import sys
from pathlib import Path

from ..jobs.runs.reuse import keep_between_runs
from . import main


def serve() -> int:
    keep_between_runs()
    answers = os.dup(sys.stdout.fileno())
    for line in sys.stdin:
        log, arguments = json.loads(line)
        with Path(log).open("ab") as stream:
            os.dup2(stream.fileno(), sys.stdout.fileno())
            os.dup2(stream.fileno(), sys.stderr.fileno())
        if status := main(arguments):
            return status
        sys.stdout.flush()
        gc.collect()  # a trainer and its callbacks refer to each other, and hold the device's memory
        os.write(answers, b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(serve())
