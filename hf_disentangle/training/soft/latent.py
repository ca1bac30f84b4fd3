"""The two terms of Tikhonov et al. (2019), which act on `z`."""

from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, cross_entropy, normalize

from ...models.configuration_soft import SoftAutoencoderConfig
from ..terms import Step
from .base import NetworkTraining, SoftTerm, Stages, TermWithNetwork, classification


class LatentDiscriminator(TermWithNetwork):
    """The published loss has no floor, and so rewards a confidently wrong discriminator. `confuse` aims at a tie."""

    name, reads = "discriminator", ""

    def __init__(
        self, weight: float, stages: Stages, config: SoftAutoencoderConfig, training: NetworkTraining, confuse: bool
    ) -> None:
        hidden = (nn.Linear(config.latent_size, 256), nn.Sigmoid(), nn.Linear(256, 64), nn.Sigmoid())
        super().__init__(weight, stages, nn.Sequential(*hidden, nn.Linear(64, len(config.style_names))), training)
        self.confuse = confuse

    def network_loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        return classification(self.network(step.latent.detach().float()), step.batch["style_ids"])

    def generator_loss(self, step: Step) -> Tensor:
        logits = self.network(step.latent.float())
        return -logits.log_softmax(1).mean() if self.confuse else -cross_entropy(logits, step.batch["style_ids"])


class LatentCosine(SoftTerm):
    """The soft rewrite and the soft reconstruction should encode to the text's own `z`."""

    name, reads, from_first_step = "cosine", "latents", True

    def generator_loss(self, step: Step) -> Tensor:
        same, flipped = (cosine_similarity(step.latent, step.outputs[key]) for key in ("same_latent", "flipped_latent"))
        return (2 - same - flipped).mean()

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        """One fixed direction for `z` would satisfy this term, so the log shows whether it has collapsed."""
        loss, figures = super().loss(step)
        z = step.latent.detach().float()
        pairwise = normalize(z).mean(0).square().sum()
        return loss, figures | {"latent_variance": z.var(0, correction=0).mean(), "latent_mean_cosine": pairwise}
