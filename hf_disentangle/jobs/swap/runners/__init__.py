"""The kinds of model that the swap test runs. A new one is a file with a `Runner`, and a line in `RUNNERS`."""

from .base import Runner
from .classifier import ClassifierRunner
from .encoder import EncoderRunner
from .function import FunctionRunner
from .reranker import RerankerRunner
from .sparse import SparseRunner

#: The first that takes a model runs it.
RUNNERS: list[Runner] = [
    FunctionRunner(),
    EncoderRunner(),
    SparseRunner(),
    RerankerRunner(),
    ClassifierRunner(),
]
