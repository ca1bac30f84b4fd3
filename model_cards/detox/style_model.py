"""All that the pipeline, the commands and the audit ask of a style model, whatever its kind."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from torch import Tensor
from transformers import PreTrainedTokenizerBase
from transformers.generation.utils import ALL_CACHE_NAMES

from .rewrite_status import FluencyJudge, Judge, Status, StatusLimits

CACHE = ALL_CACHE_NAMES[0]  # `cache`, which transformers 5.18 calls `past_key_values`


class Request(NamedTuple):
    text: str
    target: int
    source: int | None = None  # the text's own style, for an encoder that reads it


class Rewrite(NamedTuple):
    text: str
    score: float | None = None  # from a model that ranks: higher is better, among one text's rewrites


class CheckedRewrite(NamedTuple):
    text: str
    score: float | None
    status: Status
    reason: str | None = None  # why it failed


#: Gives each request's rewrites, the best first.
Rewriter = Callable[[Sequence[Request]], list[list[Rewrite]]]


def by_length(
    work: Callable[[list[Any]], Sequence[Any]], items: Sequence[Any], length: Callable[[Any], int], rows: int = 96
) -> list[Any]:
    """One result for each item, in order, from calls on so many items of like length."""
    order, results = sorted(range(len(items)), key=lambda index: length(items[index])), dict[int, Any]()
    for start in range(0, len(order), rows):
        chunk = order[start : start + rows]
        results.update(zip(chunk, work([items[index] for index in chunk]), strict=True))
    return [results[index] for index in range(len(items))]


class StyleModel:
    """A mixin for a `PreTrainedModel` whose config is a `StyleConfig`."""

    #: What messages call it, such as "an editor".
    described_as: ClassVar[str]
    #: The flags of the `rewrite` command that apply to it.
    rewrite_flags: ClassVar[tuple[str, ...]]
    #: It reads each line in one piece, up to the tokenizer's limit. Otherwise it splits and batches texts itself.
    cuts_texts: ClassVar[bool]
    #: Its decoder sees a state for each token, and not one vector.
    sees_tokens: ClassVar[bool] = False
    config: Any

    @property
    def reads_style(self) -> bool:
        """Whether its encoder needs each text's own style."""
        return False

    def rewriter(self, tokenizer: PreTrainedTokenizerBase, *, num_return_sequences: int = 1) -> Rewriter:
        """A kind adds options of its own."""
        raise NotImplementedError

    def style_judge(self, tokenizer: PreTrainedTokenizerBase) -> Judge:
        """Its own reading of how far a text, and each of its words, is in a style."""
        raise NotImplementedError

    def fluency_judge(self, tokenizer: PreTrainedTokenizerBase) -> FluencyJudge | None:
        """None for a model without a pretrained backbone."""
        return None

    @property
    def status_limits(self) -> StatusLimits:
        return StatusLimits(**self.config.status_limits or {})

    def splitter(self, tokenizer: PreTrainedTokenizerBase) -> Callable[[str], list[str]]:
        """Gives the pieces in which the encoder reads a text."""
        return lambda text: [text]

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        """For each row, a matrix of all the vectors that the decoder sees of it."""
        raise NotImplementedError

    def for_inference(self, bf16: bool = False) -> Self:
        """Any speed-up that rules out further training."""
        return self
