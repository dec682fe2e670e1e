"""Runs generated queries on both engines, and says how each came out."""

import json

from latentgraph import LatentGraphError, query
from latentgraph.store import guard
from tests.generated import generate
from tests.store.random_queries import PARAMS

# Neo4j has no answer to compare with, and the embedded store may give one.
NEO4J_REJECTS = (
    "(offset: ",  # turned down before it ran
    "function 'reverse()'",  # a fault of 5.26, on a property that is an empty list
    "slot configuration",  # this and the next are crashes of its planner
    "already taken variable name",
)


def fill(store):
    """Small, since patterns multiply. It has loops, parallel edges and null properties."""
    generate(store, "first", claims=2, layers=2, seed=11)
    generate(store, "second", claims=1, layers=2, seed=1, controls=False)
    return store


def answer(store, text):
    """The columns and rows, or the error."""
    params = {name: PARAMS[name] for name in guard.parameters(text)}
    try:
        table = query(text, params, store=store, timeout=20, max_rows=20_000)
    except LatentGraphError as error:
        return str(error)
    cells = table.astype(object).where(table.notna(), None).values.tolist()
    rows = [json.dumps(_rounded(row), sort_keys=True) for row in cells]
    return [list(table.columns), rows if text.endswith("/* ordered */") else sorted(rows)]


def _rounded(value):
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return float(f"{value:.10g}") + 0.0 if isinstance(value, float) else value


def outcome(embedded, neo4j):
    if isinstance(embedded, str):
        return "both fail" if isinstance(neo4j, str) else "refused"
    if isinstance(neo4j, str):
        rejected = any(sign in neo4j for sign in NEO4J_REJECTS)
        return "only Neo4j rejects" if rejected else "only Neo4j fails"
    return "different" if embedded != neo4j else "same rows" if neo4j[1] else "no rows"
