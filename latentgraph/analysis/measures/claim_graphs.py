"""What a measure is given: a run's readings, read from the store a pool of claims at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple, TypeVar

import numpy as np

from latentgraph import cypher
from latentgraph.analysis.measures.catalogue import Measure
from latentgraph.analysis.queries import query
from latentgraph.core import tables
from latentgraph.core.records import Attention
from latentgraph.store import Store
from latentgraph.store.runs import gone

POOL = 100  # the most claims that one reading is matched against
Values = Sequence[float | None] | np.ndarray  # one for each reading; None or NaN for no value
T = TypeVar("T")


class Edge(NamedTuple):
    subject: str
    relation: str
    object: str
    negated: bool = False
    extra: Sequence[str] = ()
    in_claim: bool = False  # the claim names its subject, or an object that is no property
    prior: bool = False


Graph = list[Edge]


@dataclass
class ClaimGraphs:
    id: str
    text: str
    graphs: dict[int, Graph] = field(default_factory=dict)  # empty where a layer is unreadable
    labels: dict[int, bool | None] = field(default_factory=dict)
    answer: Graph | None = None
    label: bool | None = None  # the answer's
    p_true: float | None = None
    attention: list[Attention] = field(default_factory=list)


class Reading(NamedTuple):
    claim: ClaimGraphs
    layer: int
    facts: Graph


@dataclass(frozen=True)
class StoredRun:
    store: Store
    name: str
    layers: list[int]  # those that any claim has
    hide_prior: bool
    from_curves: bool = False  # as under `entities`: the model did not write the readings
    _found: dict[str, set] = field(default_factory=dict)

    def found_by(self, name: str) -> set[tuple[str, int]]:
        """The claim ids and layers that a named query reports. It runs once for the whole run."""
        if name not in self._found:
            rows = query(name, {"hide_prior": self.hide_prior}, store=self.store, run=self.name)
            self._found[name] = set(zip(rows["claim_id"], rows["layer"], strict=True))
        return self._found[name]


@dataclass(frozen=True)
class Pool:
    run: StoredRun
    claims: list[ClaimGraphs]
    readings: list[Reading]
    _results: dict[Callable, Any] = field(default_factory=dict, init=False)

    def once(self, compute: Callable[["Pool"], T]) -> T:
        """`compute(self)`, remembered: for work that several measures share."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return self._results[compute]

    def values(self, measure: Measure) -> Values:
        if measure.written_only and self.run.from_curves:
            return [None] * len(self.readings)
        return self.once(measure.compute)


def pools(run: StoredRun, ids: list[str]) -> Iterator[Pool]:
    """Pools of even size, in the order of `ids`. Ids are hashes, so sorted ids pool at random."""
    for some in np.array_split(np.array(ids), ceil(len(ids) / POOL)):
        found = run.store.read(cypher.text("report/claim_graphs"), {"run": run.name, "ids": some})
        if len(found) < len(some):
            raise gone(run.name)
        claims = [_claim(row, run.hide_prior) for row in tables.rows(found.sort_values("id"))]
        yield Pool(run, claims, [Reading(c, *graph) for c in claims for graph in c.graphs.items()])


def _claim(row: dict[str, Any], hide_prior: bool) -> ClaimGraphs:
    claim = ClaimGraphs(row["id"], row["text"])
    claim.attention = [Attention(*values) for values in row["attention"]]
    graphs: dict[int, Graph] = {}
    for layer, kind, label, p_true in sorted(row["readings"]):
        graphs[layer] = []
        if kind == "answer":
            claim.answer, claim.label, claim.p_true = graphs[layer], label, p_true
        else:
            claim.graphs[layer], claim.labels[layer] = graphs[layer], label
    for layer, *values in sorted(row["facts"]):  # so that both engines give the same sums
        edge = Edge(*values)
        if not (hide_prior and edge.prior):
            graphs[layer].append(edge)
    return claim
