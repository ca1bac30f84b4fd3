"""The kinds of model that the swap test runs. A new one is a file with a `Runner`, and a line in `RUNNERS`."""

from .base import Runner
from .classifier import ClassifierRunner
from .encoder import EncoderRunner
from .function import FunctionRunner
from .prompted import EndpointRunner, GeneratorRunner, PromptedFunctionRunner
from .reranker import RerankerRunner
from .sparse import SparseRunner
from .zero_shot import ZeroShotRunner

#: The first that takes a model runs it.
RUNNERS: list[Runner] = [
    EndpointRunner(),
    GeneratorRunner(),
    PromptedFunctionRunner(),
    ZeroShotRunner(),
    FunctionRunner(),
    EncoderRunner(),
    SparseRunner(),
    RerankerRunner(),
    ClassifierRunner(),
]
