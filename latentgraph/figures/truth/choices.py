"""Which layers and statements a figure of `truth` shows."""

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.figures.catalogue import exhibit_named
from latentgraph.figures.provenance import Provenance
from latentgraph.figures.truth.probes import emergence_choices
from latentgraph.store.truth_results import Result


def figure_choices(
    figure: str, result: Result, layers: LayerChoice | None, statements: str | None
) -> tuple[dict, Provenance]:
    """The keywords that the figure takes, with defaults filled in, and what its files record."""
    takes, chosen = exhibit_named(figure).takes, () if layers is None else parse_layers(layers)
    choices: dict
    if "statements" in takes:
        choices = dict(zip(takes, emergence_choices(result, chosen, statements), strict=True))
    elif statements is not None:
        raise LatentGraphError(f"--statements does not apply to the figure {figure}.")
    elif len(chosen) > len(takes):
        allowed = "one layer" if takes else "no --layers"
        raise LatentGraphError(f"The figure {figure} takes {allowed}.")
    else:
        choices = {"layer": chosen[0] if chosen else result.best_layer} if takes else {}
    return choices, result.about | {"figure": figure, "drawn": choices, "notes": result.notes}
