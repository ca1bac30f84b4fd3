import json

import pytest
import torch

from hf_disentangle.training.safe_trainer import read_state

from ..helpers import ROOT, TINY, bert_trainer, free_port, python, results_in, same_weights, tiny_bert, weights_of


def two_processes(*arguments):
    launcher = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2]
    address = ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    return python(*launcher, *address, *arguments, GLOO_SOCKET_IFNAME="lo", PYTHONPATH=ROOT)


WORKER = """
import sys, torch
from hf_disentangle.cli import main
from hf_disentangle.training.trainer import DisentangleTrainer

train = DisentangleTrainer.train
def train_and_keep_critics(trainer, *args):
    assert trainer.args.world_size == 2
    outcome = train(trainer, *args)
    torch.save(trainer.terms[0].critics.state_dict(), f"{trainer.args.output_dir}/critics-{trainer.args.process_index}")
    return outcome
DisentangleTrainer.train = train_and_keep_critics
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def flags(reviews_csv):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--no_final_scores", *TINY]
    return [*data, "--max_steps", 20, "--save_steps", 17, "--mi_weight", 3]


def test_two_processes_reach_the_weights_of_one(tmp_path, flags, cli):
    # Noise is drawn per process, and Adam would magnify rounding in gradients near zero.
    exact = [
        *flags,
        "--word_swap",
        0,
        "--latent_noise",
        0,
        "--optim",
        "sgd",
        "--learning_rate",
        0.1,
        "--critic_learning_rate",
        1e-3,
    ]
    (tmp_path / "worker.py").write_text(WORKER)
    halves = ["--per_device_train_batch_size", 16, "--output_dir", tmp_path / "two"]
    two_processes(tmp_path / "worker.py", "train-style", *exact, *halves)
    assert cli("train-style", *exact, "--output_dir", tmp_path / "one").status == 0
    assert cli("train-style", *exact, "--mi_weight", 1.5, "--output_dir", tmp_path / "half").status == 0

    names = ("one", "two", "half")
    one, two, half = (weights_of(tmp_path / name) for name in names)
    torch.testing.assert_close(two, one, atol=1e-3, rtol=0)
    assert max((half[name] - one[name]).abs().max() for name in one) > 5e-3
    assert same_weights(*(torch.load(tmp_path / "two" / f"critics-{rank}") for rank in (0, 1)))
    critics = [read_state(tmp_path / name / "checkpoint-20")["terms"][0]["critics"] for name in names]
    one, two, half = (state["whitener.covariance"] for state in critics)
    assert (two - one).abs().max() < (half - one).abs().max() / 20


@pytest.mark.slow
def test_two_processes_resume_the_papers_recipe_bit_for_bit(tmp_path, flags):
    recipe = [ROOT / "recipes" / "train_style.py", "--config", ROOT / "recipes/configs/paper/sentiment.yaml", *flags]
    recipe += ["--critic_steps", 1]
    two_processes(*recipe, "--output_dir", tmp_path / "whole")
    two_processes(
        *recipe, "--output_dir", tmp_path / "again", "--resume_from_checkpoint", tmp_path / "whole/checkpoint-17"
    )
    assert same_weights(weights_of(tmp_path / "whole"), weights_of(tmp_path / "again"))


BOTTLENECK_WORKER = """
import sys, torch
from pathlib import Path
from tests.training.test_distributed import narrow_trainer

folder = Path(sys.argv[1])
for name, checkpoint in (("two", None), ("again", str(folder / "two/checkpoint-8"))):
    trainer = narrow_trainer(folder / name, per_device_train_batch_size=8)
    assert trainer.args.world_size == 2
    trainer.train(checkpoint)
    trainer.save_model()
"""


def narrow_trainer(folder, **settings):
    model = tiny_bert(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, initializer_range=0.2)
    recipe = {"bottleneck_size": 4, "rebalance": True, "optim": "sgd", "learning_rate": 0.1, "max_steps": 12}
    return bert_trainer(folder, model, save_strategy="steps", save_steps=8, **recipe, **settings)


def test_two_processes_train_and_resume_a_capped_bottleneck_as_one_does(tmp_path):
    (tmp_path / "worker.py").write_text(BOTTLENECK_WORKER)
    two_processes(tmp_path / "worker.py", tmp_path)
    for name, cap in (("one", 1.0), ("half", 0.5)):
        trainer = narrow_trainer(tmp_path / name, per_device_train_batch_size=16, penalty_cap=cap)
        trainer.train()
        trainer.save_model()
    one, two, again, half = (weights_of(tmp_path / name) for name in ("one", "two", "again", "half"))
    assert same_weights(two, again)
    torch.testing.assert_close(two, one, atol=1e-4, rtol=0)
    assert max((half[name] - one[name]).abs().max() for name in one) > 1e-3


KINDS_WORKER = """
import json, sys, torch
from hf_disentangle.cli import train_fair, train_style
from hf_disentangle.training.terms import LossTerm
from tests.helpers import bert_trainer

class Lopsided(LossTerm):
    def loss(self, step):
        rank = step.accelerator.process_index
        return None, {"both": torch.tensor(2.0 * rank), **({"second": torch.tensor(5.0)} if rank else {})}

trainer = bert_trainer(sys.argv[2], trainer={"terms": [Lopsided()]}, logging_steps=3)
trainer.train()
assert (trainer.state.log_history[0]["both"], trainer.state.log_history[0]["second"]) == (1, 5)

for command, *flags in json.loads(sys.argv[1]):
    {"style": train_style, "fair": train_fair}[command].run(flags)
"""


def test_every_kind_of_model_trains_in_two_processes_that_may_log_different_keys(
    tmp_path, flags, t5_folder, bert_folder
):
    def architecture(name):
        config = ROOT / f"recipes/configs/architectures/{name}.yaml"
        return ["style", "--config", config, "--filters", 4, "--style_size", 8, "--reconstruction_share", 0]

    fair = ["fair", "--label_column", "topic"]
    kinds = {
        "stream": ["style", "--streaming"],
        "editor": ["style", "--backbone", t5_folder],
        **{name: architecture(name) for name in ("shen", "sae_zdiscr", "tian_full")},
        "gru": fair,
        **{name: [*fair, "--backbone", bert_folder, "--tuning", name] for name in ("frozen", "lora", "full")},
    }
    short = [*flags, "--max_steps", 4, "--logging_steps", 1, "--per_device_train_batch_size", 4]
    runs = [[*map(str, [*own, *short, "--output_dir", tmp_path / name])] for name, own in kinds.items()]
    (tmp_path / "worker.py").write_text(KINDS_WORKER)
    two_processes(tmp_path / "worker.py", json.dumps(runs), tmp_path / "lopsided")
    for name in kinds:
        assert (tmp_path / name / "checkpoint-4/rng_state_1.pth").is_file()
        assert results_in(tmp_path / name)["steps"] == 4
