"""Chooses the prompt that tells a query, which keeps its words, from a document, which is read blind."""

from collections.abc import Mapping, Sequence

from ...blinding.examples import Prompts
from ...pretrained.prompts import MARKER

QUERY = "query"


def chosen_prompts(stored: Mapping[str, str], default_name: str | None, given: Sequence[str]) -> Prompts:
    """`stored` are the model's prompts by name, and `given` those that the user puts before texts.

    A model's query prompt serves as it is, unless documents or plain `encode` get it too. Else `MARKER` goes first.
    """
    default = stored.get(default_name or "", "")
    by_hand = [prompt for prompt in given if QUERY in prompt.lower()] if len(given) > 1 else []
    queries = by_hand or [stored.get(QUERY, default)]
    documents = [default, *(text for name, text in stored.items() if name != QUERY)]
    documents += [prompt for prompt in given if prompt not in by_hand]
    # The original's own marker, if it was blinded before, is a query prompt like any other.
    if all(query and not any(document.startswith(query) for document in documents) for query in queries):
        return Prompts(sorted({"", *documents}), queries)
    return Prompts(sorted({"", *documents}), sorted({*queries, *given}), f"{MARKER} ")


def stored_query_prompt(prompts: Prompts, stored: Mapping[str, str], default_name: str | None) -> str:
    """What `encode_query` is to put first."""
    return prompts.marker + stored.get(QUERY, stored.get(default_name or "", ""))
