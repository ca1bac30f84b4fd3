import pytest

from hf_disentangle import StyleArguments, UsageError
from hf_disentangle.jobs.style.arguments import KINDS
from hf_disentangle.jobs.style.kinds.gru import GruKind
from hf_disentangle.training.checkpoints import read_state

from ...helpers import QUICK


def arguments(**settings):
    return StyleArguments("out", dataset="synthetic", attribute_column="sentiment", use_cpu=True, **settings)


@pytest.mark.parametrize(
    ("settings", "name", "objective", "batch"),
    [
        ({}, "gru", "moments", 128),
        ({"whiten": False}, "gru", "renyi", 128),
        ({"kind": "gru"}, "gru", "moments", 128),
        ({"kind": "soft_autoencoder", "filters": 4}, "soft_autoencoder", "none", 128),
        ({"backbone": "some/t5"}, "editor", "none", 48),
        ({"kind": "editor", "backbone": "some/t5"}, "editor", "none", 48),
    ],
)
def test_a_kind_is_named_or_implied_and_brings_its_defaults(settings, name, objective, batch):
    args = arguments(**settings)
    assert (args.chosen_kind().name, args.objective, args.per_device_train_batch_size) == (name, objective, batch)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "editer"}, "Did you mean editor"),
        ({"kind": "editor"}, "such as --backbone"),
        ({"kind": "gru", "backbone": "some/t5"}, "Leave out --backbone"),
        ({"kind": "soft_autoencoder", "backbone": "some/t5"}, "Leave out --backbone"),
        ({"backbone": "some/t5", "word_swap": 0.9}, "--word_swap is a setting of --kind gru, and not of editor"),
        ({"backbone": "some/t5", "max_length": 20}, "--max_length is a setting of --kind gru or soft_autoencoder or"),
        ({"target_column": "b", "hidden_size": 8}, "--hidden_size is a setting of --kind gru,"),
        ({"target_column": "b", "streaming": True, "max_steps": 1}, "Leave out --streaming"),
        ({"target_column": "b", "tuning": "full", "lora_rank": 2}, "Leave out --lora_rank"),
        ({"kind": "soft_autoencoder", "num_layers": 1}, "Leave out --num_layers"),
        ({"lora_rank": 2}, "--lora_rank is a setting of --kind direct or editor"),
        ({"backbone": "some/t5", "filters": 4}, "--filters is a setting of --kind soft_autoencoder"),
    ],
)
def test_settings_of_another_kind_are_refused(settings, message):
    with pytest.raises(UsageError, match=message):
        arguments(**settings)


@pytest.fixture
def train(cli, reviews_csv, tmp_path):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path]
    return lambda *flags: cli("train-style", *data, *QUICK, "--max_steps", 2, "--no_final_scores", *flags)


def test_a_run_cannot_start_from_another_kind(train, style_model):
    assert "is of --kind gru" in train("--kind", "soft_autoencoder", "--start_from", style_model).err


def test_a_new_kind_needs_only_its_object_and_the_registry(train, tmp_path, monkeypatch):
    class Plain(GruKind):
        name, limits = "plain", "It is only a test."

        def terms(self, model, tokenizer, corpus):
            return []

    monkeypatch.setitem(KINDS, Plain.name, Plain)
    assert train("--kind", "plain").status == 0
    card = (tmp_path / "README.md").read_text()
    assert "--kind plain" in card and Plain.limits in card
    assert len(read_state(tmp_path / "checkpoint-2")["terms"]) == 1  # the penalty, without the GRU's word swap
