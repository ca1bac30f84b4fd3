"""A pretrained tagger's opinion of each word: a person's name, another name, or neither."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import regex
from tqdm.auto import tqdm

from ..data.hub_access import offline_if_unreachable
from ..errors import UsageError, first_line, listed
from .tokens import Tokens

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

DEFAULT_TAGGER = "dslim/bert-base-NER-uncased"
PERSON, THING = 0, 1  # the columns of a text's tags
WINDOW, OVERLAP, BATCH_TOKENS = 256, 32, 2048
# A tokenizer drops line breaks, and would run a CV's name into the heading below it.
LINE_END = regex.compile(r"(?<=[\w)])[\r\n](?!\n?\p{Ll})")


class NameTagger:
    """Any token classifier with a label such as `B-PER` or `PERSON`. It is loaded when it is first needed."""

    def __init__(self, name: str = DEFAULT_TAGGER, device: str | None = None, progress: bool = False) -> None:
        self.name, self.device, self.progress = name, device, progress
        self.parts: tuple[PreTrainedModel, PreTrainedTokenizerBase, np.ndarray] | None = None

    def load(self) -> "tuple[PreTrainedModel, PreTrainedTokenizerBase, np.ndarray]":
        from transformers import AutoModelForTokenClassification, AutoTokenizer, logging

        from ..devices import choose_device

        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # most taggers come with an unused pooler, and loading would warn of it
        try:
            with offline_if_unreachable():
                model, loaded = AutoModelForTokenClassification.from_pretrained(self.name, output_loading_info=True)
                tokenizer = AutoTokenizer.from_pretrained(self.name)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot load the tagger {self.name}, which finds names: {first_line(error)} Give another with "
                "--tagger, or give the names with --name_column or a {name} slot."
            ) from error
        finally:
            logging.set_verbosity(verbosity)
        if loaded["missing_keys"]:
            raise UsageError(f"{self.name} was not trained to tag words. Give --tagger one that finds named entities.")
        labels = [model.config.id2label[index].upper() for index in range(model.config.num_labels)]
        person = np.array([regex.search(r"(^|[-_])PER(S|SON)?$", label) is not None for label in labels])
        if not person.any():
            raise UsageError(f"The tagger {self.name} has no label for a person, only {listed(labels)}. Give another.")
        columns = np.stack([person, ~person & (np.array(labels) != "O")], 1).astype(np.float32)
        return model.to(choose_device(self.device)).eval(), tokenizer, columns

    def __call__(self, texts: Sequence[Tokens]) -> list[np.ndarray]:
        """For each text, a row for each token: the probabilities of `PERSON` and `THING`."""
        import torch

        tags = [np.zeros((len(text), 2), np.float32) for text in texts]
        if not texts:
            return tags
        model, tokenizer, columns = self.parts = self.parts or self.load()
        windows = tokenizer(
            [LINE_END.sub(".", text.text) for text in texts],
            truncation=True,
            max_length=WINDOW,
            stride=OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        ids, owners = windows["input_ids"], windows["overflow_to_sample_mapping"]
        waiting = sorted(range(len(ids)), key=lambda window: -len(ids[window]))
        with tqdm(desc="Finding names", total=len(waiting), leave=False, disable=not self.progress) as bar:
            while waiting:
                size = BATCH_TOKENS // len(ids[waiting[0]])
                batch, waiting = waiting[:size], waiting[size:]
                inputs = tokenizer.pad({"input_ids": [ids[each] for each in batch]}, padding_side="right")
                with torch.inference_mode():
                    logits = model(**inputs.convert_to_tensors("pt").to(model.device)).logits
                for window, read in zip(batch, logits.float().softmax(-1).cpu().numpy() @ columns, strict=True):
                    note_tags(tags[owners[window]], texts[owners[window]], windows["offset_mapping"][window], read)
                bar.update(len(batch))
        return tags


def note_tags(tags: np.ndarray, text: Tokens, offsets: Sequence[tuple[int, int]], read: np.ndarray) -> None:
    """A word has the tag of its first piece, which is the one that taggers are trained on."""
    starts = {start: index for index, (start, _) in enumerate(text.spans)}
    for (start, end), row in zip(offsets, read, strict=False):
        index = starts.pop(start + text.text[start : start + 1].isspace(), None) if end > start else None
        if index is not None and row.sum() > tags[index].sum():  # windows overlap
            tags[index] = row
