"""Shrinks a blinded BERT to an adapter on its original, which is how `model_cards/` can hold it.

python -m experiments.release_blind ORIGINAL BLINDED OUTPUT [--rank N]
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer
from peft.tuners.trainable_tokens import TrainableTokensLayer
from peft.utils import ModulesToSaveWrapper
from sentence_transformers import CrossEncoder
from transformers import PreTrainedModel

from hf_disentangle import BlindArguments
from hf_disentangle.files.json_file import write_json
from hf_disentangle.jobs.blind.pretrained_model import load_pretrained_model
from hf_disentangle.pretrained.eraser_files import hide_encoder
from hf_disentangle.pretrained.model_files import (
    MODULES,
    SENTENCE_SETTINGS,
    TRANSFORMER_CONFIG,
    stored_json,
)
from hf_disentangle.reports.provenance import revision_of

# With a config.json, transformers would take the folder for a whole model.
LEFT_BEHIND = (
    "config.json", "model.safetensors", "report.html", "*_results.json", "swap.json", "run_*", "README.md", ".*",
    "checkpoint-*",
)  # fmt: skip


@torch.no_grad()
def save_adapter(original: PreTrainedModel, blinded: PreTrainedModel, rank: int, folder: Path) -> None:
    """Changed rows, norms and positions are kept whole. Each matrix's change has the `rank` that `blind` tuned."""
    old_rows, new_rows = (model.get_input_embeddings().weight for model in (original, blinded))
    rows = (old_rows != new_rows).any(1).nonzero()[:, 0].tolist()
    config = LoraConfig(
        r=rank,
        lora_alpha=rank,
        lora_bias=True,
        target_modules=r".*layer\.\d+\..*(query|key|value|dense)",
        modules_to_save=["output.LayerNorm", "position_embeddings"],
        trainable_token_indices={"word_embeddings": rows},
        revision=revision_of(original.name_or_path),
    )
    adapted = get_peft_model(original, config)
    for name, module in original.named_modules():
        if isinstance(module, TrainableTokensLayer):
            module.trainable_tokens_delta["default"].copy_(new_rows[rows])
        elif isinstance(module, ModulesToSaveWrapper):
            module.modules_to_save["default"].load_state_dict(blinded.get_submodule(name).state_dict())
        elif isinstance(module, LoraLayer):
            old, new = module.get_base_layer().state_dict(), blinded.get_submodule(name).state_dict()
            left, sizes, right = torch.linalg.svd(new["weight"] - old["weight"], full_matrices=False)
            module.lora_A["default"].load_state_dict({"weight": right[:rank]})
            up = {"weight": left[:, :rank] * sizes[:rank], "bias": new["bias"] - old["bias"]}
            module.lora_B["default"].load_state_dict(up)
    adapted.half().save_pretrained(str(folder), save_embedding_layers=False)


def describe_reranker(blinded: Path, folder: Path) -> None:
    """Without these files, `CrossEncoder` would not read the settings that say where the weights are."""
    with TemporaryDirectory() as scratch:
        (model := CrossEncoder(str(blinded))).save(scratch, create_model_card=False)
        for name in (MODULES, SENTENCE_SETTINGS, TRANSFORMER_CONFIG):
            shutil.copy(Path(scratch, name), folder)
    # Or sentence-transformers before 6.3 asks the adapter's config for the head, and fails.
    labels = {"config_args": {"num_labels": model.num_labels}}
    write_json(folder / TRANSFORMER_CONFIG, stored_json(folder, TRANSFORMER_CONFIG) | labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", help="its Hub id")
    parser.add_argument("blinded", type=Path, help="the output of `hf-disentangle blind`")
    parser.add_argument("output", type=Path)
    parser.add_argument("--rank", type=int, default=BlindArguments.lora_rank)
    args = parser.parse_args()
    original, blinded = (load_pretrained_model(str(name)).reader.network for name in (args.original, args.blinded))
    left_behind = {path.name for pattern in LEFT_BEHIND for path in args.blinded.glob(pattern)}
    shutil.copytree(args.blinded, args.output, ignore=lambda at, _: left_behind if Path(at) == args.blinded else ())
    if not (args.output / MODULES).exists():
        describe_reranker(args.blinded, args.output)
    save_adapter(original, blinded, args.rank, args.output)
    hide_encoder(args.output)  # a pipeline would read the adapter with the original's tokenizer


if __name__ == "__main__":
    main()
