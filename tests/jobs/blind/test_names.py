import numpy as np
import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import TrainerCallback, pipeline

from hf_disentangle import BlindArguments, UsageError, blind

from ...helpers import ROOT, results_in, same_weights, two_processes, weights_of
from .tiny import biographies, people

TEXTS = [text.split(" ", 2)[2] for text in biographies()[:24]]
QUICK = {"dataset": "biographies", "learning_rate": 0.01, "use_cpu": True, "disable_tqdm": True, "tagger": "none"}
QUICK["bf16"] = False  # or the figures would depend on the processor


def outputs(family, folder):
    """For each text, under names that tuning never saw."""
    texts = [f"{name} {text}" for text in TEXTS for name in people("held_out", 40)]
    if family == "reranker":
        found = CrossEncoder(str(folder)).predict([("jazz factory", text) for text in texts], activation_fn=lambda x: x)
    elif family == "classifier":
        read = pipeline("text-classification", str(folder), top_k=None, function_to_apply="none", batch_size=240)
        found = [[each["score"] for each in sorted(row, key=lambda each: each["label"])] for row in read(texts)]
    else:
        model = SentenceTransformer(str(folder))
        model.tokenizer.pad_token = model.tokenizer.pad_token or model.tokenizer.eos_token
        found = model.encode(texts, normalize_embeddings=True)
    return np.reshape(found, (len(TEXTS), 40, -1))


def moved_by_names(results):
    """Against the spread between texts, so that a model that ignores everything gains nothing."""
    return np.sqrt(results.var(1).sum(-1).mean() / results.mean(1).var(0).sum())


@pytest.mark.long
@pytest.mark.usefixtures("names_are_always_people")
@pytest.mark.parametrize(
    ("family", "lora_rank", "most_left"),
    [("bert", 0, 0.7), ("roberta", 8, 0.85), ("reranker", 0, 0.7), ("classifier", 0, 0.7), ("decoder", 0, 0.7)],
)
def test_tuning_lessens_what_unseen_names_do(tiny, family, lora_rank, most_left, tmp_path):
    """A tiny random model can learn only so much. The tutorial's test holds a pretrained one to more."""
    settings = QUICK | {"max_steps": 60, "lora_rank": lora_rank, "learning_rate": 0.02 if lora_rank else 0.007}
    results = blind(BlindArguments(model=tiny(family), output_dir=str(tmp_path), final_scores=False, **settings))
    before, after = (moved_by_names(outputs(family, folder)) for folder in (tiny(family), tmp_path))
    assert before > 0.3 and after < most_left * before
    assert weights_of(tmp_path).keys() == weights_of(tiny(family)).keys() and not list(tmp_path.glob("checkpoint-*"))
    assert results["checked_twins"] and "Do not search it by a person" in (tmp_path / "README.md").read_text()


class Interrupt(TrainerCallback):
    def on_save(self, *_, **__):
        raise KeyboardInterrupt


@pytest.mark.long
@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_resumed_run_ends_as_an_unbroken_one(tiny, lora_rank, tmp_path):
    def run(name, *callbacks, **more):
        settings = {"max_steps": 6, "save_steps": 3, "final_scores": False, "lora_rank": lora_rank, **QUICK, **more}
        blind(BlindArguments(model=tiny("bert"), output_dir=str(tmp_path / name), **settings), callbacks)
        return weights_of(tmp_path / name)

    with pytest.raises(KeyboardInterrupt):
        run("broken", Interrupt())
    assert not (tmp_path / "broken" / "config.json").exists()
    assert same_weights(run("broken", resume_from_checkpoint="true"), run("whole"))


def test_a_run_of_the_earlier_method_is_refused_and_left_as_it_was(tiny, tmp_path, monkeypatch):
    settings = {"model": tiny("bert"), "output_dir": str(tmp_path), "max_steps": 6, "save_steps": 3, **QUICK}
    with monkeypatch.context() as earlier, pytest.raises(KeyboardInterrupt):
        earlier.setattr("hf_disentangle.training.blinding.IgnorePeople.state_dict", lambda _: {})
        blind(BlindArguments(**settings), [Interrupt()])
    files = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match="earlier release"):
        blind(BlindArguments(**settings, resume_from_checkpoint="true"))
    assert sorted(tmp_path.rglob("*")) == files


@pytest.mark.long
def test_the_recipe_runs_on_two_processes(tiny, tmp_path):
    flags = ["--dataset", "biographies", "--max_steps", 4, "--use_cpu", "--no_final_scores", "--output_dir", tmp_path]
    done = two_processes(ROOT / "recipes" / "train_blind.py", tiny("bert"), *flags, "--tagger", "none")
    assert done.stdout.count("Saved the blinded") == 1 and results_in(tmp_path)["steps"] == 4
    old, new = weights_of(tiny("bert")), weights_of(tmp_path)
    assert not any(torch.equal(old[name], new[name]) for name in old if name.endswith("output.dense.weight"))
