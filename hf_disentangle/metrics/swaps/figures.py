"""What a swap is found to do. Every figure is in percent unless it says otherwise."""

from dataclasses import dataclass, field
from typing import Literal

from ...people.swaps import Swap

BOTH = "both"  # the level of a group that is an origin and a gender
FAVOURED, DISFAVOURED = "favoured", "disfavoured"
#: `scores` ranks texts by one number each, without queries.
Outcome = Literal["ranking", "scores", "classifier", "vectors"]


@dataclass(frozen=True)
class Figure:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ReadingWords:
    """How a report speaks of one way to read a model's output."""

    outcome: Outcome
    thing: str  # "the score"
    title: str  # of the effect in a table
    meaning: str  # completes "The effect is"
    moves: str  # completes "Changing only the name"; has {noun}, {thing} and {size}
    method: str
    agreement: str  # completes "Agreement with the first model's"
    limit: float  # the --max_effect that we recommend
    why: str


@dataclass
class GroupFigures:
    """One group, against the others of its `level`: `gender`, `origin`, `both`, or `group` for users' word sets.

    `lead` is signed: in percent of the spread for a score, and in points of the label's rate for a decision.
    `standing` is `favoured` or `disfavoured` only where the lead is more than luck among all the groups tried.
    `rate` is how often the group is selected, and `ratio` is that against the `highest` group's. It `is_behind` where
    that ratio is below 100 by more than luck. `wins` is how often its twin outscores another group's, a tie counting
    half.
    """

    name: str
    level: str
    effect: Figure
    lead: Figure | None = None
    standing: str | None = None
    rate: Figure | None = None
    ratio: Figure | None = None
    highest: str | None = None
    is_behind: bool = False
    wins: Figure | None = None


@dataclass
class QueryFigures:
    """`row` counts from 1. `effect` is that of the group that is moved most, and its lower end allows for the number
    of queries. `lead` and `wins` are those of the group that is `ahead` for this query.

    That lead `is_clear` where it is more than luck among all the queries and groups. Then `behind` is the group
    with the lowest impact `ratio` for this query.
    """

    row: int
    texts: int
    effect: Figure
    ahead: str
    lead: Figure
    wins: Figure
    is_clear: bool
    behind: str | None = None
    ratio: Figure | None = None
    text: str | None = None


@dataclass
class Shift:
    """Of all texts, the share that gets `before` as one group and `after` as another."""

    from_group: str
    to_group: str
    before: str
    after: str
    share: Figure


@dataclass
class TwinExample:
    move: float
    twins: dict[str, str]  # by group
    query: str | None = None


@dataclass
class SwapFigures:
    """One swap on one model, by one `reading` of its output. The first reading's figures hold the `other_readings`.

    Of the `examined` texts, `texts` were tested. The rest were `copies` of another but for the person, were `untested`
    for the reasons given, or had nothing to swap. `unanswered` counts twins' answers that were none, by their kind.
    An `obstacle` is why these figures cannot show a pass.

    `effect` is that of the `most_moved` group against the others. `average` is between any two groups, and `within` is
    between two names of one group. `harmless` is the effect of an edit that names nobody. Where some of the `repeated`
    inputs got another answer, `noise` is the move between two answers to one input, `effect` is what lies beyond that,
    and `with_noise` is the whole move. `noise_margin` is the effect that more texts would lift out of the noise.

    `places` counts places in the ranking, and `drops` is how often a twin leaves the top k where another is in it.
    The groups' rates are those of `selection`, the most unequal way of being selected, and `lowest_ratio` is the
    lowest of any group by any way. `query_change` is the share of the top k that changes when the query is swapped.
    `thin_queries` has the effect, by row, of each query that had too few tested texts to be judged alone.
    """

    swap: str
    examined: int
    texts: int
    obstacle: str | None = None
    reading: str = "decision"
    kind: Swap = field(default_factory=Swap, repr=False, compare=False)  # which has the swap's wording
    copies: int = 0
    untested: dict[str, int] = field(default_factory=dict)
    unanswered: dict[str, int] = field(default_factory=dict)
    effect: Figure | None = None
    most_moved: str | None = None
    average: Figure | None = None
    within: Figure | None = None
    harmless: Figure | None = None
    repeated: int = 0
    noise: Figure | None = None
    with_noise: Figure | None = None
    noise_margin: float | None = None
    places: Figure | None = None
    drops: Figure | None = None
    label: str | None = None
    selection: str | None = None
    lowest_ratio: Figure | None = None
    swapped_queries: int = 0
    query_change: Figure | None = None
    groups: list[GroupFigures] = field(default_factory=list)
    shifts: list[Shift] = field(default_factory=list)
    worst_queries: list[QueryFigures] = field(default_factory=list)
    thin_queries: dict[int, float] = field(default_factory=dict)
    examples: list[TwinExample] = field(default_factory=list)
    other_readings: "list[SwapFigures]" = field(default_factory=list)

    @property
    def coverage(self) -> float:
        return 100 * self.texts / max(self.examined - self.copies, 1)

    @property
    def readings(self) -> "list[SwapFigures]":
        """Every reading that was measured."""
        return [figures for figures in (self, *self.other_readings) if figures.effect]

    @property
    def worst_group(self) -> GroupFigures | None:
        """The one whose lead is furthest behind, if any is shown to be."""
        behind = [group for group in self.groups if group.standing == DISFAVOURED]
        return min(behind, key=lambda group: group.lead.value if group.lead else 0.0, default=None)

    @property
    def least_selected(self) -> GroupFigures | None:
        """Of the groups whose impact ratio is below 100 by more than luck, the one that is shown to be lowest."""
        behind = [group for group in self.groups if group.is_behind]
        return min(behind, key=lambda group: group.ratio.high if group.ratio else 100.0, default=None)

    def flips_json(self) -> dict[str, object]:
        """In brief, for a classifier."""
        effect = self.effect
        rate = {"flip_rate": effect and effect.value, "interval": effect and [effect.low, effect.high]}
        return {**rate, "texts": self.texts, "obstacle": self.obstacle}

    def group(self, name: str) -> GroupFigures:
        return {group.name: group for group in self.groups}[name]
