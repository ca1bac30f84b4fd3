from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, nll_loss, one_hot


@dataclass(frozen=True)
class ObjectiveConfig:
    """What an objective needs to build its critics.

    Args:
        latent_size: The width of `z`.
        num_classes: How many values the attribute has.
        num_labels: How many labels the task has if the penalty is conditioned on them, or else 0.
        hidden_size: The critics' width.
        dropout: The critics' dropout.
        alpha: The order of the Rényi divergence, above 1.

    Example:
        >>> ObjectiveConfig(latent_size=4, num_classes=2).hidden_size
        128
    """

    latent_size: int
    num_classes: int
    num_labels: int = 0
    hidden_size: int = 128
    dropout: float = 0.0
    alpha: float = 1.5


@dataclass(frozen=True)
class Rows:
    """One batch, as an objective's methods get it.

    Args:
        z: The latents, one a row.
        y: Each row's attribute, as a class id.
        weights: Each row's weight. They sum to one.
        labels: Each row's task label, if the penalty is conditioned on it.

    Example:
        >>> rows = Rows.of(torch.zeros(2, 4), y=torch.tensor([0, 1]))
        >>> rows.mean(torch.tensor([1.0, 3.0]))
        tensor(2.)
    """

    z: Tensor
    y: Tensor
    weights: Tensor
    labels: Tensor | None = None

    @classmethod
    def of(cls, z: Tensor, y: Tensor, labels: Tensor | None = None, weights: Tensor | None = None) -> "Rows":
        """Leaves out rows of weight zero, and rows whose attribute is missing (negative)."""
        weights = torch.ones(len(y), device=z.device) if weights is None else weights.float()
        kept = (y >= 0) & (weights > 0)
        if not kept.all():
            z, y, weights, labels = z[kept], y[kept], weights[kept], None if labels is None else labels[kept]
        return cls(z.float(), y, weights / weights.sum(), labels)

    def mean(self, values: Tensor) -> Tensor:
        """The weighted mean of one value for each row."""
        return self.weights @ values

    def at_true_class(self, by_class: Tensor) -> Tensor:
        """From a value per row and class, each row's value for its own class."""
        return by_class.gather(1, self.y[:, None])[:, 0]


class CriticNetwork(nn.Module):
    """The paper's three-layer perceptron, with one output per attribute value."""

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__()
        self.num_labels, self.dropout = config.num_labels, nn.Dropout(config.dropout)
        self.first = nn.Linear(config.latent_size + config.num_labels, config.hidden_size)
        self.second = nn.Linear(config.hidden_size, config.hidden_size)
        self.last = nn.Linear(config.hidden_size, config.num_classes)

    def forward(self, rows: Rows) -> Tensor:
        inputs = rows.z if rows.labels is None else torch.cat([rows.z, one_hot(rows.labels, self.num_labels)], 1)
        hidden = self.dropout(leaky_relu(self.first(inputs)))
        return self.last(self.dropout(leaky_relu(self.second(hidden))))


class Objective(nn.Module):
    """A penalty on what `z` tells about `y`, with the critics that it needs.

    A subclass defines `penalty`. It starts with one critic, the classifier `q(y|z)`; to train more, it adds them in
    `__init__` and extends `critic_loss`. Called with latents and attribute ids, it returns the penalty as a scalar.

    Args:
        config: The sizes of its critics.

    Example:
        >>> class Confusion(Objective):
        ...     def penalty(self, rows):
        ...         return -rows.mean(self.log_q(rows).mean(1))
        >>> Confusion(ObjectiveConfig(latent_size=4, num_classes=2))(torch.randn(8, 4), torch.arange(8) % 2).shape
        torch.Size([])
    """

    description: ClassVar[str] = "a custom objective"
    uses_critics: ClassVar[bool] = True

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__()
        self.config = config
        self.classifier: nn.Module = CriticNetwork(config)

    def forward(
        self, z: Tensor, y: Tensor, labels: Tensor | None = None, weights: Tensor | None = None, gated: bool = False
    ) -> Tensor:
        """The penalty. When `gated`, it has no gradient on a batch where `q` does no better than chance."""
        rows = Rows.of(z, y, labels, weights)
        if not len(rows.y):
            return 0 * z.float().sum()
        penalty = self.penalty(rows)
        if not (gated and self.uses_critics):
            return penalty
        return torch.where(self.advantage(rows) > 0, penalty, penalty.detach())

    def penalty(self, rows: Rows) -> Tensor:
        """What the encoder minimises, as a scalar."""
        raise NotImplementedError(f"{type(self).__name__} must define penalty(rows).")

    @torch.no_grad()
    def advantage(self, rows: Rows) -> Tensor:
        """How much likelier `q` finds the rows' own attributes than other rows'. However poor `q` is, this is zero on
        average when `z` tells nothing."""
        log_q = self.log_q(rows)
        groups = torch.zeros_like(rows.y) if rows.labels is None else rows.labels
        totals = log_q.new_zeros(int(groups.max()) + 1, log_q.shape[1]).index_add(
            0, groups, rows.weights[:, None] * log_q
        )
        sizes = log_q.new_zeros(len(totals)).index_add(0, groups, rows.weights)  # `bincount` has no repeatable kernel
        return rows.mean(rows.at_true_class(log_q - totals[groups] / sizes[groups, None]))

    def log_q(self, rows: Rows) -> Tensor:
        """`log q(y|z)` for every row and class."""
        return self.classifier(rows).log_softmax(1)

    def critic_loss(self, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
        """What the critics minimise on detached latents, and named figures for the log."""
        return classifier_loss(self.log_q(rows), rows)


def classifier_loss(log_q: Tensor, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
    loss = rows.mean(nll_loss(log_q, rows.y, reduction="none"))
    accuracy = rows.mean((log_q.argmax(1) == rows.y).float())
    return loss, {"attribute_critic_loss": loss, "attribute_critic_accuracy": accuracy}
