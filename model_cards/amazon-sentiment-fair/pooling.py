from torch import Tensor


def mean_state(states: Tensor, mask: Tensor) -> Tensor:
    return (states.float() * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
