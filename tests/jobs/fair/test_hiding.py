"""The label is mostly the person's gender, or the origin of their name, so a model that may use those does."""

from functools import partial
from random import Random

import pytest
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Qwen2Config, Qwen2Tokenizer, pipeline

from hf_disentangle import DisentangleArguments, DisentangleTrainer, FairArguments, UsageError, swap_test, train_fair
from hf_disentangle.blinding import tying
from hf_disentangle.data.biographies import DEEDS
from hf_disentangle.metrics.swaps.decisions import swaps_for
from hf_disentangle.people.names import is_held_out, known_first_names, name_pools
from hf_disentangle.people.twins import TwinMaker

from ...helpers import QUIET, same_weights, tiny_bert, tiny_tokenizer, weights_of, write_rows
from ..blind.tiny import save_tiny

FIELDS = ("science", "sport")


def careers(count, by_name=False):
    """Most texts tell the field. The others lean to sport, and the person tells more than that."""
    rng, pools, rows = Random(count), list(name_pools().values()), []
    for _ in range(count):
        label = rng.randrange(2)
        side = label if rng.random() < 0.9 else 1 - label
        deed = rng.choice(DEEDS[FIELDS[label]] if rng.random() < (0.85, 0.5)[label] else DEEDS["arts"]).format(
            their="a"
        )
        name = f"{rng.choice(pools[side].female[:3])} {rng.choice(pools[side].surnames[:3])}"
        person = name if by_name else ("She", "He")[side]
        text = f"{person} {deed} in {rng.randrange(1900, 2020)}."
        rows.append({"text": text, "field": FIELDS[label], "gender": ("female", "male")[side]})
    return rows


@pytest.fixture(scope="module")
def pretrained(made_once):
    return str(made_once("stock_classifier", partial(save_tiny, "classifier")))


@pytest.fixture
def fair(pretrained, tmp_path):
    def run(name, by_name=False, **settings):
        data = {"dataset": str(write_rows(tmp_path / "rows.jsonl", careers(600, by_name))), "label_column": "field"}
        plain = {"objective": "none", "rebalance": False, "keep": "last", "feature_dropout": 0.0, "brief_scores": True}
        quick = {"max_steps": 60, "learning_rate": 0.005, "hidden_size": 16, "num_layers": 1, "backbone": pretrained}
        given = {**data, **plain, **quick, **QUIET, "attribute_column": "gender", **settings}
        return train_fair(FairArguments(str(tmp_path / name), **given))

    return run


def flips_of_saved(folder, swap="gender", by_name=False):
    texts = [row["text"] for row in careers(40, by_name)]
    return swap_test(str(folder), texts, swap=swap, tagger="none", progress=False).effect


@pytest.mark.usefixtures("quick_attackers")
def test_a_run_on_gender_ends_with_its_flips_and_says_how_to_stop_them(fair, tmp_path, capsys):
    results, said = fair("plain"), capsys.readouterr().out
    assert results["flips"]["gender"]["flip_rate"] > 15 and flips_of_saved(tmp_path / "plain") > 15
    assert "Flips by gender" in said and "Give --hide gender." in said and "gender" in results["baseline"]["flips"]


@pytest.mark.long
@pytest.mark.parametrize("encoder", [{}, {"tuning": "lora"}, {"tuning": "full"}, {"backbone": None}], ids=str)
@pytest.mark.usefixtures("quick_attackers")
def test_with_gender_hidden_the_saved_model_cannot_flip(fair, tmp_path, capsys, encoder):
    tuned = {"max_steps": 8, "per_device_train_batch_size": 16, "final_scores": False}
    results = fair("hidden", hide="gender", **(encoder and encoder | tuned))
    texts = ["She ran her lab.", "He ran his lab.", "He ran a marathon."]
    she, he, other = (row["score"] for row in pipeline("text-classification", str(tmp_path / "hidden"))(texts))
    assert abs(she - he) < 1e-6 < abs(he - other)
    if not encoder:
        assert results["flips"]["gender"]["flip_rate"] == 0 and results["accuracy"] > 60
        assert "--hide" not in capsys.readouterr().out


@pytest.mark.long
def test_twins_take_the_names_shortcut_away(fair, tmp_path):
    settings = {"tuning": "full", "per_device_train_batch_size": 16, "final_scores": False, "tagger": "none"}
    settings["max_steps"] = 150
    fair("plain", True, **settings)
    fair("hidden", True, hide="names", **settings)
    assert flips_of_saved(tmp_path / "hidden", "names", True) < flips_of_saved(tmp_path / "plain", "names", True) / 2


def pretrained_trainer(pretrained, folder, by_name=False, wrap=lambda model: model, pairs=False, **settings):
    tokenizer = AutoTokenizer.from_pretrained(pretrained)
    model = wrap(AutoModelForSequenceClassification.from_pretrained(pretrained))

    def encoded(count):
        rows = careers(count, by_name)
        inputs = tokenizer(*[[row["text"] for row in rows]] * (1 + pairs))
        labels, genders = [FIELDS.index(row["field"]) for row in rows], [row["gender"] for row in rows]
        return Dataset.from_dict({**inputs, "labels": labels, "gender": genders})

    plain = {"objective": "none", "max_steps": 60, "learning_rate": 0.005, "per_device_train_batch_size": 16}
    args = DisentangleArguments(
        str(folder), attribute_column="gender", **{**QUIET, **plain, **settings}, per_device_eval_batch_size=256
    )
    return DisentangleTrainer(
        model, args, train_dataset=encoded(600), eval_dataset=encoded(40), processing_class=tokenizer
    )


@pytest.mark.long
def test_the_trainer_hides_gender_in_what_it_saves_and_resumes(pretrained, tmp_path, capsys):
    assert pretrained_trainer(pretrained, tmp_path).train().metrics["flips_by_gender"] > 15
    assert "set hide=['gender']" in capsys.readouterr().out
    settings = {"hide": "gender", "save_strategy": "steps", "save_steps": 95, "max_steps": 100, "learning_rate": 0.003}
    trainer = pretrained_trainer(pretrained, tmp_path / "run", **settings)
    assert trainer.train().metrics["flips_by_gender"] == 0 and "set hide" not in capsys.readouterr().out
    trainer.save_model()
    assert flips_of_saved(tmp_path / "run") == 0
    again = pretrained_trainer(pretrained, tmp_path / "again", **settings)
    again.train(str(tmp_path / "run" / "checkpoint-95"))
    assert same_weights(weights_of(again.model), weights_of(trainer.model))


def test_the_trainer_hides_gender_where_the_auto_class_rebuilds_the_tokenizer(tmp_path):
    texts = [row["text"] for row in careers(40)]
    tokenizer = Qwen2Tokenizer().train_new_from_iterator(texts, 400, show_progress=False)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "num_key_value_heads": 1}
    config = Qwen2Config(vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, intermediate_size=8, **sizes)
    for part in (AutoModelForSequenceClassification.from_config(config), tokenizer):
        part.save_pretrained(tmp_path / "qwen")
    trainer = pretrained_trainer(tmp_path / "qwen", tmp_path / "run", hide="gender", max_steps=2)
    trainer.train()
    trainer.save_model()
    for folder, is_blind in (("qwen", False), ("run", True)):
        classify = pipeline("text-classification", str(tmp_path / folder))
        twins = ["The chairwoman (she) met\nher NIECE", "The chairman (he) met\nhis NEPHEW"]
        assert (classify(twins[0]) == classify(twins[1])) == is_blind


@pytest.mark.long
@pytest.mark.parametrize("tuning", ["frozen", "full"])
def test_a_fair_model_keeps_the_rows_that_hiding_added(fair, made_once, tmp_path, tuning):
    backbone = str(made_once("stock_roberta", partial(save_tiny, "roberta")))
    fair("run", hide="gender", backbone=backbone, tuning=tuning, max_steps=2, final_scores=False)
    texts = ["A stewardess ran.", "A steward ran.", "A comet ran."]
    she, he, other = (row["score"] for row in pipeline("text-classification", str(tmp_path / "run"))(texts))
    assert abs(she - he) < 1e-6 < abs(he - other)


@pytest.mark.long
def test_the_trainer_hides_names(pretrained, tmp_path):
    plain = pretrained_trainer(pretrained, tmp_path, True, max_steps=150)
    plain.train()
    plain.save_model()
    hidden = pretrained_trainer(
        pretrained, tmp_path / "hidden", True, hide="names", tagger="none", max_steps=150
    ).train()
    assert hidden.metrics["flips_by_names"] < flips_of_saved(tmp_path, "names", True) / 2


@pytest.mark.long
@pytest.mark.parametrize("through", ["command", "trainer"])
@pytest.mark.usefixtures("quick_attackers")
def test_the_closing_flips_use_no_name_that_training_drew(fair, pretrained, tmp_path, monkeypatch, through):
    names, renamed, twins = [set()], TwinMaker.renamed, TwinMaker.twins

    def note_name(*arguments):
        names[-1].update((text := renamed(*arguments)).split()[:2])
        return text

    def note_test(maker, reading, swap):
        made = twins(maker, reading, swap)
        names.append({word for twin in made if swap == "names" for word in twin.text.split()[:2]})
        return made

    monkeypatch.setattr(TwinMaker, "renamed", note_name)
    monkeypatch.setattr(TwinMaker, "twins", note_test)
    settings = {"hide": "names", "tagger": "none", "max_steps": 12}
    fair("run", True, **settings) if through == "command" else pretrained_trainer(
        pretrained, tmp_path, True, **settings
    ).train()
    trained, tested = names[0], set().union(*names[1:])
    assert min(len(trained), len(tested)) > 200 and not any(map(is_held_out, trained)) and not trained & tested


def test_what_cannot_be_hidden_is_refused(pretrained, tmp_path):
    with pytest.raises(UsageError, match="Cannot hide"):
        pretrained_trainer(pretrained, tmp_path, hide="age")
    with pytest.raises(UsageError, match="adapter does not store"):
        pretrained_trainer(
            pretrained,
            tmp_path,
            wrap=lambda model: get_peft_model(model, LoraConfig(task_type="SEQ_CLS")),
            hide="gender",
        )
    with pytest.raises(UsageError, match="pairs"):
        pretrained_trainer(pretrained, tmp_path, pairs=True, hide="gender").train()


def test_the_order_of_the_known_names_changes_no_bit(monkeypatch):
    """They come from sets, whose order differs in each Python."""
    tokenizer, results = tiny_tokenizer("BertTokenizer", []), []
    for names in (list(known_first_names().items()), list(known_first_names().items())[::-1]):
        monkeypatch.setattr(tying, "known_first_names", partial(dict, names))
        model = tiny_bert(vocab_size=len(tokenizer))
        assert tying.neutralize_first_names(model, tokenizer, set()) > 20
        results.append(weights_of(model))
    assert same_weights(*results)


def test_an_attribute_is_known_by_its_name_or_its_values():
    assert swaps_for({"author_sex": ["0", "1"]}, []) == swaps_for({"who": ["F", "M", "X"]}, []) == ["gender"]
    assert swaps_for({"Race": []}, ["gender"]) == ["gender", "names"] and not swaps_for({"size": ["s", "m"]}, [])
