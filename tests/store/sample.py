"""A small store's content, and the same graph as plain Python objects."""

import json
from types import SimpleNamespace

from latentgraph.core import tables
from latentgraph.facts.graph import claim_graph
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claims
from tests.generated import generated_claims, generated_run

RUNS = {"first": (6, 8, 1), "second": (2, 5, 2)}  # claims, layers, seed


def graphs(name):
    claims, layers, seed = RUNS[name]
    run = generated_run(name, layers)
    return run, [claim_graph(run, decoded) for decoded in generated_claims(claims, layers, seed)]


def fill(store):
    for name in RUNS:
        run, claims = graphs(name)
        start_run(store, run)
        write_claims(store, name, claims)
    return store


class Node(SimpleNamespace):
    __eq__, __hash__ = object.__eq__, object.__hash__
    __ne__ = object.__ne__


def plain_claims():
    """Claims with `readings`, `entities` and `facts`; facts with ends `s` and `o`."""
    return [_plain(name, graph) for name in RUNS for graph in graphs(name)[1]]


def _plain(run, graph):
    claim = graph.decoded.claim
    c = Node(run=run, id=claim.id, text=claim.text, gold=claim.gold)
    c.readings = [Node(**vars(row), c=c) for row in graph.readings]
    entities = {row.key: Node(**vars(row), c=c) for row in graph.entities}
    c.entities = list(entities.values())
    c.facts = [
        Node(**vars(f), s=entities[f.source], o=entities[f.target], c=c) for f in graph.facts
    ]
    for entity in c.entities:
        entity.out = [fact for fact in c.facts if fact.s is entity]
        entity.into = [fact for fact in c.facts if fact.o is entity]
    return c


def comparable(rows, ordered=False):
    """Rows as JSON, which tells 1 from 1.0 and from true."""
    if hasattr(rows, "columns"):
        rows = [row.values() for row in tables.rows(rows)]
    lines = [
        json.dumps([round(v, 9) if isinstance(v, float) else v for v in row], sort_keys=True)
        for row in rows
    ]
    return lines if ordered else sorted(lines)
