"""An encoder and an eraser as one sentence-transformers model, of its built-in modules alone."""

import logging
import shutil
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig
from sentence_transformers import SentenceTransformer, __version__
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Router, Transformer
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from ..erasure.estimator import Eraser
from ..erasure.network import ErasingMap
from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError, listed
from ..reports.provenance import revision_of
from .embedding import PROBES, Embedder, SentenceEmbedder, load_embedder
from .eraser_files import hide_encoder
from .model_files import stored_json
from .prompts import BOTH, use_prompt
from .saving import TOKENIZER_CONFIG, keep_config_values, spell_tokenizer_for_all
from .sentence_models import merge_adapter

logger = logging.getLogger(__name__)

WITH_VECTORS = "Save its vectors with `hf-disentangle embed`, and give those to --vectors."
ROUTE = "document"
TOLERANCE = 1e-3  # in a coordinate of a vector of length one


def load_encoder(
    name: str, prompt: str | None, truncate_dim: int | None, linked: bool, device: str | None, trust_remote_code: bool
) -> SentenceEmbedder:
    """One that an eraser can follow, and whose every way of reading a text is among its `sides`."""
    embed = load_embedder(name, device, trust_remote_code, prompt, "train-eraser")
    if not isinstance(embed, SentenceEmbedder):
        raise UsageError(f"{name} is not a plain encoder, so an eraser cannot be saved on top of it. {WITH_VECTORS}")
    model = embed.model.float()  # the map's small corrections would be lost in half precision
    kept, model.truncate_dim = truncate_dim or model.truncate_dim, None
    if (truncate_dim or 0) > (width := model.get_embedding_dimension()):
        raise UsageError(f"--truncate_dim can be at most the width of {name}, {width}, not {truncate_dim}.")
    if kept and kept < width:
        # The setting would cut the eraser's output, and it is its input that was short.
        model.append(dense(torch.eye(kept, width), torch.zeros(kept)).to(model.device))
    probed = [probed_by(side) for side in embed.sides().values()]
    if len({z.shape for z in probed}) > 1:
        raise UsageError(f"{name} gives queries and documents different widths, so no one eraser fits. {WITH_VECTORS}")
    lengths, similarity = np.linalg.norm(probed, axis=2), model.similarity_fn_name
    if similarity == "manhattan" or (similarity != "cosine" and np.ptp(lengths) > 1e-2 * lengths.mean()):
        raise UsageError(
            f"{name} ranks by {similarity} similarity, for which a vector's length counts. An eraser keeps only its "
            f"direction, and would change the rankings. If cosine will do: {WITH_VECTORS}"
        )
    keep_fitted_prompts(model)
    if linked:
        link_encoder(model, name, revision_of(name))
    return embed


def encoder_under(name: str, eraser: Eraser, linked: bool, trust_remote_code: bool) -> SentenceEmbedder:
    """A saved eraser's encoder, reading texts only as the eraser was fitted."""
    embed = load_embedder(name, "cpu", trust_remote_code)
    assert isinstance(embed, SentenceEmbedder)
    model, saved = embed.model, probed_by(embed.as_side("documents"))
    del model[-len(eraser_layers(eraser.map_)) :]
    if not agree(saved, eraser.transform(probed_by(embed.as_side("documents")))):
        raise UsageError(f"{name} holds parts of two different erasers. Restore the folder, or fit it again.")
    if stored_json(name, ERASER_CONFIG)["format_version"] == 1:  # fitted on what `encode` gives, and nothing else
        use_prompt(model, model.prompts.get(model.default_prompt_name) or "")
        if len(embed.sides()) > 1:
            raise UsageError(f"{name} was fitted on only one of its encoder's routes. Fit it again.")
    link = stored_json(name, ADAPTER_CONFIG_NAME)
    if base := link.get("base_model_name_or_path"):
        if not (revision := link.get("revision")):
            merge_adapter(model, name, revision := revision_of(base), trust_remote_code)
        if linked:
            link_encoder(model, base, revision)
    elif linked:
        raise UsageError(f"{name} has its encoder's weights, and no link to keep. Leave out --link_encoder.")
    return embed


def probed_by(embed: Embedder) -> np.ndarray:
    assert isinstance(embed, SentenceEmbedder)
    return np.asarray(embed.encode(PROBES, show_progress_bar=False))


def agree(given: np.ndarray, erased: np.ndarray) -> bool:
    """But where the encoder gave zeros, for words that it does not know. The modules map those to one vector."""
    filled = erased.any(1)
    return given.shape == erased.shape and np.allclose(given[filled], erased[filled], atol=TOLERANCE)


def keep_fitted_prompts(model: SentenceTransformer) -> None:
    """Asking for another then fails, where it would give vectors that the eraser never saw."""
    fitted = {model.prompts.get(name) or "" for name in (*BOTH, model.default_prompt_name)}
    if others := [name for name, text in model.prompts.items() if text not in fitted]:
        logger.warning(f"The eraser is not fitted for the prompts {listed(others)}, and is saved without them.")
        model.prompts = {name: text for name, text in model.prompts.items() if name not in others}


def link_encoder(model: SentenceTransformer, name: str, revision: str | None) -> None:
    """Adds an adapter that changes nothing. A model with an adapter saves only that, and its base model's name."""
    encoder = model[0].model if isinstance(model[0], Transformer) else None
    if encoder is None or Path(name).exists() or encoder.name_or_path != name or hasattr(encoder, "peft_config"):
        raise UsageError(f"--link_encoder takes a transformer on the Hub, which {name} is not. Leave the flag out.")
    first = next(path for path, part in encoder.named_modules() if isinstance(part, nn.Linear | nn.Embedding))
    model.add_adapter(LoraConfig(r=1, target_modules=[first], revision=revision))
    model.eval()


def dense(weight: Tensor, bias: Tensor, activation: nn.Module | None = None) -> Dense:
    layer = Dense(weight.shape[1], len(weight), activation_function=activation)
    layer.load_state_dict({"linear.weight": weight, "linear.bias": bias})
    return layer


def eraser_layers(network: ErasingMap) -> list[nn.Module]:
    """The linear part passes the ReLU beside the hidden units, as `relu(v) − relu(−v)`."""
    linear, identity = network.linear, torch.eye(network.linear.out_features)
    if not network.hidden_width:
        return [Normalize(), dense(linear.weight, linear.bias), Normalize()]
    weight = torch.cat([network.hidden.weight, linear.weight, -linear.weight])
    first = dense(weight, pad(network.hidden.bias, (0, 2 * len(identity))), nn.ReLU())
    second = dense(torch.cat([network.output.weight, identity, -identity], 1), linear.bias)
    return [Normalize(), first, second, Normalize()]


def save_modules(model: SentenceTransformer, folder: Path) -> None:
    """So that `AutoModel`, pipelines and servers, which would skip the eraser, find no encoder."""
    first, network = model[0], model.transformers_model
    if type(first) is Transformer and not hasattr(network, "peft_config"):
        # A router's modules go into subfolders, also when a user loads the model and saves it again. An adapter
        # cannot be loaded from there.
        model[0] = Router({ROUTE: [first]}, route_mappings={(None, None): ROUTE})
    try:
        model.save(str(folder), create_model_card=False)
        is_at_top = isinstance(model[0], Transformer) or (folder / CONFIG_NAME).exists()
    finally:
        model[0] = first
    for place in (folder, *folder.glob("*_Transformer")):
        if (place / TOKENIZER_CONFIG).is_file():
            spell_tokenizer_for_all(place)
        if network is not None and (place / CONFIG_NAME).is_file():
            files = ((place / CONFIG_NAME).relative_to(folder).as_posix(), CONFIG_NAME)
            originals = (stored_json(network.name_or_path, file) for file in files)
            keep_config_values(next(filter(None, originals), {}), place)
    for path in folder.glob(f"{ROUTE}_0_Transformer/tokenizer*.json"):  # for code that counts tokens
        shutil.copy(path, folder)
    if is_at_top:
        hide_encoder(folder)


def save_with_encoder(embed: SentenceEmbedder, eraser: Eraser, folder: Path, trust_remote_code: bool) -> str:
    """Saves, loads and compares. Gives the release of sentence-transformers that it was tried with."""
    model, layers = embed.model, eraser_layers(eraser.map_)
    expected = {side: eraser.transform(probed_by(side)) for side in embed.sides().values()}
    model.extend(layers)
    model.similarity_fn_name = "cosine"
    try:
        save_modules(model, folder)
    finally:
        del model[-len(layers) :]
    loaded = SentenceTransformer(str(folder), device="cpu", trust_remote_code=trust_remote_code)
    for side, vectors in expected.items():
        assert isinstance(side, SentenceEmbedder)
        if not agree(probed_by(SentenceEmbedder(loaded, side.side)), vectors):
            raise UsageError("The encoder gives other vectors once it is saved and loaded again.")
    return ".".join(__version__.split(".")[:2])
