"""An encoder and an eraser as one sentence-transformers model, of stock modules alone."""

from pathlib import Path

import torch
from peft import LoraConfig
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Transformer
from torch import nn
from torch.nn.functional import pad

from ..erasure.network import ErasingMap
from ..errors import UsageError, listed
from .embedding import SentenceEmbedder, load_embedder


def load_encoder(
    name: str,
    prompt_name: str | None,
    linked: bool,
    device: str | None,
    trust_remote_code: bool,
    prompt: str | None = None,
) -> SentenceEmbedder:
    """With `prompt` or `prompt_name` as its default, so that the saved model embeds as the eraser was fitted."""
    embed = load_embedder(name, device, trust_remote_code, prompt_name if prompt is None else prompt)
    if not isinstance(embed, SentenceEmbedder) or embed.model.truncate_dim:
        raise UsageError(
            f"{name} is not a plain encoder, so an eraser cannot be saved on top of it. Save its vectors with "
            "`hf-disentangle embed`, and give those to --vectors."
        )
    model = embed.model.float()  # the map's small corrections would be lost in half precision
    if prompt_name is not None and model.default_prompt_name != prompt_name:
        own = [other for other in model.prompts if other != model.default_prompt_name]
        raise UsageError(f"{name} has no prompt {prompt_name!r}. Choose one of {listed(own)}.")
    if linked:
        link_encoder(model, name)
    return embed


def link_encoder(model: SentenceTransformer, name: str) -> None:
    """Adds an adapter that changes nothing. A model with an adapter saves only that, and its base model's name."""
    if not isinstance(model[0], Transformer) or Path(name).exists():
        raise UsageError(f"--link_encoder takes a transformer on the Hub, which {name} is not. Leave the flag out.")
    first = next(
        path for path, part in model[0].auto_model.named_modules() if isinstance(part, nn.Linear | nn.Embedding)
    )
    model.add_adapter(LoraConfig(r=1, target_modules=[first]))
    model.eval()


def stock_layers(network: ErasingMap) -> list[nn.Module]:
    """The first `Dense` gives the hidden units and, through its residual, the linear part beside them."""
    (width, input_width), hidden_width = network.linear.weight.shape, network.hidden.out_features
    both = hidden_width + width
    first = Dense(input_width, both, activation_function=nn.ReLU(), use_residual=True)
    first.load_state_dict(
        {
            "linear.weight": pad(network.hidden.weight, (0, 0, 0, width)),
            "linear.bias": pad(network.hidden.bias, (0, width)),
            "residual.weight": pad(network.linear.weight, (0, 0, hidden_width, 0)),
        }
    )
    second = Dense(both, width, activation_function=None)
    second.load_state_dict(
        {"linear.weight": torch.cat([network.output.weight, torch.eye(width)], 1), "linear.bias": network.linear.bias}
    )
    return [Normalize(), first, second, Normalize()]


def save_with_encoder(encoder: SentenceTransformer, network: ErasingMap, folder: Path) -> None:
    """The encoder is changed: it erases from now on."""
    encoder.extend(stock_layers(network))
    encoder.similarity_fn_name = "cosine"
    encoder.save(str(folder), create_model_card=False)
