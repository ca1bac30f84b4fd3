"""All that the pipeline, the commands and the audit ask of a style model, whatever its kind."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from torch import Tensor
from transformers import PreTrainedTokenizerBase
from transformers.generation.utils import ALL_CACHE_NAMES

from .rewrite_status import Judge, Status, StatusCheck, StatusLimits

CACHE = ALL_CACHE_NAMES[0]  # `cache`, which earlier releases of transformers call `past_key_values`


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


#: Gives each request's rewrites, the best first.
Rewriter = Callable[[Sequence[Request]], list[list[Rewrite]]]
CheckedRewriter = Callable[[Sequence[Request]], list[list[CheckedRewrite]]]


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
    #: It reads a text in one piece, up to the tokenizer's limit. Otherwise it splits and batches texts itself.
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

    @property
    def status_limits(self) -> StatusLimits:
        return StatusLimits(**self.config.status_limits or {})

    def checked_rewriter(
        self, tokenizer: PreTrainedTokenizerBase, *, keep_failed_input: bool = False, **options: Any
    ) -> CheckedRewriter:
        """`rewriter`, with each rewrite's status."""
        rewrite = self.rewriter(tokenizer, **options)
        judge = getattr(rewrite, "judge", None) or self.style_judge(tokenizer)  # its own may remember its readings
        check = StatusCheck(judge, self.status_limits, by_sentence=not self.cuts_texts)

        def rewrite_and_check(requests: Sequence[Request]) -> list[list[CheckedRewrite]]:
            found = rewrite(requests)
            rows = [(row.text, each.text, row.target) for row, own in zip(requests, found, strict=True) for each in own]
            statuses = iter(check(*zip(*rows, strict=True)) if rows else ())

            def checked(request: Request, rewrite: Rewrite, status: Status) -> CheckedRewrite:
                given_back = keep_failed_input and status == "failed"
                return CheckedRewrite(request.text if given_back else rewrite.text, rewrite.score, status)

            return [
                [checked(row, each, next(statuses)) for each in own] for row, own in zip(requests, found, strict=True)
            ]

        return rewrite_and_check

    def splitter(self, tokenizer: PreTrainedTokenizerBase) -> Callable[[str], list[str]]:
        """Gives the pieces in which the encoder reads a text."""
        return lambda text: [text]

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        """For each row, a matrix of all the vectors that the decoder sees of it."""
        raise NotImplementedError

    def for_inference(self, bf16: bool = False) -> Self:
        """Any speed-up that rules out further training."""
        return self
