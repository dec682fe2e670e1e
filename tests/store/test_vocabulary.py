"""A name that the store does not have is an error, on both engines."""

import pytest

from latentgraph import LatentGraphError, query
from latentgraph.store import guard
from tests.generated import generate


@pytest.fixture(scope="module")
def filled(module_store):
    generate(module_store, claims=1, layers=2, controls=False)
    return module_store


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MATCH (r:Reading) WHERE r.ptrue > 0.5 RETURN r", "column 27.*property ptrue.* p_true"),
        ("MATCH (r:Reading {layr: 1}) RETURN r", "property layr.* layer"),
        ("MATCH (c:Claim)-->({layr: 1}) RETURN c", "property layr"),
        ("MATCH (c:Claim), (r {layr: 1})<--(c) RETURN c", "property layr"),
        ("MATCH (r:Reading) RETURN r {.`p true`}", "property p true.* p_true"),
        ("MATCH p = ()-->() RETURN [f IN relationships(p) | f.relaton]", "relaton.* relation"),
        ("MATCH ()-[:HAS_FACT]->() RETURN 1", "type HAS_FACT.* FACT"),
        ("MATCH ()-[:FACT|MENTION*2]->() RETURN 1", "type MENTION.* MENTIONS"),
        ("MATCH (f:FACT) RETURN f", "label FACT"),
        ("MATCH (c:claim) RETURN c", "label claim.* Claim"),
        ("MATCH (n) WHERE n:Entities RETURN n", "Entities.* Entity"),
        ("MATCH (r:Reading {claim: 'Paris is big.'}) RETURN r", "claim's id.*Paris is big"),
        ("MATCH (r:Reading) WHERE r.claim IN ['Paris is big.'] RETURN r", "claim's id"),
        ("MATCH (c:Claim) WHERE 'Paris is big.' = c.id RETURN c", "claim's id"),
        ('// param c = "Paris":\nMATCH ()-[f:FACT {claim: $c}]->() RETURN f', "claim's id"),
    ],
)
def test_an_unknown_name_is_refused_with_the_nearest(filled, text, message):
    with pytest.raises(LatentGraphError, match=message):
        query(text, store=filled)


@pytest.mark.parametrize(
    "text",
    [
        "MATCH (r:Reading) RETURN r.probe_p_true, r.probability",
        "MATCH (c:Claim) OPTIONAL MATCH (c)-[:HAS_ATTENTION]->(a:Attention) RETURN a.shares",
        "MATCH (c:Claim) OPTIONAL MATCH (t:TruthResult) RETURN t.notes, c.digest",
        "MATCH (c:Claim) WITH collect({mine: c, claim: c.text})[0] AS m RETURN m.mine.text",
        "MATCH (c:Claim) WITH {claim: c.text} AS m WHERE m.claim <> 'Paris' RETURN m",
        "MATCH (c:Claim) WITH c, 1 AS one WITH c {one, two: 2} AS m RETURN m.one + m.two",
        "MATCH (c:Claim) RETURN [x IN [c] WHERE x:Claim | x.text][..size(c.id)], 'r.ptrue' // :No",
        '// param m = {"deep":[{"er":1}]}:\nRETURN $m.deep[0].er, 1 IS :: INTEGER',
        "MATCH (c:Claim) RETURN [(c)-->(r:Reading) | r]",
        "MATCH (c:Claim WHERE EXISTS { RETURN 1 AS a, c })-[r WHERE {k: 1}.k = 1]->() RETURN c",
        "RETURN date('2024-02-28').dayOfWeek",
    ],
)
def test_what_latentgraph_or_the_query_defines_is_known(filled, text):
    assert not query(text, store=filled).empty


def test_other_data_in_the_store_is_known(filled):
    filled.write(("CREATE (:Paper {doi: 'x', claim: 'A text.'})-[:CITES]->(:Paper)", {}))
    assert query("MATCH (p:Paper)-[:CITES]->() RETURN p.doi", store=filled).values == [["x"]]
    if "://" in filled.address:  # only a server is shared with other programs
        assert len(query("MATCH (p:Paper {claim: 'A text.'}) RETURN p", store=filled)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "WITH 1 AS x SHOW TRANSACTIONS YIELD transactionId RETURN transactionId",
        "WITH 'id' AS id terminate /* */ transactions id YIELD message RETURN message",
        "CALL () { WITH 1 AS x SHOW ALL INDEXES YIELD name RETURN name } RETURN name",
    ],
)
def test_commands_after_a_clause_are_refused(text):
    with pytest.raises(LatentGraphError, match="SHOW or TERMINATE"):
        guard.check(text)


def test_a_variable_may_be_called_show(filled):
    text = "WITH 1 AS show WHERE show IN [1] RETURN show ORDER BY show DESC"
    assert query(text, store=filled).values == [[1]]
