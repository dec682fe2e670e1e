"""Attention over keys that are held in two parts: a prefix for all rows, and each row's own."""

import torch
from torch import Tensor

KeysValues = tuple[Tensor, Tensor]  # each [rows, key heads, tokens, head size]


def attend_after_prefix(
    query: Tensor,
    prefix: KeysValues | None,
    own: KeysValues,
    mask: Tensor | None,
    scale: float,
    softcap: float | None,
) -> Tensor:
    """`query` and the result are [rows, tokens, heads, head size].

    `mask` is added to the scores of the own keys, and broadcasts to [rows, 1, tokens, own tokens].
    """
    rows, tokens, heads, _ = query.shape
    key_heads = own[0].shape[1]
    # Query heads that share a key head count as more queries, so that keys are read only once.
    query = query.unflatten(2, (key_heads, -1)).transpose(1, 2).flatten(2, 3)
    if mask is not None and tokens > 1:
        mask = mask.repeat_interleave(heads // key_heads, dim=2)
    output, weight = _attend(query, *own, mask, scale, softcap)
    if prefix is not None:
        # Likewise all rows' queries meet the one copy of the prefix in one product.
        together = query.transpose(0, 1).flatten(1, 2)[None]
        shared, shared_weight = (
            part[0].unflatten(1, (rows, -1)).transpose(0, 1)
            for part in _attend(together, *prefix, None, scale, softcap)
        )
        output = output.lerp_(shared, (shared_weight - weight).sigmoid_()[..., None].to(output))
    return output.unflatten(2, (tokens, -1)).transpose(1, 2).flatten(2, 3)


def _attend(
    query: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Tensor | None,
    scale: float,
    softcap: float | None,
) -> tuple[Tensor, Tensor]:
    """Softmax attention, and the log of each softmax's denominator, by which parts are mixed."""
    if query.is_cpu and not softcap and keys.shape == values.shape:
        # The kernel behind scaled_dot_product_attention, which does not pass the denominator on.
        fused = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
        return fused(query, keys, values, attn_mask=mask, scale=scale)
    scores = (query @ keys.mT).float() * scale
    if softcap:
        scores = (scores / softcap).tanh_() * softcap
    if mask is not None:
        scores += mask
    return scores.softmax(-1).to(values) @ values, scores.logsumexp(-1)
