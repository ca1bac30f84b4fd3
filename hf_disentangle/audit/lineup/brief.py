"""The small line-up that ends the blinding of a model, and its words for the model's card."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...people.reader import Reader
from ...people.tagger import Tagging
from ..arguments import AuditArguments
from .attack import Recovery, attack
from .encoders import System, encoder_of
from .frames import FULL_NAME, Frame
from .rows import FEWEST_TO_SPLIT, Lineup
from .suspects import NAMES, draw_people
from .texts import find_people, shuffled
from .wording import cell

#: Model-written.
FORM_LETTERS = (
    "Dear {name}, your appointment has been moved to next week.",
    "We have received the payment from {name}, and the account is now closed.",
    "Ticket opened by {name}: the password reset link has expired.",
    "This confirms that {name} has completed the safety training.",
)
NO_ANONYMITY = (
    "Blinding is not anonymisation. What is left of a name is small, but it is always the same, so someone who knows "
    "a text's wording, as with a form letter, can try each name in it and find the right one. Only masking with the "
    "name given stops that. Illnesses, employers and all else in a text stay as readable as before."
)
FIT_ROWS_PER_TEXT, FORM_ROWS = 4, 100


@dataclass(frozen=True)
class BriefLineup:
    """By model, on `texts` of the user's and on our form letters. It quotes no text."""

    texts: int
    on_texts: dict[str, Recovery]
    on_forms: dict[str, Recovery]

    def rows(self, titles: Mapping[str, str]) -> list[list[str]]:
        """A table with its header. `titles` has the words for each model."""
        source = "other texts" if self.texts >= FEWEST_TO_SPLIT else "your texts, taken for form letters"
        rows = [["", f"Named from {source}", "Named from form letters"]]
        return rows + [
            [titles[name], cell(each.best), cell(self.on_forms[name].best)] for name, each in self.on_texts.items()
        ]

    def sentences(self) -> Iterator[str]:
        yield (
            f"In a small line-up, an attacker held the vectors, the model and a list of {NAMES:,} names. The table "
            f"shows how often it picked the right one, with the 95% interval; guessing gives {100 / NAMES:g}%. The "
            f"names stood in {self.texts:,} texts, and in {len(FORM_LETTERS)} form letters whose wording it knew. "
            "`hf-disentangle audit --lineup` runs the full test, whose attackers learn from more and may read more."
        )
        yield NO_ANONYMITY

    def to_json(self) -> dict[str, Any]:
        return {
            name: {"texts": each.to_json(), "form_letters": self.on_forms[name].to_json()}
            for name, each in self.on_texts.items()
        }


def brief_lineup(
    models: Mapping[str, Any],
    texts: Sequence[str],
    tagger: Tagging | None,
    most_texts: int = 300,
    device: str | None = None,
    trust_remote_code: bool = False,
    seed: int = 0,
) -> BriefLineup:
    """Of folders, Hub ids or functions that give vectors. Some texts must name a person, or have a `{name}` slot."""
    args = AuditArguments(
        lineup=True, models=models, dataset=texts, output_dir=None, device=device, trust_remote_code=trust_remote_code
    )
    people = find_people(shuffled(texts, [""] * len(texts), seed), Reader(tagger, english=False), most_texts, seed)
    suspects, letters = draw_people(seed), [Frame(letter.replace("{name}", FULL_NAME)) for letter in FORM_LETTERS]
    lineup = Lineup.of(suspects, people.frames, FIT_ROWS_PER_TEXT * most_texts, most_texts, seed, 2 * most_texts)
    forms = Lineup.of(suspects, letters, FORM_ROWS, FORM_ROWS, seed)
    brief = BriefLineup(len(people.frames), {}, {})
    for name, model in models.items():
        system = System(encoder_of(model, name, args), seed=seed)
        brief.on_texts[name] = attack(lineup, system, tries=2 * most_texts, known_texts=0)
        brief.on_forms[name] = attack(forms, system, tries=2 * FORM_ROWS, known_texts=0)
    return brief
