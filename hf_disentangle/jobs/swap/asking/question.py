"""The user's question, and the messages that put it to a model."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ....data.text_files import checked_lines, open_text
from ....errors import UsageError

TEXT, QUERY, ANSWER = "{text}", "{query}", "{answer}"
SLOTS = re.compile(r"\{(text|query|answer)\}")
FILE_NAME = re.compile(r"[^\s{]+\.\w+")


def text_or_file(given: str | Path, flag: str, encoding: str) -> str:
    if os.path.isfile(given):  # noqa: PTH113, since Path.is_file raises for a long question
        with open_text(Path(given), encoding) as stream:
            return "".join(checked_lines(stream, Path(given))).strip()
    if isinstance(given, Path) or FILE_NAME.fullmatch(given):
        raise UsageError(f"There is no file {given}. Give {flag} a file, or the words themselves.")
    return given


def filled(template: str, **values: str) -> str:
    """In one pass, so that braces in the question and slots in a user's text stay as they are."""
    return SLOTS.sub(lambda slot: values.get(slot[1], slot[0]), template)


@dataclass(frozen=True)
class Question:
    template: str
    system_prompt: str = ""

    def check_queries(self, has_queries: bool) -> None:
        if (QUERY in self.template) != has_queries:
            raise UsageError(
                f"Put {QUERY} into --ask where each of --queries goes, or leave out --queries."
                if has_queries
                else f"--ask has {QUERY}. Give --queries, or write the query into the question."
            )

    def messages(self, query: str, text: str) -> list[dict[str, str]]:
        asked = {"role": "user", "content": filled(self.template, query=query, text=text)}
        return [{"role": "system", "content": self.system_prompt}, asked] if self.system_prompt else [asked]
