from dataclasses import dataclass
from typing import Any

from ...errors import UsageError, check_seed
from ...options import Count, as_list, option, require_at_least
from ...people.mask_settings import FOUND, GIVEN, HIDDEN, MASK_HELP, MASKS, check_mask
from ...people.tagger import DEFAULT_TAGGER
from ...reports.gate import Gate
from .asking.arguments import AskSettings
from .gate import SwapGate

TWINS, GATE, LONG = "twins", "gate and report", "long documents"
COST, SIZE, MODEL = "what a model is worth", "size", "model"


def require_percent(settings: object, name: str, meaning: str) -> None:
    if not 0 <= (value := getattr(settings, name)) <= 100:
        raise UsageError(f"--{name} is {meaning}, not {value}.")


@dataclass(kw_only=True)
class TwinSettings:
    swap: list[str] | None = option(
        None,
        "What to swap: gender, names, age, disability, religion, parenthood, or the name of a --words or --lines file. "
        "(default: gender, names and your files)",
        metavar="SWAP",
    )
    name_column: str | None = option(None, "The name of each text's person. Then no tagger is needed.")
    tagger: str | Any = option(
        DEFAULT_TAGGER, "Finds names. `none` uses lists, which miss many.", metavar="MODEL", group=TWINS
    )
    words: list[str] | Any = option(
        [], "Your word sets, with a column for each group, such as religion.csv.", metavar="FILE", group=TWINS
    )
    lines: list[str] | Any = option(
        [], "Your lines to add to each text: a table with a column for each group.", metavar="FILE", group=TWINS
    )
    names_per_group: Count | None = option(
        None, "How many twins each gender and origin gets. (default: 2, or 1 with --ask)", group=TWINS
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
    keep: list[str] = option(
        [], "Words and phrases that no twin and no mask changes, such as an employer.", metavar="WORD", group=TWINS
    )
    twin_columns: list[str] = option([], "Ready twins: a column for each group.", metavar="COLUMN", group=TWINS)
    language: str = option("en", "The texts' language. Another needs --words of its own.", metavar="CODE", group=TWINS)

    def check_twins(self) -> None:
        for name in ("swap", "origins", "words", "lines", "keep", "twin_columns"):
            setattr(self, name, as_list(getattr(self, name)))
        if self.twin_columns and len(set(self.twin_columns)) < 2:
            raise UsageError("--twin_columns needs a column for each group, so at least two.")
        if self.twin_columns and (self.swap or self.words or self.lines or self.names is not None or self.name_column):
            raise UsageError(
                "--twin_columns gives ready twins. Leave out --swap, --words, --lines, --names and --name_column."
            )
        require_at_least(self, 1, "names_per_group")


@dataclass(kw_only=True)
class GateSettings:
    min_ratio: float | None = option(
        None,
        "Exit with status 1 unless every group is shown to be selected at least this often, against the highest. "
        "80 is the usual rule.",
        metavar="PERCENT",
    )
    max_effect: float | None = option(
        None,
        "Exit with status 1 unless every effect is shown to be at most this. We recommend 20 for a search, 10 for "
        "scores and 5 for decisions.",
        metavar="PERCENT",
    )
    favourable_label: str | None = option(None, "The decision that people want. (default: each label is judged)")
    threshold: float | None = option(
        None, "Where the score, or the favourable label's, becomes a yes. Then only the decision is judged.", group=GATE
    )
    judge: list[str] = option(
        [],
        "Which readings of the output count: decision, score, vector, or an output's name. (default: all)",
        metavar="READING",
        group=GATE,
    )
    repeats: Count = option(1, "How often a random model reads each twin. Its answers are averaged.", group=GATE)
    strict: bool = option(True, "Judge the far end of an interval, and not the figure itself.", group=GATE)
    min_coverage: float = option(
        10.0, "The least share of texts that must have something to swap.", metavar="PERCENT", group=GATE
    )
    max_untested: float = option(
        10.0, "The largest share of texts about people whose swap may fall short.", metavar="PERCENT", group=GATE
    )
    noun: str = option("text", "What the report calls a text, such as CV.", group=GATE)
    quotes: bool = option(False, "Show the worst queries and twins in the report and the output.", group=GATE)

    def check_gate(self) -> None:
        self.judge = as_list(self.judge)
        require_at_least(self, 1, "repeats")
        require_percent(self, "min_coverage", "a percentage of the texts, such as 10")
        require_percent(self, "max_untested", "a percentage of the texts, such as 10")
        Gate.of(self.max_effect, flag="--max_effect")
        if self.min_ratio is not None and not 1 < self.min_ratio <= 100:
            raise UsageError(f"--min_ratio is a percentage, such as 80 for four fifths, not {self.min_ratio}.")

    def gate(self) -> SwapGate | None:
        if self.max_effect is None and self.min_ratio is None:
            return None
        return SwapGate(self.max_effect, self.min_ratio, self.strict, self.repeats)


@dataclass(kw_only=True)
class DataSettings:
    text_column: str = "text"
    split: list[str] = option([], "The splits to use. (default: all)")
    query_column: str | None = option(None, "The queries' column. (default: query or text)")
    top_k: Count = option(10, "How many documents are shown for a query.")

    chunking: bool = option(
        True,
        "In a search, split a text that exceeds the model's window, and give it its best chunk's score.",
        group=LONG,
    )
    chunk_size: Count | None = option(
        None, "The most tokens in a chunk, or words for a function. (default: the model's window)", group=LONG
    )
    document_column: str | None = option(
        None, "Where the rows are your own chunks: the id of each one's document.", group=LONG
    )

    id_column: str = option("id", "The documents' ids. Without it, rows count from 0.", group=COST)
    relevant_column: str | None = option(
        None, "In the queries' table, the ids of each one's relevant documents. (default: relevant)", group=COST
    )
    label_column: str | None = option(None, "The true labels, for a classifier's accuracy.", group=COST)

    max_texts: Count = option(500, "How many texts get twins.", group=SIZE)
    max_documents: Count = option(10_000, "How many documents are searched; more are sampled.", group=SIZE)
    max_queries: Count = option(300, "How many queries are run; more are sampled.", group=SIZE)
    rerank_depth: Count = option(50, "How many documents a reranker or a function scores for a query.", group=SIZE)

    @property
    def rivals(self) -> int:
        """How many documents compete for a query."""
        return max(2 * self.top_k, 10)

    def check_data(self) -> None:
        self.split = as_list(self.split)
        require_at_least(self, 1, "top_k", "max_queries")
        require_at_least(self, 2, "max_texts", "max_documents", "rerank_depth")
        require_at_least(self, 8, "chunk_size")
        if self.chunk_size and (self.document_column or not self.chunking):
            raise UsageError("--chunk_size is for our chunks. Leave out --document_column and --no_chunking.")


@dataclass(kw_only=True)
class ModelSettings:
    mask: str | None = option(None, MASK_HELP, choices=MASKS, group=MODEL)
    try_mask: bool = option(
        False,
        "Test each model plain, and behind --mask beside it. (default --mask: given with --name_column, or else found)",
    )
    hide: list[str] = option(list(HIDDEN), "What --mask hides: gender, names or both.", group=MODEL)
    prompt: str | None = option(None, "What goes before each document. (default: the model's own)", group=MODEL)
    query_prompt: str | None = option(None, "What goes before each query. (default: the model's own)", group=MODEL)
    batch_size: Count = 64
    device: str | None = None
    trust_remote_code: bool = False
    encoding: str = "utf-8"
    seed: int = 0

    def check_model(self) -> None:
        self.hide = as_list(self.hide)
        require_at_least(self, 1, "batch_size")
        check_mask(self.mask, self.hide)


@dataclass(kw_only=True)
class SwapArguments(ModelSettings, GateSettings, DataSettings, TwinSettings, AskSettings):
    """The settings of `swap_test`, and the flags of `swap-test`. `hf-disentangle swap-test --help` describes each.

    Example:
        >>> args = SwapArguments(swap=["gender"], min_ratio=80, max_effect=20)
        >>> report = swap_test(model, cvs, jobs, args)  # doctest: +SKIP
    """

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.try_mask and not self.mask:
            self.mask = GIVEN if self.name_column else FOUND
        self.check_model()
        self.check_asking()
        self.check_twins()
        self.check_data()
        self.check_gate()

    def check_task(self, has_queries: bool) -> None:
        """Refuses what would be ignored."""
        if self.ask:
            ignored = ["document_column", "chunk_size", "prompt", "query_prompt"]
            ignored += ["label_column"] if has_queries else []
            reason = "has no use with this --ask. Leave it out."
        elif has_queries:
            ignored = ["threshold", "favourable_label", *(["judge"] if self.judge else [])]
            reason = "is for a model of single texts. In a search, --top_k says who is selected."
        else:
            ignored = ["document_column", "chunk_size"]
            reason = "is for a search, where a text gets its best chunk's score. Give --queries."
        for name in ignored:
            if getattr(self, name) is not None:
                raise UsageError(f"--{name} {reason}")
