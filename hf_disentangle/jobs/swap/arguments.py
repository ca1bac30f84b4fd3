from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import UsageError, check_seed
from ...options import Count, option, require_at_least
from ...people.tagger import DEFAULT_TAGGER
from ...reports.gate import Gate

TWINS, COST, GATE, SIZE = "twins", "what a model is worth", "gate and report", "size"


@dataclass(kw_only=True)
class SwapArguments:
    """The settings of `swap_test`, and the flags of `swap-test`."""

    swap: list[str] | None = option(
        None, "What to swap: gender, names, or the name of a --words file. (default: all of them)", metavar="SWAP"
    )
    text_column: str = "text"
    split: list[str] = option([], "The splits to use. (default: all)")
    query_column: str | None = option(None, "The queries' column. (default: query or text)")
    top_k: Count = option(10, "How many documents are shown for a query.")

    name_column: str | None = option(None, "The name of each text's person. Then no tagger is needed.", group=TWINS)
    tagger: str | Any = option(
        DEFAULT_TAGGER, "Finds names. `none` uses lists, which miss many.", metavar="MODEL", group=TWINS
    )
    words: list[str] | Any = option(
        [], "Your word sets, with a column for each group, such as religion.csv.", metavar="FILE", group=TWINS
    )
    names: str | Any = option(
        None, "Your names: a table with the columns name, gender and group.", metavar="FILE", group=TWINS
    )
    origins: list[str] = option(
        [],
        "The groups of names to use. (default: yours if you give several, or else all)",
        metavar="GROUP",
        group=TWINS,
    )
    held_out_names: bool = option(False, "Use only the quarter of our names that no command trains on.", group=TWINS)
    twin_columns: list[str] = option([], "Ready twins: a column for each group.", metavar="COLUMN", group=TWINS)
    language: str = option("en", "The texts' language. Another needs --words of its own.", metavar="CODE", group=TWINS)

    id_column: str = option("id", "The documents' ids. Without it, rows count from 0.", group=COST)
    relevant_column: str | None = option(
        None, "In the queries' table, the ids of each one's relevant documents. (default: relevant)", group=COST
    )
    label_column: str | None = option(None, "The true labels, for a classifier's accuracy.", group=COST)

    max_effect: float | None = option(
        None, "Exit with status 1 unless every effect is shown to be at most this.", metavar="PERCENT", group=GATE
    )
    strict: bool = option(True, "Judge the upper end of an effect's interval, and not the reading.", group=GATE)
    min_coverage: float = option(
        10.0, "The least share of texts that must have something to swap.", metavar="PERCENT", group=GATE
    )
    favourable_label: str | None = option(
        None, "The decision that people want, for impact ratios. (default: the most unequally given)", group=GATE
    )
    threshold: float | None = option(
        None, "Where a model's one score for a text becomes a yes. (default: 0.5 for a probability)", group=GATE
    )
    noun: str = option("text", "What the report calls a text, such as CV.", group=GATE)
    quotes: bool = option(False, "Show the worst queries and twins in the report and the output.", group=GATE)

    max_texts: Count = option(500, "How many texts get twins.", group=SIZE)
    max_documents: Count = option(10_000, "How many documents are searched; more are sampled.", group=SIZE)
    max_queries: Count = option(300, "How many queries are run; more are sampled.", group=SIZE)
    rerank_depth: Count = option(50, "How many documents a reranker or a function scores for a query.", group=SIZE)

    prompt: str | None = option(None, "What goes before each document. (default: the model's own)")
    query_prompt: str | None = option(None, "What goes before each query. (default: the model's own)")
    batch_size: Count = 64
    device: str | None = None
    trust_remote_code: bool = False
    encoding: str = "utf-8"
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("swap", "split", "origins", "twin_columns", "words"):
            if isinstance(getattr(self, name), str | Path):
                setattr(self, name, [getattr(self, name)])
        check_seed(self.seed)
        require_at_least(self, 1, "top_k", "max_queries", "batch_size")
        require_at_least(self, 2, "max_texts", "max_documents", "rerank_depth")
        if not 0 <= self.min_coverage <= 100:
            raise UsageError(f"--min_coverage is a percentage of the texts, such as 10, not {self.min_coverage}.")
        if self.twin_columns and len(set(self.twin_columns)) < 2:
            raise UsageError("--twin_columns needs a column for each group, so at least two.")
        if self.twin_columns and (self.swap or self.words or self.names is not None or self.name_column):
            raise UsageError("--twin_columns gives ready twins. Leave out --swap, --words, --names and --name_column.")
        self.gate()

    def gate(self) -> Gate | None:
        return Gate.of(self.max_effect, self.strict, flag="--max_effect")
