from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from ...errors import UsageError
from ...options import Count, option, positional, require_at_least
from ...people.masking import checked_hide
from ...people.swaps import GENDER, NAMES
from ..runs.arguments import DATA, RunSettings

TUNING, TEST = "tuning, for names", "the closing test"
RATE, LORA_RATE = 1.5e-4, 1e-3
TOKENS_PER_TEXT = 40
#: The model learns the tagger's mistakes, and the texts are read only once, so accuracy counts for more than speed.
LARGE_TAGGER = "dslim/bert-base-NER-uncased"


@dataclass
class BlindArguments(RunSettings):
    """The settings of `blind`, and the flags of the command. `hf-disentangle blind --help` describes each.

    Example:
        >>> args = BlindArguments(model="my-encoder", dataset="cvs.csv", output_dir="blinded")  # doctest: +SKIP
    """

    model: str = positional("MODEL", "An embedding model, a reranker or a classifier, as a folder or a Hub id.", "")
    hide: list[str] = option([GENDER, NAMES], "gender, names or both. Hiding names takes minutes.", metavar="WHAT")
    dataset: str = option(
        "",
        "Texts like yours, with no labels: a file, a folder of splits, a Hub id or a named corpus. "
        "(default: people to tune on, or biographies if only words are hidden)",
    )
    words: list[str] | Any = option([], "More word sets to hide, with a column for each group.", metavar="FILE")
    keep: list[str] = option(
        [], "Words and phrases that must still be found, such as: maternity 'Hodgkin lymphoma'.", metavar="PHRASE"
    )
    english: bool = option(False, "All your texts are English. A multilingual model is refused without it.")
    trust_remote_code: bool = False
    max_length: int = option(256, "The most tokens of a text that tuning reads.", group=DATA)
    tagger: str | Any = option(
        LARGE_TAGGER, "Finds the people in your texts: a model, `builtin` or `none`.", group=DATA
    )

    max_steps: int = option(2000, "Tuning steps.", group=TUNING)
    per_device_train_batch_size: int = option(
        16,
        f"The size of a step, in texts of {TOKENS_PER_TEXT} tokens. Shorter ones come in greater number.",
        group=TUNING,
    )
    learning_rate: float | None = option(None, f"(default: {LORA_RATE:g}, or {RATE:g} without LoRA)", group=TUNING)
    lora_rank: int = option(64, "The rank of each matrix's change. 0 tunes all weights.", group=TUNING)
    prompts: list[str] = option(
        [], "What you put before texts, such as 'query: ' 'passage: ', if the model does not store it.", group=TUNING
    )
    bf16: bool | None = option(
        None, "Tune in mixed precision. (default: where the device is built for it)", group=TUNING
    )
    warmup_steps: float = option(0.04, "Steps over which the rate rises, or their share.", group=TUNING)
    save_steps: float = option(250, "Steps between checkpoints.", group=TUNING)
    adam_beta2: float = 0.98
    use_cpu: bool = False

    final_scores: bool = option(True, "End by testing what was gained and what was lost.", group=TEST)
    queries: str | None = option(None, "Your queries. (default: made from the texts)", metavar="FILE", group=TEST)
    test_texts: Count = option(40, "How many held-out texts get twins.", group=TEST)
    quotes: bool = option(False, "Show the worst queries and twins in report.html.", group=TEST)

    save_total_limit: int | None = field(default=1, init=False)
    remove_unused_columns: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        for name in ("hide", "words", "keep", "prompts"):
            if isinstance(getattr(self, name), str | Path):
                setattr(self, name, [str(getattr(self, name))])
        self.hide, self.model = checked_hide(self.hide), str(self.model)
        self.keep = [" ".join(phrase.split()) for phrase in self.keep if phrase.strip()]
        if not self.model:
            raise UsageError("Give the model to blind, as a folder or a Hub id.")
        if not self.hide and not self.words:
            raise UsageError("There is nothing to hide. Give --hide gender, --hide names or --words.")
        if isinstance(self.dataset, str) and not self.dataset:
            self.dataset = "people" if self.tunes else "biographies"
        require_at_least(self, 0, "lora_rank")
        require_at_least(self, 1, "max_steps")
        require_at_least(self, 2, "test_texts")
        super().__post_init__()

    def settle(self) -> None:
        self.fill_in(
            learning_rate=LORA_RATE if self.lora_rank else RATE,
            bf16=self.tunes and not self.fp16 and has_fast_bfloat16(self.use_cpu),
        )
        if self.bf16 and not torch.accelerator.is_available():
            self.use_cpu = True  # or transformers refuses mixed precision

    @property
    def tunes(self) -> bool:
        return NAMES in self.hide


def has_fast_bfloat16(use_cpu: bool) -> bool:
    """Where it is only emulated, it is slower than full precision."""
    if use_cpu or not torch.accelerator.is_available():
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
