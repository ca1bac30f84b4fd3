import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

import numpy as np
import torch
import transformers
from datasets import Dataset
from safetensors.torch import load_file
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    GPT2Config,
    GPT2LMHeadModel,
)

from hf_disentangle import DisentangleArguments, DisentangleTrainer

from .forking import CACHE_VARIABLES, run_forked

ROOT = Path(__file__).parents[1]
QUICK = ["--per_device_train_batch_size", "32", "--learning_rate", "0.01", "--disable_tqdm", "true", "--use_cpu"]
TINY = ["--hidden_size", "32", "--latent_size", "12", "--num_layers", "1", "--critic_hidden_size", "16", *QUICK]
QUIET = {"disable_tqdm": True, "use_cpu": True, "save_strategy": "no", "data_seed": 0}
WITHOUT_PACKAGE = "import sys; sys.modules['hf_disentangle'] = None\n"


def tiny_bert(**settings):
    torch.manual_seed(0)
    sizes = {"vocab_size": 40, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    return BertForSequenceClassification(BertConfig(**{**sizes, "intermediate_size": 16, **settings}))


def tiny_gpt2(vocab_size):
    torch.manual_seed(0)
    return GPT2LMHeadModel(GPT2Config(vocab_size=vocab_size, n_embd=32, n_layer=1, n_head=2, n_positions=128)).eval()


def tiny_tokenizer(class_name, texts, **settings):
    """The same at every run: a stored vocabulary or, for byte-level BPE, one that is trained on `texts`."""
    bert = "bert" if settings.get("do_lower_case", True) else "cased_bert"
    name = {"BertTokenizer": bert, "MPNetTokenizer": "mpnet", "XLMRobertaTokenizer": "sentencepiece"}.get(class_name)
    kind = getattr(transformers, class_name)
    if name is None:
        return kind(**settings).train_new_from_iterator(texts, 1500, show_progress=False)
    vocabulary = json.loads((ROOT / "tests/stored/vocabularies.json").read_text())[name]
    return kind(vocabulary if isinstance(vocabulary, dict) else list(map(tuple, vocabulary)), **settings)


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def save_frame(frame, path):
    writers = {
        ".csv": lambda: frame.to_csv(path, index=False),
        ".tsv": lambda: frame.to_csv(path, index=False, sep="\t"),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".parquet": lambda: frame.to_parquet(path),
        ".xlsx": lambda: frame.to_excel(path, index=False),
    }
    writers[path.suffix]()
    return path


def results_in(folder):
    return json.loads((folder / "all_results.json").read_text())


def token_rows(count=64):
    """The first token after the start tells the label, and the second tells the group."""
    rng = np.random.default_rng(0)
    labels, groups = rng.integers(2, size=(2, count))
    ids = np.column_stack([np.ones(count, int), 2 + labels, 4 + groups, rng.integers(6, 40, (count, 3))])
    return Dataset.from_dict({"input_ids": ids.tolist(), "labels": labels, "group": np.array(["a", "b"])[groups]})


def bert_trainer(folder, model=None, trainer=None, **settings):
    defaults = {"attribute_column": "group", "max_steps": 6, "learning_rate": 1e-2, "critic_hidden_size": 16}
    args = DisentangleArguments(str(folder), **{**QUIET, **defaults, **settings})
    data = {"train_dataset": token_rows(), "eval_dataset": token_rows(16)}
    return DisentangleTrainer(model or tiny_bert(), args, **{**data, **(trainer or {})})


def weights_of(source):
    if isinstance(source, Path):
        return load_file(source / "model.safetensors")
    return {name: tensor.clone() for name, tensor in source.state_dict().items()}


def same_weights(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def python(*arguments, check=True, fresh=False, **environment):
    """A `-c` script runs in a fork, unless it needs a Python that has imported nothing."""
    arguments, environment = list(map(str, arguments)), {name: str(value) for name, value in environment.items()}
    if arguments[0] == "-c" and not fresh and environment.keys() <= CACHE_VARIABLES:
        done = run_forked(arguments[1], arguments[2:], environment)
    else:
        command, environment = [sys.executable, *arguments], {**os.environ, **environment}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert not check or done.returncode == 0, done.stderr[-3000:]
    return done


def two_processes(*arguments):
    launcher = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2]
    address = ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    return python(*launcher, *address, *arguments, GLOO_SOCKET_IFNAME="lo", PYTHONPATH=ROOT)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
