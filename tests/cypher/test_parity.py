"""Every finding query gives the rows of a plain Python computation, on both engines."""

import json

import pytest

from latentgraph import query
from latentgraph.core.names import fact_key
from latentgraph.facts.graph import claim_graph
from latentgraph.facts.literals import parse
from tests.cypher.oracle import Oracle, leakage_rate, prior_keys
from tests.cypher.rows import rows
from tests.generated import STOCK, generate, generated_claims, generated_run

RUNS = {"one": (10, 20, 0), "one more": (6, 14, 1)}  # claims, layers, seed
PRIOR = {fact_key(fact) for literal in STOCK for fact in parse(literal).facts}
WALK_FACTS = [
    "evolution",
    "lifespans",
    "centrality",
    "swaps",
    "leakage",
    "paths",
    "connections",
    "duplicates",
    "contradictions",
    "lost",
]


@pytest.fixture(scope="module")
def filled(module_store):
    for name, shape in RUNS.items():
        generate(module_store, name, *shape)
    return module_store


def oracles(run="one", hide_prior=False):
    graphs = [claim_graph(generated_run(), one) for one in generated_claims(*RUNS[run])]
    return [Oracle(*one, hide_prior) for one in zip(graphs, prior_keys(graphs, PRIOR), strict=True)]


def assert_same(found, expected):
    def lines(records):
        return sorted(json.dumps(record, sort_keys=True) for record in records)

    assert expected
    assert lines(rows(found)) == lines(expected)


@pytest.mark.parametrize("hide_prior", [False, True])
@pytest.mark.parametrize("name", WALK_FACTS)
def test_whole_run(filled, name, hide_prior):
    found = query(name, {"hide_prior": hide_prior}, store=filled, run="one")
    assert_same(found, [row for one in oracles("one", hide_prior) for row in one.rows(name)])


@pytest.mark.parametrize("name", [*WALK_FACTS, "verdicts"])
def test_one_claim(filled, name):
    oracle = max(oracles("one more"), key=lambda one: len(one.rows(name)))
    assert_same(query(name, store=filled, run="one more", claim=oracle.claim.id), oracle.rows(name))


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("verdicts", {}),
        ("lost", {"min_layers": 6}),
        ("paths", {"min_hops": 3, "max_hops": 3}),
        ("paths", {"across": True, "max_hops": 3}),
        ("paths", {"across": True, "start": "the BEATLES"}),
        ("paths", {"across": True, "end": "Earth"}),
        ("paths", {"start": "Person"}),
        ("paths", {"start": "Person", "end": "france"}),
        ("connections", {"max_hops": 2}),
        ("connections", {"start": "Beatles"}),
        ("connections", {"end": "Person"}),
        ("connections", {"start": "Paris", "end": "France"}),
    ],
    ids=str,
)
def test_parameters(filled, name, params):
    found = query(name, params, store=filled, run="one")
    assert_same(found, [row for one in oracles() for row in one.rows(name, **params)])


@pytest.mark.parametrize("hide_prior", [False, True])
def test_leakage_rate(filled, hide_prior):
    found = query("leakage_rate", {"hide_prior": hide_prior}, store=filled, run="one")
    assert_same(found, leakage_rate(oracles("one", hide_prior)))


@pytest.mark.parametrize("hide_prior", [False, True])
def test_diff_of_runs_with_other_claims_and_depths(filled, hide_prior):
    expected = []
    for a, b in zip(oracles("one", hide_prior), oracles("one more", hide_prior), strict=False):
        expected += a.rows("only_here", other=b, run="one")
        expected += b.rows("only_here", other=a, run="one more")
    params = {"other": "one more", "hide_prior": hide_prior}
    assert_same(query("diff", params, store=filled, run="one"), expected)


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("evolution", "change", {"appears", "disappears", "returns"}),
        ("swaps", "kind", {"swap", "resolution", "shift"}),
        ("leakage", "source", {"facts", "prose"}),
        ("paths", "hops", {2, 3, 4}),
        ("duplicates", "kind", {"acronym", "short name", "spelling"}),
        ("contradictions", "same_layer", {True, False}),
        *((name, "prior", {True, False}) for name in ("swaps", "leakage", "paths", "connections")),
    ],
)
def test_the_generated_run_has_every_kind_of_finding(name, column, values):
    assert {row[column] for one in oracles() for row in one.rows(name)} == values
