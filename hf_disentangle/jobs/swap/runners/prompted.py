"""Language models that are asked a question: at an endpoint, on this machine, or behind a function."""

from abc import abstractmethod
from pathlib import Path
from random import Random
from typing import Any

from ....errors import UsageError
from ....reports.provenance import revision_of
from ..answers import UNREADABLE, Answer
from ..asking.endpoint import Endpoint
from ..asking.question import TEXT, Question, filled, text_or_file
from ..asking.replies import Reply, ReplyReader, reader_of
from ..calls import ModelCalls, ParallelCalls
from ..scorers import AskedScorer
from .base import GivenModel, Runner, code_of

DEFAULT_ANSWERS = ("yes", "no")
READ = "Its answers' probabilities were used where it gave them, and else its words"


def question_of(given: GivenModel) -> Question:
    args = given.args
    system_prompt = text_or_file(args.system_prompt, "--system_prompt", args.encoding) if args.system_prompt else ""
    question = Question(text_or_file(args.ask, "--ask", args.encoding), system_prompt)
    question.check_queries(bool(given.queries))
    return question


class PromptedRunner(Runner):
    """An input is a query and a text. The replies are kept as they came, and read afresh by each run."""

    asks = is_paid = True

    @abstractmethod
    def calls(self, given: GivenModel, question: Question, reader: ReplyReader) -> ModelCalls: ...

    def stage(self, given: GivenModel) -> AskedScorer:
        args, question = given.args, question_of(given)
        if TEXT not in question.template:
            raise UsageError(f"Put {TEXT} into --ask, where each text goes.")
        reader = reader_of(args.answers or DEFAULT_ANSWERS, has_threshold=args.threshold is not None)

        def answer(reply: Any, text: str) -> Answer:
            if isinstance(reply, str):
                return reader(Reply(reply), text)
            return reader(Reply(*reply), text) if isinstance(reply, list | Reply) else Answer(gap=UNREADABLE)

        return AskedScorer(self.calls(given, question, reader), given.feed(), labels=reader.labels, answer=answer)


def settings_of(given: GivenModel, question: Question) -> list[Any]:
    return [question.template, question.system_prompt, float(given.args.temperature), given.args.max_answer_tokens]


class EndpointRunner(PromptedRunner):
    method = f"a chat model at an endpoint, with the owner's question. {READ}"

    def takes(self, given: GivenModel) -> bool:
        if given.args.endpoint and not isinstance(given.model, str):
            raise UsageError(f"With --endpoint, give a model's name there, and not {given.name}.")
        return bool(given.args.endpoint)

    def calls(self, given: GivenModel, question: Question, reader: ReplyReader) -> ModelCalls:
        args = given.args
        endpoint = Endpoint(str(args.endpoint), given.model, args.temperature, args.max_answer_tokens, args.timeout)
        calls = ParallelCalls(
            lambda pairs: [endpoint(question.messages(*pair)) for pair in pairs], given.name, 1, given.progress
        )
        calls.at_once, calls.stop, calls.limit = args.parallel, endpoint.stop, given.limit
        return given.kept(calls, [endpoint.url, endpoint.model, *settings_of(given, question)], lasting=True)


class GeneratorRunner(PromptedRunner):
    method = f"a text generator, with the owner's question in its chat template if it has one. {READ}"

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("generator")

    def calls(self, given: GivenModel, question: Question, reader: ReplyReader) -> ModelCalls:
        import torch

        from ..asking.generator import Generator, load_generator

        args, is_stored = given.args, isinstance(given.model, str | Path)
        if is_stored:
            model, tokenizer = load_generator(str(given.model), args.device, args.trust_remote_code)
        else:
            model, tokenizer = given.network()
        generator = Generator(model, tokenizer, reader, args.temperature, args.max_answer_tokens)
        seeds = Random(args.seed)

        def replies(pairs: list[tuple[str, str]]) -> list[Reply]:
            with torch.random.fork_rng():
                torch.manual_seed(seeds.getrandbits(32))
                return generator([question.messages(*pair) for pair in pairs])

        calls = given.calls(replies)
        if not is_stored or not (revision := revision_of(given.model)):
            return calls  # weights in memory may be others by the next run, and cost nothing to ask again
        setup = [model.config.to_json_string(), model.generation_config.to_json_string(), str(model.dtype)]
        prompt = generator.prompt_of(question.messages("", ""))  # which stands for the tokenizer and its template
        # A reply stops at its answer, so it holds for these answers alone.
        identity = [revision, *setup, prompt, sorted(args.answers), args.seed, *settings_of(given, question)]
        return given.kept(calls, identity, lasting=True)


class PromptedFunctionRunner(PromptedRunner):
    method = "a function that the owner supplied, which got the owner's question and replied in words"

    def takes(self, given: GivenModel) -> bool:
        return given.kind is None and callable(given.model)

    def calls(self, given: GivenModel, question: Question, reader: ReplyReader) -> ModelCalls:
        if question.system_prompt or given.args.temperature:
            raise UsageError(f"{given.name} sets its own system prompt and temperature. Leave ours out.")

        def replies(pairs: list[tuple[str, str]]) -> list[Any]:
            return [given.model(filled(question.template, query=query, text=text)) for query, text in pairs]

        return given.kept(given.calls(replies, 1), [given.name, code_of(given.model), question.template], lasting=False)
