"""A loaded model, and what the rest of the package needs to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from latentgraph.model.weights.fingerprint import weights_fingerprint


@dataclass(eq=False)
class Model:
    name: str
    revision: str
    network: Any  # a transformers causal language model
    tokenizer: Any
    blocks: Sequence[nn.Module]
    shares_prefix: bool = False  # set by the checks at load
    notes: list[str] = field(default_factory=list)  # why it runs more slowly than it might
    # Keys and values of the prompt prefixes seen last, by kind of cohort and tokens.
    prefixes: dict[tuple, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._as_loaded = self._last_seen = weights_fingerprint(self.network)

    def fingerprint(self) -> str:
        """Names the weights now in use: the key for whatever is cached.

        It reads them all, so call it once for each piece of work. If they were edited since the
        last call, the cached prefixes are dropped.
        """
        found = weights_fingerprint(self.network)
        if found != self._last_seen:
            self.prefixes.clear()
            self._last_seen = found
        return found

    def edited_weights(self) -> str | None:
        """The fingerprint, or None while the weights are those of the model's revision."""
        found = self.fingerprint()
        return None if found == self._as_loaded else found

    @property
    def config(self) -> Any:
        return self.network.config.get_text_config()

    @property
    def depth(self) -> int:
        return len(self.blocks)

    @property
    def device(self) -> torch.device:
        return self.network.device

    @property
    def dtype(self) -> str:
        return str(self.network.dtype).removeprefix("torch.")

    @property
    def context(self) -> float:
        """The most tokens that one sequence may have."""
        rope = getattr(self.config, "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":  # past this, all cached keys would have to change
            return rope["original_max_position_embeddings"]
        return getattr(self.config, "max_position_embeddings", None) or float("inf")

    @property
    def plain_span(self) -> float:
        """Up to this length every token attends to all before it, whatever shares its batch."""
        limits = ("sliding_window", "attention_chunk_size")
        return min(getattr(self.config, name, None) or float("inf") for name in limits)

    def __repr__(self) -> str:
        return f"Model({self.name!r}, {self.depth} blocks, {self.dtype} on {self.device})"
