"""Made `filling_t5`, the tiny backbone that the tests adapt. It is stored, since each run would spend a while on it."""

import string
from pathlib import Path

import numpy as np
import torch
from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

from hf_disentangle.data.synthetic import synthetic_rows


def save_tiny_t5(folder):
    """Its tokenizer has the synthetic corpus's words whole, spells other Latin words out, and knows nothing else."""
    sentences = [row["text"].split() for row in synthetic_rows(slice(600))]
    words = sorted({word for sentence in sentences for word in sentence if word.isalpha()})
    pieces = [(f"▁{word}", -1.0) for word in words] + [(c, -5.0) for c in f"▁.,!?'{string.ascii_letters}"]
    sentinels = [(f"<extra_id_{index}>", 0.0) for index in reversed(range(8))]
    tokenizer = T5Tokenizer([("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *pieces, *sentinels], extra_ids=8)
    torch.manual_seed(0)
    sizes = {"d_model": 48, "d_kv": 12, "d_ff": 48, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes))
    pretrain_to_fill(model, tokenizer, sentences)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def pretrain_to_fill(model, tokenizer, sentences):
    """Without labels, as a real backbone was. An adapter alone cannot teach a random one its grammar."""
    rng, optimizer = np.random.default_rng(0), torch.optim.AdamW(model.parameters(), 0.005)
    for _ in range(400):
        masked, fills = [], []
        for words in (sentences[row] for row in rng.integers(len(sentences), size=48)):
            start = rng.integers(len(words) - 1)
            end = min(start + rng.choice([1, 1, 1, 2, 3]), len(words) - 1)
            masked.append(" ".join([*words[:start], "<extra_id_0>", *words[end:]]).replace(" .", "."))
            fills.append(" ".join(["<extra_id_0>", *words[start:end]]))
        batch = tokenizer(masked, text_target=fills, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        optimizer.zero_grad()
        output = model(**batch)
        # Templates can be filled in unread, so this keeps each word in its state, where a judge of style needs it.
        words_read = output.encoder_last_hidden_state @ model.shared.weight.T / model.config.d_model**0.5
        (output.loss + torch.nn.functional.cross_entropy(words_read.mT, batch["input_ids"])).backward()
        optimizer.step()


if __name__ == "__main__":
    save_tiny_t5(Path(__file__).with_name("filling_t5"))
