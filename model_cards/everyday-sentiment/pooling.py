import torch
from torch import Tensor


def mean_state(states: Tensor, mask: Tensor) -> Tensor:
    return (states.float() * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def pooled_state(states: Tensor, mask: Tensor, mode: str) -> Tensor:
    """As sentence-transformers pools under that name. The padding is on the right."""
    places = torch.arange(mask.shape[1], device=mask.device)
    if mode in ("cls", "lasttoken"):
        chosen = mask.int().argmax(1) if mode == "cls" else (mask * places).argmax(1)
        return states[torch.arange(len(mask)), chosen].float()
    if mode == "max":
        return states.float().masked_fill(mask[:, :, None] == 0, -torch.inf).amax(1).nan_to_num(neginf=0.0)
    if mode == "mean_sqrt_len_tokens":
        return mean_state(states, mask) * mask.sum(1, keepdim=True).sqrt()
    return mean_state(states, {"mean": mask, "weightedmean": mask * (places + 1)}[mode])
