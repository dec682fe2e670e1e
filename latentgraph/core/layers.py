"""A choice of layers, as users write it."""

import re
from collections.abc import Iterable

from latentgraph.core.errors import LatentGraphError

LayerChoice = str | Iterable[int | str]


def parse_layers(choice: LayerChoice) -> tuple[int, ...]:
    """`"0-2,16"` and `[16, 0, 1, 2]` both give (0, 1, 2, 16)."""
    text = choice if isinstance(choice, str) else ",".join(map(str, choice))
    layers: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,4})\s*(?:[-–]\s*(\d{1,4})\s*)?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not span:
            raise LatentGraphError(f"Cannot read the layers {text!r}. Write them like 0-8,16.")
        layers.update(span)
    return tuple(sorted(layers))
