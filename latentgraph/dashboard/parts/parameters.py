"""The Parameters box: `name=value` pairs, of which a value in quotes or brackets is JSON."""

import json
import re
from typing import Any

from latentgraph.analysis.queries import read_params
from latentgraph.core.errors import LatentGraphError

PAIR = re.compile(r"(\w+)\s*=\s*(?:(?=[\"\[{])|'(?P<quoted>[^']*)'|(?P<bare>[^\s']\S*))")


def read_parameters(source: str, words: str) -> dict[str, Any]:
    """A bare value is read as on the command line."""
    params: dict[str, Any] = {}
    while words := words.strip():
        name, value, words = _first_pair(source, words)
        if name in params:
            raise LatentGraphError(f"Give each parameter once. {name} is there twice.")
        params[name] = value
    return params


def _first_pair(source: str, words: str) -> tuple[str, Any, str]:
    """Its name and value, and the words after it."""
    unreadable = LatentGraphError(
        f"Cannot read the parameters at {words[:40]!r}. "
        'Write them like  hops=3 start="Henry I" names=["Oslo", "Bergen"]'
    )
    if not (pair := PAIR.match(words)):
        raise unreadable
    name, value, end = pair[1], pair["quoted"], pair.end()
    if pair["bare"]:
        value = read_params(source, [f"{name}={pair['bare']}"])[name]
    elif value is None:
        try:
            value, end = json.JSONDecoder().raw_decode(words, end)
        except ValueError:
            raise unreadable from None
    return name, value, words[end:]
