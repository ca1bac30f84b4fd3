"""A fair task on frozen vectors, in seconds: tell a text's label, and hide its attribute.

The model and its settings are `train-fair`'s on a frozen backbone. The vectors are LSA's, which need no download.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize, scale
from torch.nn.functional import cross_entropy, dropout

from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.models.modeling_fair import perceptron
from hf_disentangle.objectives import ObjectiveConfig
from hf_disentangle.objectives.critics import Critics, CriticsConfig
from hf_disentangle.objectives.registry import find_objective

from .diagnosis import diagnose
from .runs import PlannedRun, Settings, Workplace

FEATURES, STEPS, BATCH, RATE = 256, 625, 128, 5e-4
FIT_ROWS = 5000  # held out from training, for the attackers to fit on
SCORED_ROWS = 4000  # held out too, where the test split is not used


@dataclass(frozen=True)
class FairTask:
    corpus: str
    label: str
    attribute: str
    on_test: bool = False

    def vectors(self, place: Workplace) -> Path:
        """In the order of their use: the attackers' rows, the scored rows and the training rows."""
        path = place.output / f"{self.corpus}_{'test' if self.on_test else 'development'}_vectors.npz"
        if path.is_file():
            return path
        splits, names = open_dataset(place.data / self.corpus), ["text", self.label, self.attribute]
        rows = [row for split in ("train", "validation") for row in splits[split](names)]
        rows = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))]
        test = list(splits["test"](names)) if self.on_test else []
        texts, *columns = zip(*rows[:FIT_ROWS], *test, *rows[FIT_ROWS:], strict=True)
        counts = TfidfVectorizer(sublinear_tf=True, min_df=3).fit_transform(texts)
        x = scale(normalize(TruncatedSVD(FEATURES, n_iter=2, random_state=0).fit_transform(counts)))
        labels, y = (np.unique(column, return_inverse=True)[1] for column in columns)
        held_out = FIT_ROWS + (len(test) if self.on_test else SCORED_ROWS)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(aside := path.with_name("partial.npz"), x=x.astype("float32"), labels=labels, y=y, held_out=held_out)
        return aside.replace(path)


def measure_fair(task: FairTask, run: PlannedRun, place: Workplace) -> Settings:
    saved, settings = np.load(task.vectors(place)), run.settings
    x, labels, y = (torch.from_numpy(saved[name]) for name in ("x", "labels", "y"))
    held_out, width, kind = int(saved["held_out"]), settings["latent_size"], find_objective(settings["objective"])
    assert kind is not None
    torch.manual_seed(run.seed)
    encoder, head = perceptron(FEATURES, 128, width), perceptron(width, 128, 2)
    batches = torch.randint(held_out, len(x), (STEPS, BATCH))
    of_critics = {field.name: settings[field.name] for field in fields(CriticsConfig) if field.name in settings}
    critics = Critics(kind(ObjectiveConfig(width, int(y.max()) + 1)), CriticsConfig(**of_critics))
    optimizer, logs = torch.optim.Adam([*encoder.parameters(), *head.parameters()], fused=True), []
    for step, drawn in enumerate(batches):
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        z, ids = encoder(x[drawn]), torch.stack([y[drawn], labels[drawn]], 1)
        critics.observe(z, ids)
        loss = cross_entropy(head(encoder(dropout(x[drawn], 0.3))), labels[drawn])
        optimizer.zero_grad()
        (loss + settings["mi_weight"] * min(1, 10 * step / STEPS) * critics.penalty(z, ids)).backward()
        torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
        optimizer.step()
        logs.append({name: figure.item() for name, figure in critics.learn().items()})

    with torch.no_grad():
        z, y = encoder(x[:held_out]), y[:held_out]
        accuracy = 100 * (head(z).argmax(1) == labels[:held_out])[FIT_ROWS:].float().mean().item()
    evidence = Evidence(is_test=np.arange(held_out) >= FIT_ROWS)
    sample = draw_sample(z.numpy(), Attribute.of(task.attribute, y.tolist(), 0), evidence, run.seed)
    figures = {"accuracy": accuracy, "leakage": measure_leakage(z.numpy(), sample, run.seed).leakage.strongest.value}
    figures |= {name: np.mean([log[name] for log in logs[STEPS // 2 :]]) for name in logs[0] if "loss" in name}
    figures |= diagnose(critics, z[:FIT_ROWS], y[:FIT_ROWS], z[FIT_ROWS:], y[FIT_ROWS:])
    return {name: round(float(value), 4) for name, value in figures.items()}
