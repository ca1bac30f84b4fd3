"""Shows, on the saved folder, that the hidden words are one."""

from collections.abc import Iterator, Sequence

import torch

from ...errors import RunStopped, listed
from ...people.hidden_words import Alike, spellings
from ...pretrained.tokenizing import with_padding
from .pretrained_model import PretrainedModel

SETS_PER_TEXT = 12
FRAMES = ("{} met", "the {},", '"{}"', "({}'s)", "and\n{}.")


def twin_texts(sets: Sequence[Alike]) -> Iterator[list[str]]:
    """Every word, in lower case, with a capital and in capitals."""
    for case in range(3):
        forms = [[spellings(word)[case] for word in each.words] for each in sets]
        yield [
            " ".join(
                FRAMES[(place + case) % len(FRAMES)].format(words[turn % len(words)])
                for place, words in enumerate(forms)
            )
            for turn in range(max(map(len, forms)))
        ]


@torch.inference_mode()
def check_twins(model: PretrainedModel, sets: Sequence[Alike]) -> int:
    """Gives the number of texts that it compared."""
    tokenizer, count = with_padding(model.tokenizer, model.reader.config), 0

    def are_alike(twins: list[str]) -> bool:
        first, *others = (model.reader(**tokenizer([text], return_tensors="pt")).latent for text in twins)
        return all(torch.equal(first, other) for other in others)

    for start in range(0, len(sets), SETS_PER_TEXT):
        part = sets[start : start + SETS_PER_TEXT]
        for twins in twin_texts(part):
            count += len(twins)
            if not are_alike(twins):
                apart = [each.words[0] for each in part if not all(map(are_alike, twin_texts([each])))]
                raise RunStopped(
                    f"The saved model would still tell {listed(apart)} from the rest of their sets, so it was not "
                    "kept. Spare those words with --keep, or mask the texts with hf_disentangle.mask_texts."
                )
    return count
