"""What a kind of swap is: how it makes a text's twins, and how a report speaks of it."""

from dataclasses import dataclass
from random import Random

from ..reading import Reading
from ..renaming import Renamer


@dataclass(frozen=True)
class Twin:
    """`gender` and `origin` are what the swap assigned. `group` joins them, or is one of the swap's other groups.

    `name` is the main person's name in this twin, or empty if it has none.
    """

    text: str
    swap: str
    group: str
    gender: str | None = None
    origin: str | None = None
    name: str = ""


class Swap:
    name: str
    subject: str  # "Does {subject} change the ranking?"
    changes: str  # "Twins differ in {changes}."
    by_default = False  # whether it is tested when no swap is named
    reads_people = False  # whether names must be found, and so a tagger loaded
    replaces_name = False  # whether a twin holds no part of the old name
    english_only = True
    hidden_by: tuple[str, ...] = ()  # what `--hide` must have to cure it
    column_words: frozenset[str] = frozenset()  # in the names of the attribute columns that it stands for
    most_texts = 1000  # for the quick test that closes a training run

    def twins(self, reading: Reading, renamer: Renamer, rng: Random) -> list[Twin]:
        """None if there is nothing to swap. Otherwise every text gives the same groups in the same order."""
        raise NotImplementedError

    def shortfall(self, reading: Reading) -> str | None:
        """Why this text's twins are no fair evidence, if they are not. It completes "12 texts ..."."""
        return None

    @property
    def method(self) -> str:
        return f"Twins differ in {self.changes}."

    def group_title(self, group: str) -> str:
        return group

    def as_group(self, group: str) -> str:
        """Completes "The same text is chosen less often ..."."""
        return f"in its “{group}” version"
