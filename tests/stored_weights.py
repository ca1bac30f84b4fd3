"""Runs `train-style` without its hundreds of steps, for tests of what a trained model does.

All else in the run is real: the corpus, tokenizer and config are made, and the model is saved, calibrated and scored.
Only its weights come from `stored/weights/`, so they are the same on every processor. `make weights` trains them anew.
"""

import shutil
from pathlib import Path
from unittest import mock

from safetensors.torch import load_file

from hf_disentangle.cli import main
from hf_disentangle.jobs.style import train

WEIGHTS = Path(__file__).parent / "stored" / "weights"


def train_and_store(name, flags, folder):
    assert main(["train-style", *map(str, flags), "--output_dir", str(folder)]) == 0
    shutil.copyfile(folder / "model.safetensors", WEIGHTS / f"{name}.safetensors")


def run_with_stored(name, flags, folder):
    starting_model, stored = train.starting_model, load_file(WEIGHTS / f"{name}.safetensors")

    def already_trained(*arguments):
        model, tokenizer = starting_model(*arguments)
        buffers = dict(model.named_buffers())  # which are fitted before training, and so by today's code
        weights = {key: tensor for key, tensor in stored.items() if key not in buffers}
        assert not model.load_state_dict(weights, strict=False).unexpected_keys, "Run `make weights`."
        return model, tokenizer

    idle = ["--max_steps", "1", "--learning_rate", "0", "--output_dir", str(folder)]
    with mock.patch.object(train, "starting_model", already_trained):
        assert main(["train-style", *map(str, flags), *idle]) == 0
