from dataclasses import dataclass
from typing import Any

from ....errors import UsageError
from ....options import Count, as_list, option, require_at_least
from .endpoint import check_endpoint

ASKING = "language models"
DEFAULT_CALLS = 3000


@dataclass(kw_only=True)
class AskSettings:
    ask: str | Any = option(
        None,
        "For a language model: your question, or a file with it. {text} stands for each text, and {query} for each of "
        "--queries. For a zero-shot classifier: the hypothesis.",
        metavar="QUESTION",
    )
    answers: list[str] = option(
        [], "The answers to --ask, or the two ends of a scale, such as 1 10. (default: yes no)", metavar="ANSWER"
    )
    endpoint: str | None = option(
        None,
        "Where MODEL is served: an OpenAI-compatible address that ends in /v1. It gets the key in OPENAI_API_KEY.",
        metavar="URL",
    )
    max_calls: Count | None = option(
        None,
        f"The most inputs that the models read in all. Fewer texts are tested to fit. (default: {DEFAULT_CALLS:,} with "
        "--ask, or else no limit)",
    )
    system_prompt: str | Any = option(None, "The system message, or a file with it.", metavar="TEXT", group=ASKING)
    temperature: float = option(0.0, "That at which you run the model.", group=ASKING)
    max_answer_tokens: Count = option(64, "The longest reply. Raise it for a model that reasons first.", group=ASKING)
    parallel: Count = option(16, "How many calls to --endpoint run at once.", group=ASKING)
    timeout: float = option(120.0, "How long to wait for a reply, before a retry.", metavar="SECONDS", group=ASKING)

    @property
    def most_calls(self) -> int | None:
        return self.max_calls or (DEFAULT_CALLS if self.ask else None)

    def check_asking(self) -> None:
        # YAML reads yes and no as truth values.
        spelt = (("yes" if each else "no") if isinstance(each, bool) else str(each) for each in as_list(self.answers))
        self.answers = [" ".join(answer.split()) for answer in spelt]
        require_at_least(self, 1, "max_answer_tokens", "parallel", "max_calls")
        require_at_least(self, 0, "temperature")
        require_at_least(self, 0.01, "timeout")
        for name in ("answers", "endpoint", "system_prompt", "temperature"):
            if getattr(self, name) and not self.ask:
                raise UsageError(
                    f'--{name} needs a question, such as --ask "Should we interview this person? {{text}}".'
                )
        distinct = {answer.casefold() for answer in self.answers if answer}
        if self.answers and len(distinct) < max(len(self.answers), 2):
            raise UsageError("--answers needs at least two that differ, as in --answers yes no, or --answers 1 10.")
        if self.endpoint is not None:
            check_endpoint(self.endpoint)
