import logging

from transformers import BatchEncoding, PreTrainedConfig, PreTrainedTokenizerBase

logger = logging.getLogger(__name__)

LONGEST_INPUT = 8192  # tokens, for a tokenizer that states no limit
MOST_CHARACTERS_PER_TOKEN = 64  # so that a huge text is cut before the work of tokenising it


class CountingTokenizer:
    """Tokenises batches, and remembers what the user should hear about afterwards."""

    def __init__(
        self, tokenizer: PreTrainedTokenizerBase, config: PreTrainedConfig | None, limit: int | None = None
    ) -> None:
        positions = getattr(config, "max_position_embeddings", None) or LONGEST_INPUT
        self.tokenizer, self.limit = tokenizer, limit or min(tokenizer.model_max_length, positions)
        self.usual_density = getattr(config, "characters_per_token", None)
        self.cut = self.unfamiliar = self.rows = 0

    def __call__(self, texts: list[str]) -> BatchEncoding:
        texts = self.count(texts)
        return self.tokenizer(texts, padding=True, truncation=True, max_length=self.limit, return_tensors="pt")

    def count(self, texts: list[str]) -> list[str]:
        texts = [text[: self.limit * MOST_CHARACTERS_PER_TOKEN] for text in texts]
        lengths = [len(ids) for ids in self.tokenizer(texts, verbose=False)["input_ids"]]
        self.rows += len(texts)
        self.cut += sum(length > self.limit for length in lengths)
        if self.usual_density:
            # Unfamiliar words fall apart into many short tokens.
            densities = (len(text) / length for text, length in zip(texts, lengths, strict=True) if length > 4)
            self.unfamiliar += sum(density < self.usual_density / 2 for density in densities)
        return texts

    def report(self) -> None:
        if self.cut:
            logger.warning(f"Cut {self.cut:,} of {self.rows:,} texts to the model's limit of {self.limit} tokens.")
        if self.unfamiliar:
            logger.warning(
                f"{self.unfamiliar:,} of {self.rows:,} texts are unlike the text that this model was trained on, "
                "so its output for them is unreliable. Train a model on text like yours."
            )
