"""What the report needs of each claim, read from the store a pool of claims at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from latentgraph import cypher
from latentgraph.core import tables
from latentgraph.core.records import Attention
from latentgraph.store import Store
from latentgraph.store.runs import gone

POOL = 100  # the most claims that one reading is matched against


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
class History:
    id: str
    text: str
    graphs: dict[int, Graph] = field(default_factory=dict)  # empty where a layer is unreadable
    labels: dict[int, bool | None] = field(default_factory=dict)
    answer: Graph | None = None
    label: bool | None = None  # the answer's
    p_true: float | None = None
    attention: list[Attention] = field(default_factory=list)


def pools(store: Store, run: str, ids: list[str], hide_prior: bool) -> Iterator[list[History]]:
    """Even pools, in the order of `ids`. Ids are hashes, so sorted ones fall in at random."""
    for pool in np.array_split(np.array(ids), ceil(len(ids) / POOL)):
        rows = tables.rows(store.read(cypher.text("report/claim_graphs"), {"run": run, "ids": pool}))
        if len(rows) < len(pool):
            raise gone(run)
        yield [_history(row, hide_prior) for row in sorted(rows, key=lambda row: row["id"])]


def _history(row: dict[str, Any], hide_prior: bool) -> History:
    history = History(row["id"], row["text"])
    history.attention = [Attention(*values) for values in row["attention"]]
    graphs: dict[int, Graph] = {}
    for layer, kind, label, p_true in sorted(row["readings"]):
        graphs[layer] = []
        if kind == "answer":
            history.answer, history.label, history.p_true = graphs[layer], label, p_true
        else:
            history.graphs[layer], history.labels[layer] = graphs[layer], label
    for layer, *values in sorted(row["facts"]):  # engines differ in order, and sums would too
        edge = Edge(*values)
        if not (hide_prior and edge.prior):
            graphs[layer].append(edge)
    return history
