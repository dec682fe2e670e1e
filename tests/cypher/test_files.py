"""The query files, and the complete queries that are made of them."""

from latentgraph import cypher, query
from latentgraph.analysis.queries import find_query, query_text
from latentgraph.core import tables
from tests.generated import generate


def test_no_two_named_queries_have_one_name():
    assert sorted(path.stem for path in cypher.FOLDER.glob("named/**/*.cypher")) == cypher.names()


def test_a_printed_query_runs_as_it_is_on_neo4j(neo4j):
    generate(neo4j, "one", claims=2, layers=6)
    generate(neo4j, "two", claims=2, layers=6, seed=1)
    for name in cypher.names():
        given = {"other": "two"} if "$other" in cypher.text(name) else {}
        params = {"run": "one", "claim": None} | find_query(name).defaults | given
        expected = tables.rows(query(name, given, store=neo4j, run="one"))
        assert tables.rows(neo4j.read(query_text(name), params)) == expected
