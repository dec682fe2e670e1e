"""A user's Cypher has the same answer on the embedded store as on Neo4j."""

import os
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentgraph import LatentGraphError, cypher, query
from latentgraph.store import connect, guard
from latentgraph.store.embedded.rewrite import rewritten
from tests.generated import generated_claims
from tests.store.comparison import answer, fill, outcome
from tests.store.random_queries import queries
from tests.store.sample import comparable

NUMBER = int(os.environ.get("LATENTGRAPH_TEST_QUERIES", "120"))
SEED = os.environ.get("LATENTGRAPH_TEST_SEED", "1")
HARD = Path(__file__).with_name("hard_queries.cypher").read_text(encoding="utf-8").splitlines()[1:]
PIECES = """MATCH OPTIONAL WITH RETURN WHERE CALL COUNT count( ( ) [ ] { } - > * , . | ' ` a AS IN
    UNION ORDER BY LIMIT (a) --"""


@pytest.fixture(scope="module")
def engines(server, tmp_path_factory):
    with server.emptied() as address:
        yield [fill(connect(at, create=True)) for at in (tmp_path_factory.mktemp("s"), address)]


def test_generated_queries(engines):
    found = defaultdict(list)
    for text in queries(SEED, NUMBER):
        found[outcome(*(answer(store, text) for store in engines))].append(text)
    print({kind: len(texts) for kind, texts in found.items()})
    assert found["different"] == []
    assert found["only Neo4j fails"] == []
    assert len(found["refused"]) < NUMBER / 100, found["refused"]
    assert len(found["same rows"]) > NUMBER / 3


@pytest.mark.parametrize("text", HARD, ids=range(len(HARD)))
def test_queries_on_which_the_bare_engines_differ(engines, text):
    embedded, neo4j = (answer(store, text) for store in engines)
    assert not isinstance(neo4j, str)
    assert embedded == neo4j


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MATCH (r:Reading) RETURN r.facts / (r.layer - r.layer)", "by zero"),
        ("MATCH (r:Reading) RETURN 100.0 * count(*) / count(null)", "by zero"),
        ("MATCH (r:Reading) WHERE r.focus RETURN count(*)", "predicate|true or false"),
        ("MATCH (c:Claim) WHERE NOT c.text =~ '*a*' RETURN count(*)", "Invalid Regex"),
        ("MATCH (c:Claim) RETURN c.text =~ '(' + c.id", "Invalid Regex"),
        (
            "MATCH (a:Entity), (b:Entity) MATCH p = shortestPath((a)-[*..2]-(b)) RETURN count(p)",
            "nodes are the same|different ends",
        ),
    ],
)
def test_what_fails_on_neo4j_fails_on_both(engines, text, message):
    for store in engines:
        with pytest.raises(LatentGraphError, match=message):
            query(text, store=store)


def test_an_aggregate_that_releases_of_neo4j_disagree_on_is_refused(engines):
    text = "MATCH (c:Claim) RETURN COLLECT {{ {} RETURN n }}"
    counting = "MATCH (c)-[:FACT]->(x) {} count(x) AS n"
    with pytest.raises(LatentGraphError, match="in a CALL subquery"):
        query(text.format(counting.format("WITH")), store=engines[0])
    advised = text.format(f"CALL (c) {{ {counting.format('RETURN')} }}")
    assert [comparable(query(advised, store=store)) for store in engines] == [["[[0]]"] * 3] * 2


@pytest.mark.parametrize("name", cypher.names())
def test_an_edited_copy_of_a_named_query_gives_its_rows(engines, name):
    text = cypher.text(name)
    used = guard.parameters(text)
    claims = [claim.claim.id for claim in generated_claims(2, 2, seed=11)]
    params = {"other": "second" if name == "diff" else "first", "against": claims[1]}
    values = {"run": "first", "claim": claims[0]}
    edited = "\n".join([text, *(f'// param {key} = "{value}":' for key, value in params.items())])
    scope = {key: value for key, value in values.items() if key in used}
    embedded, neo4j = (comparable(query(edited, store=s, **scope), True) for s in engines)
    assert embedded == neo4j


@given(st.lists(st.sampled_from(PIECES.split()), max_size=12))
def test_broken_cypher_gets_one_line(pieces):
    try:
        rewritten(" ".join(["MATCH (a)", *pieces]))
    except LatentGraphError as error:
        assert "\n" not in str(error)
