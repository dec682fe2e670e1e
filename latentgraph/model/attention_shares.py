"""Where a prompt's last token looks: the measure behind the paper's Appendix H."""

import torch
from torch import Tensor

from latentgraph.core.errors import LatentGraphError
from latentgraph.model.decoding.cohort import Row
from latentgraph.model.decoding.stock import StockCohort
from latentgraph.model.model import Model


@torch.inference_mode()
def attention_shares(
    model: Model, rows: list[Row], token_parts: list[str]
) -> tuple[tuple[str, ...], Tensor]:
    """The parts' names, and their shares [rows, blocks, parts], averaged over heads.

    All rows have one prompt, and `token_parts` names the part that each of its tokens is in.
    """
    maps = StockCohort(model, rows, new_tokens=0).forward(output_attentions=True).attentions
    if [weights.shape[-1] for weights in maps or ()] != [len(token_parts)] * model.depth:
        raise LatentGraphError(
            f"Not every block of {model.name} attends to the whole prompt. Leave --attention out."
        )
    last = torch.stack([weights[:, :, -1].float().mean(1).cpu() for weights in maps], dim=1)
    parts = tuple(dict.fromkeys(token_parts))
    membership = torch.tensor([[float(name == part) for part in parts] for name in token_parts])
    return parts, last @ membership
