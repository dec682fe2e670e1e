"""Ways to turn a claim's hidden states into one reading for each layer."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from latentgraph.core.errors import LatentGraphError

if TYPE_CHECKING:
    from latentgraph.methods.base import Method

DEFAULT_METHOD = "paper"
# Each method's class, as text, so that help can list the names without importing torch.
METHODS = {
    "paper": "latentgraph.methods.paper:Paper",
    "tokens": "latentgraph.methods.tokens:Tokens",
}


def method_named(name: str) -> "type[Method]":
    if name not in METHODS:
        raise LatentGraphError(f"The method must be one of {', '.join(METHODS)}.")
    return resolve_name(METHODS[name])
