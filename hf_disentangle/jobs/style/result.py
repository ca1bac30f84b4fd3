from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ...audit.leakage import Leakage
from ...audit.mutual_information import HealthCheck
from ...reports.provenance import Provenance
from ..runs.result import TrainingResults


class Bleu(NamedTuple):
    score: float
    signature: str


class SampleRewrite(NamedTuple):
    source: str
    target: str
    rewrite: str


@dataclass(frozen=True)
class RewriteScores:
    """A language model that `read_fluency` gives no `log_perplexity` if every rewrite is empty."""

    style_accuracy: float | None  # without fastText, or with too few texts for it
    content_bleu: Bleu
    reference_bleu: Bleu | None
    content_cosine: float | None  # where no source has a word with a vector
    read_fluency: bool
    log_perplexity: float | None
    unchanged: float

    def to_json(self) -> dict[str, Any]:
        scores: dict[str, Any] = {"style_accuracy": self.style_accuracy}
        scores["content_bleu"], scores["bleu_signature"] = self.content_bleu
        if self.reference_bleu:
            scores["reference_bleu"], scores["reference_bleu_signature"] = self.reference_bleu
        scores["content_cosine"] = self.content_cosine
        if self.read_fluency:
            scores["log_perplexity"] = self.log_perplexity
        return scores | {"unchanged": self.unchanged}


@dataclass(frozen=True)
class LatentAttack:
    """What fresh attackers read from `z` and, if the decoder sees every token's state, from their maximum."""

    leakage: Leakage
    paper_attacker_accuracy: float
    information_lower_bound: float
    token_attacker_accuracy: float | None
    health: HealthCheck

    def to_json(self) -> dict[str, Any]:
        strongest, tokens = self.leakage.strongest, self.token_attacker_accuracy
        return {
            "attacker_accuracy": strongest.value,
            "attacker_interval": [strongest.low, strongest.high],
            "attacker_fit_rows": self.leakage.fit_rows,
            "paper_attacker_accuracy": self.paper_attacker_accuracy,
            "chance": self.leakage.chance,
            "verdict": self.leakage.verdict,
            "mutual_information_lower_bound": self.information_lower_bound,
            **({} if tokens is None else {"token_attacker_accuracy": tokens}),
            **asdict(self.health),
        }


@dataclass(frozen=True)
class StyleScores:
    """`conditional` scores each row written in its own style. `samples` hold the user's text, and are never stored."""

    split: str
    rows: int
    transfer: RewriteScores
    conditional: RewriteScores | None
    attack: LatentAttack | None  # none with too few rows
    samples: list[SampleRewrite]
    statuses: dict[str, int] = field(default_factory=dict)  # how many rewrites have each
    was_attacked: bool = True

    def to_json(self) -> dict[str, Any]:
        unmeasured = {"verdict": "too_few_rows"} if self.was_attacked else {}
        return {
            **self.transfer.to_json(),
            **({"conditional": self.conditional.to_json()} if self.conditional else {}),
            "scored_split": self.split,
            "scored_rows": self.rows,
            **{f"rows_{status}": count for status, count in self.statuses.items()},
            **(self.attack.to_json() if self.attack else unmeasured),
        }


@dataclass(frozen=True)
class SelectedCheckpoint:
    selected_step: int
    threshold_met: bool


@dataclass(frozen=True)
class StyleResults:
    training: TrainingResults
    selected: SelectedCheckpoint | None
    scores: StyleScores | None
    provenance: Provenance = field(default_factory=Provenance)

    def to_json(self) -> dict[str, Any]:
        selected = asdict(self.selected) if self.selected else {}
        scores = self.scores.to_json() if self.scores else {}
        return self.training.to_json() | selected | scores | self.provenance.to_json()
