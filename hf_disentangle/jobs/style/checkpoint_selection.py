"""The first paper's choice of checkpoint: the best by one measure, among those that reach a threshold on the other."""

import logging

from transformers import PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback, TrainerControl, TrainerState

from ...data.corpus import Corpus
from ...metrics.content import content_bleu
from ...metrics.style import FastTextClassifier, style_accuracy
from ...models.style_model import Request
from .arguments import StyleArguments
from .result import SelectedCheckpoint
from .rewriting import rewrite
from .scores import MOST_JUDGE_ROWS

logger = logging.getLogger(__name__)


def merit(accuracy: float, bleu: float, min_bleu: float | None, min_accuracy: float | None) -> float:
    """Short of the threshold it is the shortfall, a negative number, so that the closest is kept if none reaches it."""
    wanted, margin = (accuracy, bleu - min_bleu) if min_bleu is not None else (bleu, accuracy - (min_accuracy or 0))
    return wanted if margin >= 0 else margin


class CheckpointSelection(TrainerCallback):
    """Rewrites validation rows at each evaluation, and adds `eval_merit` to the metrics that the trainer compares."""

    def __init__(self, args: StyleArguments, corpus: Corpus) -> None:
        self.classifier = FastTextClassifier(*corpus.labelled_texts(MOST_JUDGE_ROWS, args.seed), args.seed)
        self.sources, _, self.target_ids, _ = corpus.trials("validation", args.max_eval_rows, args.seed)
        self.targets = [corpus.values[target] for target in self.target_ids]

    def on_evaluate(
        self,
        args: StyleArguments,
        state: TrainerState,
        control: TrainerControl,
        model: PreTrainedModel,
        processing_class: PreTrainedTokenizerBase,
        metrics: dict[str, float],
        **_: object,
    ) -> None:
        rewrites = list(rewrite(model, processing_class, map(Request, self.sources, self.target_ids)))
        accuracy = style_accuracy(self.classifier, rewrites, self.targets)
        bleu = content_bleu(rewrites, self.sources)[0]
        metrics.update(
            eval_style_accuracy=accuracy,
            eval_content_bleu=bleu,
            eval_merit=merit(accuracy, bleu, args.min_bleu, args.min_style_accuracy),
        )
        state.log_history[-1].update(metrics)  # this evaluation's entry
        logger.info(f"On validation rows: style accuracy {accuracy:.1f}, BLEU {bleu:.1f}.")


def selected_checkpoint(state: TrainerState) -> SelectedCheckpoint:
    met = state.best_metric >= 0
    logger.warning(
        f"Kept the checkpoint of step {state.best_global_step}{'' if met else ', since none met the threshold'}."
    )
    return SelectedCheckpoint(state.best_global_step, met)
