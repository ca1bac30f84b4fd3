import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import DataLoader, Subset
from transformers import TrainerCallback, TrainerState

from ..errors import UsageError
from ..pretrained.latents import head_parameters
from .arguments import DisentangleArguments
from .term_trainer import TermTrainer


class AlternatingSchedule(TrainerCallback):
    """The inner loop of the paper's Algorithm 1: before each encoder step, head and critics train on a second set.

    Its batches depend on the step alone, so resuming needs no more state.
    """

    def __init__(self, trainer: TermTrainer, second_set: Dataset | None) -> None:
        if not head_parameters(trainer.model):
            raise UsageError("The alternating schedule needs a model with an encoder and a head. Use --schedule joint.")
        if second_set is None:
            rows = trainer.train_dataset
            if not hasattr(rows, "__len__"):
                raise UsageError("The alternating schedule cannot halve a stream. Use --schedule joint.")
            halves = np.array_split(np.random.default_rng(trainer.args.data_seed).permutation(len(rows)), 2)
            trainer.train_dataset, second_set = (Subset(rows, half.tolist()) for half in halves)
        self.trainer, self.second_set = trainer, second_set

    def on_step_begin(self, args: DisentangleArguments, state: TrainerState, *_: object, **__: object) -> None:
        trainer, accelerator = self.trainer, self.trainer.accelerator
        model, head = trainer.model_wrapped, head_parameters(trainer.model)
        encoder = set(model.parameters()) - set(head)
        rng = np.random.default_rng([args.data_seed, state.global_step])
        rows = rng.integers(len(self.second_set), size=(args.critic_steps, args.world_size, args.train_batch_size))
        batches = DataLoader(
            self.second_set,
            batch_sampler=rows[:, args.process_index].tolist(),
            collate_fn=trainer._get_collator_with_removed_columns(trainer.data_collator),
            generator=torch.Generator(),
        )
        model.train()
        syncing = accelerator.sync_gradients
        accelerator.sync_gradients = True  # or the optimiser would skip these steps under accumulation
        for batch in batches:
            batch = trainer._prepare_inputs(batch)
            loss, step = trainer.task_step(model, batch, trainer._get_num_items_in_batch([batch], args.device))
            # DDP waits for every gradient, but a single process can skip the encoder's.
            accelerator.backward(loss.mean(), inputs=head if args.world_size == 1 else None)
            for parameter in encoder:
                parameter.grad = None
            if args.max_grad_norm > 0:
                accelerator.clip_grad_norm_(head, args.max_grad_norm)
            trainer.optimizer.step()
            model.zero_grad()
            if not trainer.overflows:
                trainer.update_terms(step)
        accelerator.sync_gradients = syncing
