"""The logit lens: what the model would write next if a state were its last block's output."""

import torch
from torch import Tensor

from latentgraph.model.memory import tokens_per_pass
from latentgraph.model.model import Model
from latentgraph.model.states import finite, intercept


@torch.inference_mode()
def lens_ranks(model: Model, states: Tensor, token: int) -> list[int]:
    """The token's rank, from 1, for each of the states [states, hidden]."""
    ranks = []
    for some in states.split(tokens_per_pass(model)):
        logits = finite(_logits(model, some))
        ranks += (1 + (logits > logits[:, [token]]).sum(1)).tolist()
    return ranks


def _logits(model: Model, states: Tensor) -> Tensor:
    """One token goes through the blocks, and the states go on in its place as a batch.

    So whatever an architecture does after its last block is done, with no list of architectures.
    """
    with intercept(model.blocks, [model.depth], lambda _, own: states[:, None].to(own)):
        any_token = torch.zeros(1, 1, dtype=torch.long, device=model.device)
        return model.forward(any_token, use_cache=False).logits[:, 0]
