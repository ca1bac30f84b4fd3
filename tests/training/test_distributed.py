import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from hf_disentangle import DisentangleTrainer
from hf_disentangle.cli import train_fair, train_style
from hf_disentangle.training.checkpoints import read_state
from hf_disentangle.training.terms import LossTerm

from ..forking import run_forked
from ..helpers import (
    QUICK,
    ROOT,
    TINY,
    bert_trainer,
    free_port,
    results_in,
    same_weights,
    tiny_bert,
    two_processes,
    weights_of,
)

pytestmark = pytest.mark.long


def two_forks(*arguments):
    """With the variables that a launcher sets, and without three more Pythons that import everything."""
    script = f"import runpy; runpy.run_module({__name__!r}, run_name='__main__')"
    shared = {
        "WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(free_port()),
        "GLOO_SOCKET_IFNAME": "lo",
    }

    def run(rank):
        return run_forked(script, arguments, shared | {"RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": "2"})

    with ThreadPoolExecutor() as threads:
        assert [done.stderr[-3000:] for done in threads.map(run, "01") if done.returncode] == []


def flags_for(reviews_csv):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--no_final_scores"]
    return [*data, "--max_steps", 20, "--save_steps", 17, "--mi_weight", 3]


# Noise is drawn per process, and Adam would magnify rounding in gradients near zero.
EXACT = [*TINY, "--word_swap", 0, "--latent_noise", 0, "--optim", "sgd", "--learning_rate", 0.1]
EXACT += ["--critic_learning_rate", 1e-3]
EXACT += ["--held_out_share", 0.1]  # so that the rows fill whole batches: two processes would pad a short one


def narrow_trainer(folder, **settings):
    model = tiny_bert(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, initializer_range=0.2)
    recipe = {"bottleneck_size": 4, "rebalance": True, "optim": "sgd", "learning_rate": 0.1, "max_steps": 12}
    return bert_trainer(folder, model, save_strategy="steps", save_steps=8, **recipe, **settings)


class Lopsided(LossTerm):
    def loss(self, step):
        rank = step.accelerator.process_index
        return None, {"both": torch.tensor(2.0 * rank), **({"second": torch.tensor(5.0)} if rank else {})}


def work(folder, runs):
    """What each of the two processes does."""
    train = DisentangleTrainer.train

    def train_and_keep_critics(trainer, *args):
        assert trainer.args.world_size == 2
        outcome = train(trainer, *args)
        if trainer.args.output_dir == str(folder / "exact"):
            torch.save(trainer.terms[0].critics.state_dict(), folder / f"critics-{trainer.args.process_index}")
        return outcome

    DisentangleTrainer.train = train_and_keep_critics
    for name, checkpoint in (("narrow", None), ("again", str(folder / "narrow/checkpoint-8"))):
        trainer = narrow_trainer(folder / name, per_device_train_batch_size=8)
        trainer.train(checkpoint)
        trainer.save_model()
    trainer = bert_trainer(folder / "lopsided", trainer={"terms": [Lopsided()]}, logging_steps=3)
    trainer.train()
    trainer.save_state()
    for name, (command, *flags) in runs.items():
        {"style": train_style, "fair": train_fair}[command].run([*flags, "--output_dir", str(folder / name)])


KINDS = ["stream", "editor", "shen", "sae_zdiscr", "tian_full", "gru", "frozen", "lora", "full"]


@pytest.fixture(scope="module")
def two(made_once, reviews_csv, t5_folder, bert_folder):
    """The folder of all the runs in two processes, which are started only once."""

    def architecture(name):
        config = ROOT / f"recipes/configs/architectures/{name}.yaml"
        sizes = ["--latent_size", 12, "--critic_hidden_size", 16, "--filters", 4, "--style_size", 8]
        return ["style", *QUICK, "--config", config, *sizes, "--reconstruction_share", 0]

    fair, flags = ["fair", *TINY, "--label_column", "topic"], flags_for(reviews_csv)
    kinds = {
        "stream": ["style", *TINY, "--streaming"],
        "editor": ["style", *QUICK, "--backbone", t5_folder],
        **{name: architecture(name) for name in ("shen", "sae_zdiscr", "tian_full")},
        "gru": fair,
        **{name: [*fair, "--backbone", bert_folder, "--tuning", name] for name in ("frozen", "lora", "full")},
    }
    short = [*flags, "--max_steps", 4, "--logging_steps", 1, "--per_device_train_batch_size", 4]
    runs = {name: [*kind_flags, *short] for name, kind_flags in kinds.items()}
    runs["exact"] = ["style", *flags, *EXACT, "--per_device_train_batch_size", 16]
    spelled = json.dumps({name: list(map(str, run_flags)) for name, run_flags in runs.items()})
    return made_once("two", lambda folder: two_forks(str(folder), spelled))


def test_two_processes_reach_the_weights_of_one(tmp_path, two, reviews_csv, cli):
    exact = ["train-style", *flags_for(reviews_csv), *EXACT]
    assert cli(*exact, "--output_dir", tmp_path / "one").status == 0
    assert cli(*exact, "--mi_weight", 1.5, "--output_dir", tmp_path / "half").status == 0
    assert same_weights(*(torch.load(two / f"critics-{rank}") for rank in (0, 1)))

    folders = (tmp_path / "one", two / "exact", tmp_path / "half")
    one, both, half = map(weights_of, folders)
    torch.testing.assert_close(both, one, atol=1e-3, rtol=0)
    assert max((half[name] - one[name]).abs().max() for name in one) > 5e-3
    critics = [read_state(folder / "checkpoint-20")["terms"][0]["critics"] for folder in folders]
    one, both, half = (state["whitener.covariance"] for state in critics)
    assert (both - one).abs().max() < (half - one).abs().max() / 20


def test_two_processes_train_and_resume_a_capped_bottleneck_as_one_does(tmp_path, two):
    for name, cap in (("one", 1.0), ("half", 0.5)):
        trainer = narrow_trainer(tmp_path / name, per_device_train_batch_size=16, penalty_cap=cap)
        trainer.train()
        trainer.save_model()
    one, half, both, again = map(weights_of, (tmp_path / "one", tmp_path / "half", two / "narrow", two / "again"))
    assert same_weights(both, again)
    torch.testing.assert_close(both, one, atol=1e-4, rtol=0)
    assert max((half[name] - one[name]).abs().max() for name in one) > 1e-3


def test_every_kind_of_model_trains_in_two_processes_that_may_log_different_keys(two):
    logged = json.loads((two / "lopsided/trainer_state.json").read_text())["log_history"][0]
    assert (logged["both"], logged["second"]) == (1, 5)
    for name in KINDS:
        assert (two / name / "checkpoint-4/rng_state_1.pth").is_file()
        assert results_in(two / name)["steps"] == 4


@pytest.mark.slow
def test_two_processes_resume_the_papers_recipe_bit_for_bit(tmp_path, reviews_csv):
    recipe = [
        ROOT / "recipes" / "train_style.py",
        "--config",
        ROOT / "recipes/configs/paper/sentiment.yaml",
        *flags_for(reviews_csv),
        *TINY,
    ]
    recipe += ["--critic_steps", 1]
    two_processes(*recipe, "--output_dir", tmp_path / "unbroken")
    two_processes(
        *recipe, "--output_dir", tmp_path / "again", "--resume_from_checkpoint", tmp_path / "unbroken/checkpoint-17"
    )
    assert same_weights(weights_of(tmp_path / "unbroken"), weights_of(tmp_path / "again"))


if __name__ == "__main__":
    work(Path(sys.argv[1]), json.loads(sys.argv[2]))
