import numpy as np
import torch

from hf_disentangle.data.tokenizer import train_tokenizer
from hf_disentangle.training.word_swap import WordSwap

from ..helpers import bert_trainer


def test_only_telling_tokens_are_swapped_and_for_other_styles_tokens():
    texts, styles = [f"the tea is {colour}" for colour in ("red", "green", "blue")] * 100, np.arange(300) % 3
    tokenizer = train_tokenizer([f"{text} {mark}" for text in texts[:3] for mark in ".!?"], 400, 16)
    ids = tokenizer(texts, return_tensors="pt")["input_ids"]
    torch.manual_seed(0)
    batch = {"input_ids": ids, "labels": ids.clone(), "style_ids": torch.from_numpy(styles)}
    noisy = WordSwap(0.5, tokenizer, texts, styles, 3).prepare(batch)
    read = [text.strip() for text in tokenizer.batch_decode(noisy["input_ids"], skip_special_tokens=True)]
    assert [old != new for old, new in zip(texts, read, strict=True)] == noisy["skip_penalty"].tolist()
    assert len(set(zip(texts, read, strict=True))) == 9 and set(read) == set(texts)
    assert torch.equal(noisy["labels"], ids) and 120 < noisy["skip_penalty"].sum() < 180


def test_the_penalty_skips_marked_rows(tmp_path):
    trainer = bert_trainer(tmp_path, max_steps=2)
    trainer.terms[0].prepare = lambda batch: {**batch, "skip_penalty": batch["group"] == 0}
    trainer.train()
    assert trainer.terms[0].critics.counts.bool().tolist() == [False, True]
