"""What other devices and systems demand, as far as a CPU can stand in for them."""

import pickle

import pytest
import torch

from hf_disentangle import FairArguments, RunStopped, StyleArguments
from hf_disentangle.data.corpus import load_corpus
from hf_disentangle.data.labelled import load_labelled
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.fair.fitting import FairFitter
from hf_disentangle.jobs.style.train import build_trainer
from hf_disentangle.objectives.whitening import RunningWhitener

from ..helpers import QUIET, bert_trainer, tiny_bert


def test_the_statistics_stay_off_a_device_without_float64(monkeypatch):
    monkeypatch.setattr("hf_disentangle.objectives.whitening.WITHOUT_FLOAT64", ("meta",))
    whitener = torch.nn.Sequential(RunningWhitener(3)).to("meta")[0]
    places = {(buffer.dtype == torch.float64, buffer.device.type) for buffer in whitener.buffers()}
    assert places == {(True, "cpu"), (False, "meta")}
    assert whitener(torch.ones(2, 3, device="meta")).device.type == "meta"


def test_several_gpus_without_a_launcher_give_one_and_say_so(tmp_path, caplog):
    first = bert_trainer(tmp_path)
    first.args._n_gpu = 4
    trainer = type(first)(tiny_bert(), first.args, train_dataset=first.train_dataset)
    trainer.train()
    assert not isinstance(trainer._wrap_model(trainer.model), torch.nn.DataParallel)
    assert trainer.args.train_batch_size == 8 and "one of the 4 GPUs" in caplog.text


def overflowing_trainer(folder, steps):
    trainer = bert_trainer(folder, max_steps=30, max_grad_norm=0, bottleneck_size=4)
    trainer.accelerator.scaler = torch.amp.GradScaler("cpu", init_scale=2.0**10)
    trainer.model.bert.pooler.register_forward_hook(
        lambda _, __, z: z * torch.inf if trainer.state.global_step in steps else z
    )
    return trainer


def test_an_overflow_that_the_scaler_skips_harms_neither_run_nor_critics(tmp_path):
    trainer = overflowing_trainer(tmp_path, (0, 7))
    assert 0 < abs(trainer.train().training_loss) < 1
    assert trainer.accelerator.scaler.get_scale() == 2.0**8
    assert all(tensor.isfinite().all() for tensor in trainer.penalties[0].critics.state_dict().values())
    with pytest.raises(RunStopped, match="non-finite"):
        overflowing_trainer(tmp_path, range(3, 30)).train()


@pytest.mark.parametrize("kind", ["editor", "stream", "fair"])
def test_a_spawned_worker_can_be_sent_the_rows_and_their_collator(kind, reviews_csv, t5_folder, tmp_path):
    settings = {
        "dataset": str(reviews_csv),
        "attribute_column": "topic",
        "output_dir": str(tmp_path),
        "max_steps": 2,
        **QUIET,
    }
    splits = open_dataset(reviews_csv)
    if kind == "fair":
        data = load_labelled(splits, "text", "sentiment", ["topic"], 0, 0)
        trainer = FairFitter(FairArguments(label_column="sentiment", **settings), data).trainer(tmp_path)
    else:
        of_kind = {"backbone": str(t5_folder)} if kind == "editor" else {"streaming": True}
        trainer = build_trainer(
            StyleArguments(**settings, **of_kind), load_corpus(splits, "text", "topic", 0, kind == "stream")
        )
    rows, collate = pickle.loads(pickle.dumps((trainer.train_dataset, trainer.data_collator)))
    first = [next(iter(rows))] * 2
    assert torch.equal(collate(first)["labels"], trainer.data_collator(first)["labels"])
