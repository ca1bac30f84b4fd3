"""Whether a text is in its target style."""

import logging
from collections.abc import Sequence

import numpy as np

from ..data.labels import LabelSet
from ..devices import choose_device
from ..errors import UsageError, first_line
from ..pretrained.tokenizing import CountingTokenizer, with_padding
from .words import fasttext_file, has_fasttext, words

logger = logging.getLogger(__name__)

NO_FASTTEXT = "The style accuracy needs fastText, or a classifier of your own. Run `pip install fasttext-community`."
FEWEST_UPDATES = 100_000  # fastText needs about this many to settle, however small the corpus


class FastTextClassifier:
    def __init__(self, texts: Sequence[str], labels: Sequence[object], seed: int = 0) -> None:
        if not has_fasttext():
            raise UsageError(NO_FASTTEXT)
        import fasttext

        if len(texts) != len(labels):
            raise UsageError(f"There are {len(texts):,} training texts but {len(labels):,} labels. Give one per text.")
        self.labels = LabelSet.of(labels, "train_labels")
        ids = self.labels.ids(labels, "train_labels")
        # fastText reads its file in order, and corpora are often sorted by label.
        order = np.random.default_rng(seed).permutation(len(texts))
        with fasttext_file(f"__label__{ids[i]} {' '.join(words(texts[i]))}" for i in order if ids[i] >= 0) as path:
            epochs = max(5, FEWEST_UPDATES // len(texts))
            self.model = fasttext.train_supervised(
                path, wordNgrams=2, dim=16, bucket=400_000, lr=0.2, epoch=epochs, thread=1, seed=seed, verbose=0
            )

    def __call__(self, texts: Sequence[str]) -> list[str]:
        predicted, _ = self.model.predict([" ".join(words(text)) for text in texts])
        return [self.labels[int(best[0].removeprefix("__label__"))] for best in predicted]


class PretrainedClassifier:
    def __init__(self, name: str, device: str | None = None) -> None:
        from transformers import pipeline

        try:
            self.pipeline = pipeline("text-classification", model=name, device=choose_device(device))
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot load the classifier {name}: {first_line(error)} Check its name.") from error
        tokenizer = with_padding(self.pipeline.tokenizer, self.pipeline.model.config)
        self.tokenize = CountingTokenizer(tokenizer, self.pipeline.model)
        self.labels = LabelSet(self.pipeline.model.config.id2label.values())

    def __call__(self, texts: Sequence[str]) -> list[str]:
        settings = {"batch_size": 32, "truncation": True, "max_length": self.tokenize.limit}
        return [best["label"] for best in self.pipeline(self.tokenize.count(list(texts)), **settings)]


def default_classifier(texts: Sequence[str], labels: Sequence[object], seed: int) -> FastTextClassifier | None:
    """For a command that has other figures to give."""
    if has_fasttext():
        return FastTextClassifier(texts, labels, seed)
    logger.warning(NO_FASTTEXT)
    return None


def style_accuracy(
    classifier: FastTextClassifier | PretrainedClassifier, texts: Sequence[str], targets: Sequence[object]
) -> float:
    """The percentage of texts that the classifier puts in their target style. An empty text is in none."""
    wanted = classifier.labels.ids(targets, "the targets, for this classifier")
    predicted = classifier.labels.ids(classifier(texts), "the predictions")
    return 100 * float(np.mean([p == w and bool(t.strip()) for p, w, t in zip(predicted, wanted, texts, strict=True)]))
