"""How long the command takes to answer, against importing torch: python -m benchmarks.startup"""

import statistics
import subprocess
import sys
import time

ROUNDS = 7
COMMANDS = {
    "import torch": ["-c", "import torch"],
    "--help": ["-m", "hf_disentangle", "--help"],
    "--version": ["-m", "hf_disentangle", "--version"],
}


def seconds_for(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [{name: seconds_for(arguments) for name, arguments in COMMANDS.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in COMMANDS}
    for name, seconds in medians.items():
        print(f"{name}: {seconds:.3f} s, {seconds / medians['import torch']:.3f} of torch's import")
