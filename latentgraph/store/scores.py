"""A probe's scores, on the readings of a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from latentgraph import cypher
from latentgraph.core import tables
from latentgraph.store.base import Store
from latentgraph.store.runs import batches

CLAIMS_PER_STATEMENT = 200


@dataclass(frozen=True)
class Probed:
    """One claim's scores. They are written together, and replace any that it had."""

    probe: str  # says which probe gave them
    layer: int  # the best layer, as chosen without this claim
    layers: tuple[int, ...]
    p_true: tuple[float, ...]


def write_scores(store: Store, run_name: str, scores: Mapping[str, Probed]) -> None:
    rows = (
        {"id": id, "probe": one.probe, "layer": one.layer, "p_true": _by_layer(one)}
        for id, one in scores.items()
    )
    for batch in batches(rows, CLAIMS_PER_STATEMENT):
        store.write((cypher.text("truth/write_scores"), {"run": run_name, "claims": batch}))


def _by_layer(one: Probed) -> dict[str, float]:
    return dict(zip(map(str, one.layers), one.p_true, strict=True))


def load_scores(store: Store, run_name: str, ids: Iterable[str]) -> dict[str, Probed]:
    """For those of the claims that have scores."""
    found = {}
    for batch in batches(ids, CLAIMS_PER_STATEMENT):
        table = store.read(cypher.text("truth/scores"), {"run": run_name, "ids": batch})
        for row in tables.rows(table):
            scores = sorted((score["layer"], score["p_true"]) for score in row["scores"])
            layers, p_true = (tuple(score[side] for score in scores) for side in (0, 1))
            found[row["id"]] = Probed(row["probe"], row["layer"], layers, p_true)
    return found
