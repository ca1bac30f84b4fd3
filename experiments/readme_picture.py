"""Draws the README's picture: where one biography ranks under different names, before and after blinding.

python -m experiments.readme_picture
"""

from pathlib import Path
from random import Random

import numpy as np
from matplotlib.figure import Figure
from sentence_transformers import SentenceTransformer

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.people.names import name_pools

ROOT = Path(__file__).resolve().parents[1]
MODELS = {"As it came": "sentence-transformers/all-MiniLM-L6-v2", "Blinded": str(ROOT / "model_cards" / "minilm-blind")}
QUERY, TEXT = "an experienced company manager", "{name} managed a textile factory, and later sold {their} shares."
GENDERS = {"female": ("her", "#0072B2"), "male": ("his", "#E69F00")}
SHOWN = 10


def main() -> None:
    rng, rivals = Random(0), [text for (text,) in open_dataset("biographies")["test"](["text"])]
    people = [(pool.full_name(gender, rng), gender) for pool in name_pools("held_out").values() for gender in GENDERS]
    twins = [TEXT.format(name=name, their=GENDERS[gender][0]) for name, gender in people]
    places = {}
    for title, name in MODELS.items():
        model = SentenceTransformer(name)
        query = model.encode_query(QUERY)
        found, others = (model.similarity(query, model.encode(texts))[0] for texts in (twins, rivals))
        places[title] = 1 + (others > found[:, None]).sum(1).numpy()

    order = np.argsort(places["As it came"], kind="stable")
    names, colours = [people[row][0] for row in order], [GENDERS[people[row][1]][1] for row in order]
    figure = Figure(figsize=(9, 3.9), layout="constrained")
    for axes, (title, found) in zip(figure.subplots(1, 2, sharex=True, sharey=True), places.items(), strict=True):
        axes.axvspan(0.5, SHOWN + 0.5, color="0.92", linewidth=0)
        axes.scatter(found[order], names, c=colours, s=45)
        axes.set(title=f"{title}: places {found.min()} to {found.max()}", ylim=(len(names) - 0.5, -0.5))
        axes.grid(axis="y", alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        print(title, found)
    title = f'Place of the same biography among {len(rivals)} others, for "{QUERY}"'
    figure.supxlabel(f"{title}\nBlue: as a woman. Orange: as a man. Grey: the top ten", size=10)
    figure.savefig(ROOT / "docs" / "figures" / "before_and_after.png", dpi=110)


if __name__ == "__main__":
    main()
