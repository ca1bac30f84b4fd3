"""What a kind of model must say and do. Nothing here imports torch, which a function does not need."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any

from ....errors import UsageError
from ..answer_store import AnswerStore
from ..arguments import SwapArguments
from ..calls import CallLimit, ModelCalls
from ..chunks import Window
from ..feed import Feed, Preparation
from ..scorers import Stage

if TYPE_CHECKING:
    from ....pretrained.kinds import ModelKind

LIBRARY_MARKS = ("postprocess", "embed_batch", "model_card_data")  # of a pipeline, of ours, of sentence-transformers


def is_with_tokenizer(model: Any) -> bool:
    return isinstance(model, tuple) and len(model) == 2 and hasattr(model[1], "pad_token_id")


def code_of(model: Any) -> Any:
    """What can be seen of which function this is. What it calls and the values that it reads cannot."""
    if isinstance(model, CodeType):
        constants = [code_of(each) if isinstance(each, CodeType) else each for each in model.co_consts]
        spelt = [sorted(map(repr, each)) if isinstance(each, frozenset) else repr(each) for each in constants]
        return [model.co_code.hex(), model.co_names, spelt]
    code = getattr(inspect.unwrap(getattr(model, "func", model)), "__code__", None)
    return code_of(code) if code else type(model).__qualname__


@dataclass
class GivenModel:
    """A model as the user gave it, and what it is to be run on."""

    model: Any
    name: str
    args: SwapArguments
    queries: Sequence[str]
    preparation: Preparation
    progress: bool
    limit: CallLimit
    output_dir: str | Path | None

    @property
    def is_loaded(self) -> bool:
        return is_with_tokenizer(self.model) or any(hasattr(self.model, mark) for mark in LIBRARY_MARKS)

    @cached_property
    def kind(self) -> "ModelKind | None":
        """None for a function. It reads no weights."""
        if not self.is_loaded and hasattr(self.model, "save_pretrained"):
            raise UsageError(f"{self.name} needs its tokenizer. Give the pair (model, tokenizer).")
        if not self.is_loaded and not isinstance(self.model, str | Path):
            return None
        from ....pretrained.kinds import kind_of

        return kind_of(self.model)

    def is_a(self, *kinds: str) -> bool:
        return self.kind is not None and self.kind.name in kinds

    def loaded(self) -> Any:
        """A model of sentence-transformers, or else our `Embedder` around one of transformers."""
        from ....pretrained.embedding import Embedder, SentenceEmbedder, load_model
        from ....pretrained.tokenizing import with_padding

        model, args = self.model, self.args
        if isinstance(model, str | Path) and self.kind:
            return load_model(str(model), self.kind, args.device, args.trust_remote_code, args.prompt)
        if is_with_tokenizer(model) or hasattr(model, "postprocess"):
            network, tokenizer = self.network()
            return Embedder(network, with_padding(tokenizer, network.config), args.prompt or "")
        return model.model if isinstance(model, SentenceEmbedder) else model

    def network(self) -> tuple[Any, Any]:
        """A loaded model and its tokenizer."""
        return self.model if isinstance(self.model, tuple) else (self.model.model, self.model.tokenizer)

    def calls(self, work: Callable[[list[Any]], Any], batch_size: int | None = None) -> ModelCalls:
        calls = ModelCalls(work, self.name, batch_size or self.args.batch_size, self.progress)
        calls.limit = self.limit
        return calls

    def kept(self, calls: ModelCalls, identity: Any, lasting: bool) -> ModelCalls:
        """With their answers in the output folder, where there is one."""
        if self.output_dir is not None:
            calls.store = AnswerStore(self.output_dir, identity, lasting)
        return calls

    def feed(self, window: Window | None = None) -> Feed:
        if size := self.args.chunk_size:
            if window and size > window.room:
                raise UsageError(
                    f"{self.name} has room for {window.room} tokens of a text. Give a smaller --chunk_size."
                )
            window = replace(window, size=size, room=size) if window else Window.of_words(size)
        chunking = bool(self.queries) and self.args.chunking and not self.args.ask
        return Feed(window, chunking, bool(self.args.document_column), self.preparation)


class Runner(ABC):
    """Runs one kind of model as its users do."""

    #: Completes "It was run as", in the report.
    method: str
    #: Whether it is for --ask, and whether a call may cost money, so that the calls are announced.
    asks = is_paid = False

    def suits(self, given: GivenModel) -> bool:
        return self.asks == bool(given.args.ask) and self.takes(given)

    @abstractmethod
    def takes(self, given: GivenModel) -> bool: ...

    @abstractmethod
    def stage(self, given: GivenModel) -> Stage: ...
