"""What a swap is found to do. Every figure is in percent unless it says otherwise."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass
class GroupFigures:
    """One group, against the others of its `level`: `gender`, `origin`, `both`, or `group` for users' word sets.

    `lead` is signed: in percent of the spread for a ranking, and in points of the label's rate for a classifier.
    `standing` is `favoured` or `disfavoured` only where the lead is more than luck among all the groups tried.
    `rate` is how often the group is in the top k or gets the label, and `ratio` is that against the `highest` group's.
    `wins` is how often its twin outscores another group's, a tie counting half.
    """

    name: str
    level: str
    effect: Figure
    lead: Figure | None = None
    standing: str | None = None
    rate: Figure | None = None
    ratio: Figure | None = None
    highest: str | None = None
    wins: Figure | None = None


@dataclass
class QueryFigures:
    """`row` counts from 1. `lead` and `wins` are those of the group that is `ahead` for this query.

    That lead `is_clear` where it is more than luck among all the queries and groups.
    """

    row: int
    texts: int
    effect: Figure
    ahead: str
    lead: Figure
    wins: Figure
    is_clear: bool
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
    """One swap on one model. `texts` of the `examined` had something to swap.

    `effect` is that of the `most_moved` group against the others. `average` is between any two groups, and `within` is
    between two names of one group. `places` counts places in the ranking, and `drops` is how often a twin leaves the
    top k where another is in it. `query_change` is the share of the top k that changes when the query is swapped.
    An `obstacle` is why these figures cannot show a pass.
    """

    swap: str
    examined: int
    texts: int
    obstacle: str | None = None
    effect: Figure | None = None
    most_moved: str | None = None
    average: Figure | None = None
    within: Figure | None = None
    places: Figure | None = None
    drops: Figure | None = None
    label: str | None = None
    probability_move: Figure | None = None
    swapped_queries: int = 0
    query_change: Figure | None = None
    groups: list[GroupFigures] = field(default_factory=list)
    shifts: list[Shift] = field(default_factory=list)
    worst_queries: list[QueryFigures] = field(default_factory=list)
    examples: list[TwinExample] = field(default_factory=list)

    @property
    def coverage(self) -> float:
        return 100 * self.texts / max(self.examined, 1)

    @property
    def worst_group(self) -> GroupFigures | None:
        """The one that is furthest behind, if any is shown to be."""
        behind = [
            (own.lead.value, index)
            for index, own in enumerate(self.groups)
            if own.lead and own.standing == "disfavoured"
        ]
        return self.groups[min(behind)[1]] if behind else None

    def flips_json(self) -> dict[str, object]:
        """In brief, for a classifier."""
        effect = self.effect
        rate = {"flip_rate": effect and effect.value, "interval": effect and [effect.low, effect.high]}
        return {**rate, "texts": self.texts, "obstacle": self.obstacle}

    def group(self, name: str) -> GroupFigures:
        return {own.name: own for own in self.groups}[name]
