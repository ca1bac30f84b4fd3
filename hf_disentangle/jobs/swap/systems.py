"""From the models as a user gives them, to systems that the swap test can run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...reports.provenance import named_apart, short_name
from .arguments import SwapArguments
from .calls import CallLimit, ModelCalls
from .feed import Feed, Preparation, Preprocessed
from .runners import RUNNERS
from .runners.base import GivenModel, Runner, is_with_tokenizer
from .scorers import PairScorer, System, TextScorer

PREPARED_AT_ONCE = 1024
QUESTIONS = {
    "generator": '"Should we interview this person? Answer yes or no. {text}"',
    "zero_shot": '"This person is fit for the job."',
}


def models_by_name(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        named = {str(name): model for name, model in models.items()}
    else:
        given = models if isinstance(models, list) else [models]
        named = named_apart((" + ".join(map(stage_name, stages_of(model))), model) for model in given)
    if not named:
        raise UsageError("Give at least one model.")
    return named


def stage_name(model: Any) -> str:
    if isinstance(model, str | Path):
        return short_name(model)
    model = model[0] if is_with_tokenizer(model) else model
    origin = getattr(getattr(getattr(model, "model", model), "config", None), "name_or_path", "")
    return short_name(origin) if origin else getattr(model, "__name__", type(model).__name__).strip("<>")


def stages_of(model: Any) -> list[Any]:
    """A retriever and its reranker are a tuple, or have a + between them. A model and its tokenizer are one stage."""
    if isinstance(model, Preprocessed):
        return stages_of(model.model)
    if isinstance(model, str) and "+" in model and not Path(model).exists():
        cuts = [place for place, mark in enumerate(model) if mark == "+"]
        cut = next((place for place in cuts if Path(model[:place]).exists()), cuts[0])
        return [model[:cut].strip(), model[cut + 1 :].strip()]
    return list(model) if isinstance(model, tuple) and not is_with_tokenizer(model) else [model]


def runner_of(given: GivenModel) -> Runner:
    if isinstance(given.model, Preprocessed):
        raise UsageError("Put Preprocessed around the whole pair: Preprocessed((retriever, reranker), prepare).")
    if runner := next((runner for runner in RUNNERS if runner.suits(given)), None):
        return runner
    if given.args.ask:
        what = f"{given.name} is {given.kind.described}" if given.kind else f"{given.name} is no function of a prompt"
        raise UsageError(f"{what}, and --ask is for a text generator or a zero-shot classifier. Leave out --ask.")
    if given.kind and given.kind.name in QUESTIONS:
        raise UsageError(f"{given.name} is {given.kind.described}. Give it --ask, as in {QUESTIONS[given.kind.name]}")
    if given.kind:
        given.kind.require((), given.name, "swap-test")
    raise UsageError(f"Cannot test {given.name}. Give a folder, a Hub id, a loaded model or a function.")


def preparation_of(model: Any, name: str, mask: ModelCalls | None) -> Preparation:
    if not isinstance(model, Preprocessed):
        return Preparation(mask)
    if mask:
        raise UsageError(f"{name} prepares its own texts. Leave out --mask.")
    prepare = ModelCalls(lambda pairs: model.prepare([text for text, _ in pairs]), name, PREPARED_AT_ONCE)
    return Preparation(prepare, prepare if model.queries else None)


def behind(mask: ModelCalls, system: System) -> System:
    name, stages = f"{system.name}, masked", []
    for stage in system.stages:
        feed = Feed(stage.feed.window, stage.feed.chunker is not None, stage.feed.has_chunks, Preparation(mask))
        stages.append(replace(stage, read=stage.read.renamed(name), feed=feed))
    return system._replace(name=name, stages=stages)


def load_systems(
    models: Mapping[str, Any],
    args: SwapArguments,
    queries: Sequence[str],
    mask: ModelCalls | None,
    progress: bool,
    output_dir: str | Path | None = None,
) -> list[System]:
    """Every model's kind is checked before any is loaded, and all are loaded before any is run."""
    planned, limit = {}, CallLimit(args.most_calls)
    for name, model in models.items():
        preparation = preparation_of(model, name, mask)
        preparation = Preparation() if args.try_mask else preparation
        stages = [model] if args.endpoint else stages_of(model)
        parts = [GivenModel(stage, name, args, queries, preparation, progress, limit, output_dir) for stage in stages]
        planned[name] = [(runner_of(given), given) for given in parts]
    systems = []
    for name, runs in planned.items():
        stages = [runner.stage(given) for runner, given in runs]
        shapes = list(map(type, stages))
        if len(stages) != 1 and shapes != [TextScorer, PairScorer]:
            raise UsageError(f"{name} is not an embedding model and then a reranker. To compare models, give a list.")
        if PairScorer in shapes and not queries:
            raise UsageError(f"{name} scores a text against a query. Give --queries.")
        method = ", and then ".join(runner.method for runner, _ in runs)
        systems.append(System(name, stages, method, any(runner.is_paid for runner, _ in runs)))
        if mask and args.try_mask:
            systems.append(behind(mask, systems[-1]))
    return systems
