"""How well a text reads, by a causal language model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm.auto import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

from ..devices import choose_device
from ..errors import UsageError, first_line

DEFAULT_LANGUAGE_MODEL = "openai-community/gpt2"
TEXTS_PER_BATCH, MOST_TOKENS_READ = 16, 256


class FluencyModel:
    def __init__(self, name: str = DEFAULT_LANGUAGE_MODEL, device: str | None = None) -> None:
        self.device = choose_device(device)
        try:
            # In the half precision that many are stored in, losses overflow and fine-tuning gives NaN.
            self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).to(self.device).eval()
            self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="right")
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot load the language model {name}: {first_line(error)} Name another, or --language_model none."
            ) from error
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token

    def losses(self, texts: Sequence[str]) -> Tensor:
        """Each text's mean loss per token. The start token lets the first word count too."""
        tokenizer = self.tokenizer
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        limit = min(MOST_TOKENS_READ, tokenizer.model_max_length) - 1
        encoded = tokenizer(list(texts), add_special_tokens=False, truncation=True, max_length=limit)["input_ids"]
        batch = tokenizer.pad({"input_ids": [[start, *ids] for ids in encoded]}, return_tensors="pt").to(self.device)
        mask, logits = batch["attention_mask"][:, 1:], self.model(**batch).logits[:, :-1].float()
        losses = cross_entropy(logits.flatten(0, 1), batch["input_ids"][:, 1:].flatten(), reduction="none")
        return (losses.view_as(mask) * mask).sum(1) / mask.sum(1)

    def fine_tune(self, texts: Sequence[str], steps: int, seed: int = 0) -> None:
        texts, rng = [text for text in texts if text.strip()], np.random.default_rng(seed)
        optimizer = torch.optim.AdamW(self.model.parameters(), lr=5e-5)
        for _ in tqdm(range(steps), desc="Fine-tuning the language model", leave=False):
            optimizer.zero_grad()
            self.losses([texts[row] for row in rng.integers(len(texts), size=TEXTS_PER_BATCH)]).mean().backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()

    @torch.inference_mode()
    def log_perplexity(self, texts: Sequence[str]) -> float | None:
        """The mean of the texts' losses per token, in nats. Empty texts have none, and are left out."""
        texts = sorted((text.strip() for text in texts if text.strip()), key=len)
        starts = tqdm(range(0, len(texts), TEXTS_PER_BATCH), desc="Fluency", leave=False)
        losses = [self.losses(texts[start : start + TEXTS_PER_BATCH]) for start in starts]
        return float(torch.cat(losses).mean()) if losses else None
