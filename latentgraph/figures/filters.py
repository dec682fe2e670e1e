"""What a figure or table leaves out, in the words that all of them use."""

from typing import Any

from latentgraph.figures.provenance import Provenance
from latentgraph.figures.view import spans_text

FILTERED = "Filtered:"


def filters_text(about: Provenance) -> str:
    """Empty where nothing is left out."""
    sources = [about, about.get("params") or {}, *about.get("runs", ())]
    layers, hops = about.get("shown_layers", ()), about.get("hops", 1)
    filters: list[Any] = [
        any(source.get("hide_prior") for source in sources) and "without the decoder’s prior",
        "entity" in about and f"within {hops} hop{'s' * (hops > 1)} of {about['entity']}",
        layers and f"layer{'s' * (len(layers) > 1)} {spans_text(layers)}",
        "search" in about and f"claims that match “{about['search']}”",
        "map_point" in about and "the claims at one point of the map",
        "first_rows" in about and f"the first {about['first_rows']} rows",
    ]
    stated = "; ".join(filter(None, filters))
    return stated and f"{FILTERED} {stated}"
