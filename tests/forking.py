"""Runs a script in a fork of a Python that has imported the libraries, but never this package.

That costs a fraction of a fresh Python. So this module must not import the package either.
"""

import gc
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

#: The libraries read their variables when they are imported. A fork can follow only these.
CACHE_VARIABLES = {"HF_HOME", "HF_MODULES_CACHE"}
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["transformers.pipelines", "transformers.trainer", "peft", "sentence_transformers"])


def run_forked(script, arguments, caches):
    with tempfile.TemporaryDirectory() as folder:
        fork = CONTEXT.Process(target=run_script, args=(script, arguments, {**os.environ, **caches}, Path(folder)))
        fork.start()
        fork.join(300)
        fork.kill()
        fork.join()
        return CompletedProcess(arguments, fork.exitcode, *(Path(folder, name).read_text("utf-8") for name in "12"))


def run_script(script, arguments, environment, folder):
    from huggingface_hub import constants
    from transformers import dynamic_module_utils

    gc.freeze()  # a collection would copy every page of the parent's
    for number in (1, 2):
        os.dup2(os.open(folder / str(number), os.O_WRONLY | os.O_CREAT), number)
    assert "hf_disentangle" not in sys.modules
    tempfile.tempdir = str(folder)  # a fork ends without the clean-up that a program registers for its exit
    if home := environment.get("HF_HOME"):
        constants.HF_HUB_CACHE = f"{home}/hub"
    dynamic_module_utils.HF_MODULES_CACHE = environment.get("HF_MODULES_CACHE", str(folder / "modules"))
    # The fork inherits the worker's path. A cache of saved code that an earlier test put there would hide this one's.
    sys.path[:] = [entry for entry in sys.path if not Path(entry, "transformers_modules").is_dir()]
    os.environ.update(environment)
    sys.argv[:] = ["-c", *arguments]
    exec(script, {"__name__": "__main__"})
