"""Each refused form is really wrong on the embedded engine, and its rewrite is really right."""

# ruff: noqa: E501

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import latentgraph
from latentgraph import LatentGraphError, cypher
from latentgraph.store import connect, guard
from latentgraph.store.embedded import dialect
from tests.store.sample import comparable, fill

PAIRS = "MATCH (a:Entity {in_claim: true})<-[:MENTIONS]-(:Claim {run: 'second'})-[:MENTIONS]->(b) "
MAYBE = "MATCH (c:Claim) OPTIONAL MATCH (c)-[:MENTIONS]->(e {name: 'Paris'}) "
CONCEPTS = "WITH 1 AS one MATCH (k:Concept)<-[:REFERS_TO]-(e:Entity) "
READINGS = "MATCH (r:Reading) "

# The rule, a query that it refuses, and what to put in place of each part between « and ».
# fmt: off
FORMS = [
    ("filtered_shortest_path",
     PAIRS + "MATCH p = «shortestPath((a)-[:FACT*..3]-(b))» WHERE all(r IN relationships(p) WHERE r.layer = 3) RETURN a.name, b.name, min(length(p))",
     "(a)-[:FACT*..3]-(b)"),
    ("shortest_path_edges",
     PAIRS + "MATCH p = shortestPath((a)-[«r»:FACT*..3]-(b)) RETURN a.name, b.name, size(«r»)", "", "relationships(p)"),
    ("filtered_repetition",
     "MATCH (:Entity)«-[r:FACT WHERE r.layer = 3]->»{1,3}() RETURN count(*)", "(()-[r:FACT]->() WHERE r.layer = 3)"),
    ("undirected_group",
     "MATCH (:Entity)«(()-[r:FACT]-() WHERE r.negated = false){1,2}»() RETURN count(*)", "-[:FACT*1..2 {negated: false}]-"),
    ("unbound_in_pattern",
     "MATCH (:Entity)-[f:FACT]->()-[g:FACT« {layer: f.layer}]->()» RETURN count(*)", "]->() WHERE g.layer = f.layer"),
    ("unbound_in_pattern",
     "MATCH (:Entity)-[f:FACT« WHERE g.layer = f.layer»]->()-[g:FACT]->()«» RETURN count(*)", "", " WHERE g.layer = f.layer"),
    ("unbound_in_pattern",
     "MATCH (a:Entity)-[f:FACT]-(:Entity) WHERE «(a)-[:FACT]->()-[:FACT {layer: f.layer}]->()» RETURN count(*)",
     "EXISTS { (a)-[:FACT]->()-[g:FACT]->() WHERE g.layer = f.layer }"),
    ("early_condition", CONCEPTS + "WHERE e.in_claim«» OR k.key = 'paris' RETURN count(*)", " = true"),
    ("early_condition", CONCEPTS + "«»WHERE coalesce(e.in_claim, false) OR k.key = 'paris' RETURN count(*)", "WITH * "),
    ("early_condition", CONCEPTS + "«»WHERE size(k.key) > COUNT { (e)--() } RETURN count(*)", "WITH * "),
    ("match_after_unwind",
     "MATCH (c:Claim) UNWIND [1, 2] AS l «»MATCH (c)-[:HAS_READING]->(:Reading {layer: l}) RETURN count(*)", "WITH * "),
    ("null_node", MAYBE + "RETURN c.id, «size([(e)-[:FACT]->() | 1])»", "COUNT { (e)-[:FACT]->() }"),
    ("null_node", MAYBE + "«»MATCH (c)-->(e) RETURN c.id", "WITH * WHERE e IS NOT NULL "),
    ("null_node", MAYBE + "RETURN c.id, EXISTS { «(c)-->(e)» }", "(e)<--(c)"),
    ("bound_edge_in_list",
     "MATCH (a:Entity)-[f:FACT]->() RETURN size(«[(a)-[f]->(x) | x]»)", "COLLECT { MATCH (a)-[f]->(x) RETURN x }"),
    ("lost_outer_variable",
     "WITH 3 AS n RETURN COLLECT { UNWIND [1, 2, 3] AS x WITH «»x, count(*) AS k WHERE x < n RETURN x }", "n, "),
    ("lost_outer_variable",
     "MATCH (c:Claim) CALL (c) { MATCH (c)-->(r:Reading) WITH «»count(r) AS k MATCH (c)-->(:Entity) RETURN count(*) AS n } RETURN n", "c, "),
    ("buried_aggregate", READINGS + "«»RETURN «count(*)» > 12 AND true", "WITH count(*) AS n ", "n"),
    ("buried_aggregate", READINGS + "«»RETURN (5 IN «collect(r.layer)»)", "WITH collect(r.layer) AS n ", "n"),
    ("buried_aggregate", READINGS + "«»RETURN «collect(r)»[0].kind IS NULL", "WITH collect(r) AS n ", "n"),
    ("buried_aggregate",
     "MATCH (c:Claim)-->(r:Reading) WITH c, «»c {.id, n: «count(r)»} AS x RETURN x", "count(r) AS n WITH ", "n"),
    ("ordered_by_aggregate",
     READINGS + "RETURN r.layer AS l, sum(r.facts) AS s ORDER BY -1 * «sum(r.facts)», l LIMIT 2", "s"),
    ("filter_after_limit", READINGS + "WITH r ORDER BY r.lg_id LIMIT 10 «»WHERE r.layer > 2 RETURN r.lg_id", "WITH * "),
    ("filter_on_grouped", READINGS + "WITH r.layer AS l, count(*) AS k WHERE «r.layer» > 2 RETURN l", "l"),
    ("star_among_items", READINGS + "WITH r.layer AS l WITH «*», count(*) AS k RETURN l, k", "l"),
    ("star_among_items", READINGS + "WITH r.layer AS l RETURN «*», 1 AS z", "l"),
    ("ordered_elements",
     "MATCH (a:Claim), (b:Claim) WHERE a.id = b.id AND «a < b» RETURN a.id", "a.lg_id < b.lg_id"),
    ("not_a_condition", READINGS + "WHERE r.focus«» RETURN count(*)", " IS NOT NULL"),
]
# fmt: on


@pytest.fixture(scope="module")
def engines(server, tmp_path_factory):
    with server.emptied() as address:
        yield [fill(connect(at, create=True)) for at in (tmp_path_factory.mktemp("s"), address)]


def test_every_rule_has_a_form():
    assert {rule.__name__ for rule in dialect.RULES} == {form[0] for form in FORMS}


@pytest.mark.parametrize("form", FORMS, ids=[form[0] for form in FORMS])
def test_wrong_form_and_its_rewrite(engines, form):
    embedded, neo4j = engines
    name, marked, *parts = form
    wrong, rewritten = re.sub("[«»]", "", marked), re.sub("«.*?»", lambda _: parts.pop(0), marked)
    right = comparable(latentgraph.query(rewritten, store=neo4j))
    if name != "not_a_condition":  # which Neo4j reports as an error
        assert comparable(latentgraph.query(wrong, store=neo4j)) == right
    try:
        assert comparable(embedded.read(wrong)) != right
    except KeyError as lost:
        assert lost.args == ("z",)
    with pytest.raises(LatentGraphError, match=re.escape(dialect.RULES[getattr(dialect, name)])):
        latentgraph.query(wrong, store=embedded)
    assert comparable(latentgraph.query(rewritten, store=embedded)) == right


def test_the_packages_own_queries_avoid_the_wrong_forms():
    files = [path.relative_to(cypher.FOLDER) for path in cypher.FOLDER.rglob("*.cypher")]
    texts = [cypher.text(str(f.with_suffix(""))) for f in files if f.parts[0] != "fragments"]
    reads = [t for t in texts if not re.search(r"\b(CREATE|MERGE|SET|DELETE)\b", guard.masked(t))]
    assert len(reads) > len(cypher.names())
    for text in reads:
        guard.check(text)
        dialect.check(text)


PIECES = "MATCH OPTIONAL WITH RETURN WHERE CALL COUNT count( ( ) [ ] { } - > * , . | ' ` a AS IN UNION ORDER BY LIMIT"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=25))
def test_broken_cypher_raises_nothing_else(pieces):
    try:
        dialect.check(" ".join(pieces))
    except LatentGraphError as error:
        assert "\n" not in str(error)
