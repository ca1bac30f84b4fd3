"""All that the pipeline, the commands and the audit ask of a style model, whatever its kind."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Self

from torch import Tensor
from transformers import PreTrainedTokenizerBase


class Request(NamedTuple):
    text: str
    target: int
    source: int | None = None  # the text's own style, for an encoder that reads it


class Rewrite(NamedTuple):
    text: str
    score: float | None = None  # from a model that ranks: higher is better, among one text's rewrites


#: Gives each request's rewrites, the best first.
Rewriter = Callable[[Sequence[Request]], list[list[Rewrite]]]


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

    @property
    def reads_style(self) -> bool:
        """Whether its encoder needs each text's own style."""
        return False

    def rewriter(
        self, tokenizer: PreTrainedTokenizerBase, *, tidy: bool = False, num_return_sequences: int = 1
    ) -> Rewriter:
        """A kind adds options of its own. `tidy` asks one that writes freely for a single line that does not run on."""
        raise NotImplementedError

    def splitter(self, tokenizer: PreTrainedTokenizerBase) -> Callable[[str], list[str]]:
        """Gives the pieces in which the encoder reads a text."""
        return lambda text: [text]

    def states_seen(self, input_ids: Tensor, attention_mask: Tensor, source_style_ids: Tensor) -> Sequence[Tensor]:
        """For each row, a matrix of all the vectors that the decoder sees of it."""
        raise NotImplementedError

    def for_inference(self, bf16: bool = False) -> Self:
        """Any speed-up that rules out further training."""
        return self
