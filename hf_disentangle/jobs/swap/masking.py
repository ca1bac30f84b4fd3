"""A model behind masking. The test must not rest on the mask's own way of finding names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ...errors import UsageError
from ...people.given import name_left
from ...people.mask_settings import GIVEN
from ...people.masking import Masker
from .calls import ModelCalls
from .inputs import SwapDocument
from .phrases import percent
from .twin_store import TwinStore, is_named

MASKED_AT_ONCE, MOST_CHECKED = 256, 50  # twins, and texts


class Mask(ModelCalls):
    """From pairs of a text and its person's name, the masked texts. All models share them."""

    def __init__(self, store: TwinStore, documents: Sequence[SwapDocument], progress: bool) -> None:
        args, self.twin_store, self.unnamed = store.args, store, sum(not is_named(document) for document in documents)
        if args.mask == GIVEN and self.unnamed == len(documents):
            raise UsageError("--mask given needs --name_column or a {name} slot. Without names, give --mask found.")
        masker = Masker(args.hide, keep=args.keep, tagger=store.tagging)
        super().__init__(lambda pairs: masker(*zip(*pairs, strict=True)), "masking", MASKED_AT_ONCE, progress)

    def notes(self) -> Iterator[str]:
        args = self.twin_store.args
        readers = "For the models that are called masked, the" if args.try_mask else "The"
        yield f"{readers} texts were read behind a mask of {' and '.join(args.hide)}. Queries are never masked."
        if args.mask == GIVEN:
            yield "The mask was told each person's name. The result holds only where it is told the name in use, too."
        else:
            source = "your names" if args.names is not None else "rarer names, which it was never taught"
            yield f"The mask had to find each name itself, and the twins have {source}."
        if self.unnamed:
            yield (
                f"In {self.unnamed:,} texts, the test found the person as the mask does. A mention that both miss "
                "stays alike in all twins, so its effect is not seen. --name_column closes that gap."
            )
        if missed := self.missed():
            best, worst = min(missed, key=missed.__getitem__), max(missed, key=missed.__getitem__)
            spread = f": from {percent(missed[best])} ({best}) to {percent(missed[worst])} ({worst})"
            left = f"It left a part of the name in {percent(fmean(missed.values()))} of the twins that were checked"
            yield f"{left}{spread}." if missed[worst] else f"{left}."

    def missed(self) -> dict[str, float]:
        """By origin, the share of twins that kept a part of their name, where the mask had to find it."""
        store, left = self.twin_store, defaultdict[str, list[bool]](list)
        read = [
            (store.swaps[swap], twins)
            for (*_, swap), (twins, *_) in store.made.items()
            if store.swaps[swap].replaces_name and twins and (0, (twins[0].text, "")) in self.cache
        ]
        for swap, twins in read[:MOST_CHECKED]:
            for twin in twins:
                masked = self.cache[0, (twin.text, "")]
                left[swap.group_title(twin.origin or twin.group)].append(bool(name_left(masked, twin.name)))
        return {origin: 100 * fmean(found) for origin, found in left.items()}
