"""A trainer's saved model, its card and its pushes."""

import logging
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import CommitInfo
from transformers import Trainer

from ..errors import RunStopped, UsageError, whole_message
from ..files.atomic import write_atomically
from ..files.cards import TRAINER, is_untouched, sealed, text_of_card
from ..files.folders import saving
from ..files.model_files import CARD_FILE
from ..pretrained.adapter_folder import save_classifier_config
from ..pretrained.bottleneck import bottleneck_in, save_bottleneck, what_was_cleaned
from ..pretrained.latents import without_adapter_wrapper
from .hub import push_export

logger = logging.getLogger(__name__)

CARD_HEADING = "## What was cleaned"
EMPTY_CARD = "---\nlibrary_name: transformers\npipeline_tag: text-classification\n---\n"


class Publisher:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.card_step: int | None = None  # when `create_model_card` last described this model

    def save(self, save_weights: Callable[[str], object], folder: str) -> None:
        """Atomically, and with all that is needed to find a bottleneck again."""
        with saving(folder) as draft:
            save_weights(str(draft))
            save_bottleneck(self.trainer.model, draft)
            save_classifier_config(without_adapter_wrapper(self.trainer.model), draft)
            if draft == Path(folder):  # a checkpoint, or a part of a command's folder
                return
            by_peft = text_of_card(draft / CARD_FILE)
            (draft / CARD_FILE).unlink(missing_ok=True)
        card = Path(folder, CARD_FILE)
        if self.needs_card(card):
            self.write_card(card, by_peft, is_ours=True)
        else:
            self.write_card(card, text_of_card(card), is_untouched(card, TRAINER))

    def needs_card(self, card: Path) -> bool:
        """Whether there is none, or one that a trainer wrote of other weights."""
        return not card.is_file() or (is_untouched(card, TRAINER) and self.card_step != self.trainer.state.global_step)

    def adopt_trainers_card(self) -> None:
        card, self.card_step = Path(self.trainer.args.output_dir, CARD_FILE), self.trainer.state.global_step
        self.write_card(card, text_of_card(card), is_ours=True)

    def write_card(self, card: Path, text: str, is_ours: bool) -> None:
        """Adds, renews or removes the section on the bottleneck. The rest of a user's card stays as it is."""
        before, heading, rest = text.partition(CARD_HEADING)
        after = "".join(rest.partition("\n#")[1:])
        if bottleneck := bottleneck_in(self.trainer.model):
            text = f"{(before or EMPTY_CARD).rstrip()}\n\n{CARD_HEADING}\n\n{what_was_cleaned(bottleneck)}\n{after}"
        elif heading:
            text = f"{before.rstrip()}\n{after}"
        if is_ours and not text:
            card.unlink(missing_ok=True)
        elif is_ours or text != text_of_card(card):
            write_atomically(card, sealed(text, TRAINER) if is_ours else text)

    def upload(
        self, message: str, token: str | None = None, revision: str | None = None, with_reports: bool = True
    ) -> CommitInfo | None:
        trainer, args = self.trainer, self.trainer.args
        if not trainer.is_world_process_zero():
            return None
        place = (trainer.hub_model_id, token or args.hub_token, revision or args.hub_revision)
        return push_export(trainer._save, args.output_dir, *place, message, with_reports)

    def upload_progress(self) -> None:
        """Without a card or results, which would be those of an earlier model."""
        try:
            self.upload(f"Training in progress, step {self.trainer.state.global_step}", with_reports=False)
        except (RunStopped, UsageError) as error:
            logger.warning(f"An upload failed, and training goes on: {whole_message(error.__cause__ or error)}")
