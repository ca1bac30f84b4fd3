"""A tagger's opinion of each word: a person's name, another name, or neither."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import regex
from tqdm.auto import tqdm

from ..data.hub_access import offline_if_unreachable
from ..errors import UsageError, first_line, listed
from ..pretrained.batching import batches_of_tokens
from .tokens import Tokens

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

    from .small_tagger import SmallTagger

BUILT_IN = "builtin"
DEFAULT_TAGGER = BUILT_IN
PERSON, THING = 0, 1  # the columns of a text's tags
LIKELY = 0.5
Tagging = Callable[[Sequence[Tokens]], list[np.ndarray]]
WINDOW, OVERLAP, BATCH_TOKENS = 256, 32, 2048
# A tokenizer drops line breaks, and would run a CV's name into the heading below it.
LINE_END = regex.compile(r"(?<=[\w)])[\r\n](?!\n?\p{Ll})")


class NameTagger:
    """Ours, or any token classifier with a label such as `B-PER` or `PERSON`. It is loaded when it is first needed."""

    def __init__(self, name: str = DEFAULT_TAGGER, device: str | None = None, progress: bool = False) -> None:
        self.name, self.device, self.progress = name, device, progress

    def __call__(self, texts: Sequence[Tokens]) -> list[np.ndarray]:
        """For each text, a row for each token: the probabilities of `PERSON` and `THING`."""
        import torch

        tags = [np.zeros((len(text), 2), np.float32) for text in texts]
        if any(texts):
            with torch.inference_mode():
                (self.tag_by_ours if self.name == BUILT_IN else self.tag_by_classifier)(texts, tags)
        return tags

    def tag_by_ours(self, texts: Sequence[Tokens], tags: list[np.ndarray]) -> None:
        windows = [(rows, window) for text, rows in zip(texts, tags, strict=True) for window in self.ours.windows(text)]
        for batch in self.batches([len(window.pieces) for _, window in windows]):
            chances = self.ours([windows[each][1] for each in batch]).softmax(-1)[..., :2].float().cpu().numpy()
            for (rows, window), read in zip((windows[each] for each in batch), chances, strict=True):
                part = rows[window.words.start : window.words.stop]
                np.maximum(part, read[window.starts], out=part)  # windows may overlap

    def tag_by_classifier(self, texts: Sequence[Tokens], tags: list[np.ndarray]) -> None:
        model, tokenizer, columns = self.classifier
        windows = tokenizer(
            [LINE_END.sub(".", text.text).encode(errors="replace").decode() for text in texts],
            truncation=True,
            max_length=WINDOW,
            stride=OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        ids, owners = windows["input_ids"], windows["overflow_to_sample_mapping"]
        starts = [{start: index for index, (start, _) in enumerate(text.spans)} for text in texts]
        for batch in self.batches(list(map(len, ids))):
            inputs = tokenizer.pad({"input_ids": [ids[each] for each in batch]}, padding_side="right")
            logits = model(**inputs.convert_to_tensors("pt").to(model.device)).logits
            for window, read in zip(batch, logits.float().softmax(-1).cpu().numpy() @ columns, strict=True):
                owner, seen = owners[window], set[int]()
                for (start, end), row in zip(windows["offset_mapping"][window], read, strict=False):
                    # A word has the tag of its first piece, which is the one that taggers are trained on.
                    index = starts[owner].get(start + texts[owner].text[start : start + 1].isspace())
                    if end > start and index is not None and index not in seen:
                        seen.add(index)
                        tags[owner][index] = max(tags[owner][index], row, key=np.sum)  # windows overlap

    def batches(self, lengths: list[int]) -> Iterator[list[int]]:
        with tqdm(desc="Finding names", total=len(lengths), leave=False, disable=not self.progress) as bar:
            for batch in batches_of_tokens(dict(enumerate(lengths)), BATCH_TOKENS):
                yield batch
                bar.update(len(batch))

    @cached_property
    def ours(self) -> "SmallTagger":
        from ..devices import choose_device
        from .small_tagger import BASE, SmallTagger

        with loading(BASE):
            return SmallTagger().adapted().to(choose_device(self.device))

    @cached_property
    def classifier(self) -> "tuple[PreTrainedModel, PreTrainedTokenizerBase, np.ndarray]":
        """With a matrix that sums its labels' probabilities into our two columns."""
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        from ..devices import choose_device

        with loading(self.name):
            model, loaded = AutoModelForTokenClassification.from_pretrained(self.name, output_loading_info=True)
            tokenizer = AutoTokenizer.from_pretrained(self.name)
        if loaded["missing_keys"]:
            raise UsageError(f"{self.name} was not trained to tag words. Give --tagger one that finds named entities.")
        labels = [model.config.id2label[index].upper() for index in range(model.config.num_labels)]
        person = np.array([regex.search(r"(^|[-_])PER(S|SON)?$", label) is not None for label in labels])
        if not person.any():
            raise UsageError(f"The tagger {self.name} has no label for a person, only {listed(labels)}. Give another.")
        columns = np.stack([person, ~person & (np.array(labels) != "O")], 1).astype(np.float32)
        return model.to(choose_device(self.device)).eval(), tokenizer, columns


@contextmanager
def loading(name: str) -> Iterator[None]:
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # most taggers come with an unused pooler, and loading would warn of it
    try:
        with offline_if_unreachable():
            yield
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot load {name} for the tagger, which finds names: {first_line(error)} Give another with "
            "--tagger, or give the names with --name_column or a {name} slot."
        ) from error
    finally:
        logging.set_verbosity(verbosity)


def tagging_of(tagger: str | Tagging | None, device: str | None = None, progress: bool = False) -> Tagging | None:
    if not isinstance(tagger, str):
        return tagger
    return None if tagger.lower() == "none" else NameTagger(tagger, device, progress)
