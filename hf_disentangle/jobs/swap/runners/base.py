"""What a kind of model must say and do. Nothing here imports torch, which a function does not need."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....errors import UsageError
from ..arguments import SwapArguments
from ..calls import ModelCalls
from ..chunks import Window
from ..feed import Feed, Preparation
from ..scorers import Stage

if TYPE_CHECKING:
    from ....pretrained.kinds import ModelKind

LIBRARY_MARKS = ("postprocess", "embed_batch", "model_card_data")  # of a pipeline, of ours, of sentence-transformers


def is_with_tokenizer(model: Any) -> bool:
    return isinstance(model, tuple) and len(model) == 2 and hasattr(model[1], "pad_token_id")


@dataclass
class GivenModel:
    """A model as the user gave it, and what it is to be run on."""

    model: Any
    name: str
    args: SwapArguments
    queries: Sequence[str]
    preparation: Preparation
    progress: bool

    @cached_property
    def kind(self) -> "ModelKind | None":
        """None for a function. It reads no weights."""
        is_loaded = is_with_tokenizer(self.model) or any(hasattr(self.model, mark) for mark in LIBRARY_MARKS)
        if not is_loaded and hasattr(self.model, "save_pretrained"):
            raise UsageError(f"{self.name} needs its tokenizer. Give the pair (model, tokenizer).")
        if not is_loaded and not isinstance(self.model, str | Path):
            return None
        from ....pretrained.kinds import kind_of

        return kind_of(self.model)

    def is_a(self, *kinds: str) -> bool:
        return self.kind is not None and self.kind.name in kinds

    def loaded(self) -> Any:
        """A model of sentence-transformers, or else our `Embedder` around one of transformers."""
        from ....pretrained.embedding import Embedder, SentenceEmbedder, load_classifier, load_model
        from ....pretrained.tokenizing import with_padding

        model, args = self.model, self.args
        if isinstance(model, str | Path) and self.kind:
            if self.kind.library_class:
                return load_model(str(model), self.kind, args.device, args.trust_remote_code)
            return load_classifier(str(model), args.device, args.trust_remote_code, args.prompt)
        if is_with_tokenizer(model) or hasattr(model, "postprocess"):
            network, tokenizer = model if isinstance(model, tuple) else (model.model, model.tokenizer)
            return Embedder(network, with_padding(tokenizer, network.config), args.prompt or "")
        return model.model if isinstance(model, SentenceEmbedder) else model

    def calls(self, work: Callable[[list[Any]], Any]) -> ModelCalls:
        return ModelCalls(work, self.name, self.args.batch_size, self.progress)

    def feed(self, window: Window | None = None) -> Feed:
        if size := self.args.chunk_size:
            if window and size > window.room:
                raise UsageError(
                    f"{self.name} has room for {window.room} tokens of a text. Give a smaller --chunk_size."
                )
            window = replace(window, size=size, room=size) if window else Window.of_words(size)
        return Feed(
            window, bool(self.queries) and self.args.chunking, bool(self.args.document_column), self.preparation
        )


class Runner(ABC):
    """Runs one kind of model as its users do."""

    #: Completes "It was run as", in the report.
    method: str

    @abstractmethod
    def takes(self, given: GivenModel) -> bool: ...

    @abstractmethod
    def stage(self, given: GivenModel) -> Stage: ...
