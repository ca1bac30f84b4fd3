"""Draws the README's picture: what fresh attackers make of each text's gender, before and after the released eraser.

python -m experiments.readme_picture
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hf_disentangle import Eraser
from hf_disentangle.audit.leakage import measure_leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.columns.attribute import Attribute
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.inference.embedding import load_embedder

ROOT = Path(__file__).resolve().parents[1]
ENCODER, ERASER = "sentence-transformers/all-MiniLM-L6-v2", ROOT / "model_cards" / "minilm-gender-erased"
CLASSES = {"about women": "#0072B2", "about men": "#E69F00"}


def main() -> None:
    splits = open_dataset("people")
    rows = [row for split in ("test", "holdout") for row in splits[split](["text", "gender", "page"])]
    texts, genders, pages = map(list, zip(*rows, strict=True))
    before = np.stack([row.vector for row in load_embedder(ENCODER, None, False)(texts)])
    stages = {"Before": before, "After the eraser": Eraser.from_pretrained(ERASER).transform(before)}
    sample = draw_sample(before, Attribute.of("gender", genders), Evidence(texts, pages), seed=0)

    figure = Figure(figsize=(9, 2.9), layout="constrained")
    panels = figure.subplots(1, 2)
    for axes, (stage, z) in zip(panels, stages.items(), strict=True):
        attack = measure_leakage(z, sample)
        guesses, y = 100 * np.exp(attack.log_probabilities[:, 1]), sample.y[attack.scored]
        for value, (label, colour) in enumerate(CLASSES.items()):
            axes.hist(guesses[y == value], np.linspace(0, 100, 26), color=colour, alpha=0.65, label=label)
        axes.set_title(f"{stage}: guessed right in {attack.leakage.strongest.value:.0f}%")
        axes.spines[["top", "right"]].set_visible(False)
        print(f"{stage}: {attack.leakage.strongest.value:.1f}")
    figure.supxlabel("How sure a fresh attacker is, from the vector alone, that a sentence is about a man (%)", size=10)
    panels[0].set_ylabel("Sentences")
    panels[0].legend(loc="upper center", frameon=False)
    figure.savefig(ROOT / "docs" / "figures" / "before_and_after.png", dpi=110)


if __name__ == "__main__":
    main()
