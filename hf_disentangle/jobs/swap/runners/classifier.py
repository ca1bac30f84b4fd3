from ....errors import UsageError
from ..chunks import Window
from ..scorers import TextScorer
from .base import GivenModel, Runner


class ClassifierRunner(Runner):
    method = "a classifier, as the text-classification pipeline runs it"

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("classifier", "scorer")

    def stage(self, given: GivenModel) -> TextScorer:
        if given.queries:
            raise UsageError(f"{given.name} is a classifier, and reads no query. Leave out --queries.")
        embedder = given.loaded()
        problem = getattr(embedder.model.config, "problem_type", None)
        return TextScorer(
            given.calls(lambda texts: [row.probabilities for row in embedder.embed_batch(texts)]),
            given.feed(Window.of_model(embedder.tokenize.tokenizer, embedder.tokenize.limit, [embedder.prompt])),
            multi_label=problem == "multi_label_classification",
            regression=problem == "regression",
        )
