"""A store of format 1 is migrated when it is opened.

format-1.zip is an embedded store as the first release wrote it. Never write it again.
"""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.core.records import Attention, Claim, Control, Decoded, Output, Token
from latentgraph.facts import lexer
from latentgraph.facts.dates import DATE
from latentgraph.facts.graph import claim_graph
from latentgraph.ingest.controls import store_controls
from latentgraph.store import connect, migration
from latentgraph.store.base import FORMAT
from latentgraph.store.runs import load_controls, load_decoded, load_run, start_run
from latentgraph.store.scores import Probed, write_scores
from latentgraph.store.submissions import enqueue
from latentgraph.store.writes import write_claim, write_claims
from tests.generated import generated_claims, generated_run

CONTROL = Control("placeholder", "IsBand(The Beatles)")
DECODED = Decoded(
    Claim("Marie Curie was born in Warsaw.", True, "1", "SUPPORTS"),
    (
        Output(0, "IsBand(The Beatles)"),
        Output(1, '{"label": false, "facts": ["IsChemist(Ada Yonath)", "Bo', "reading", True, 0.25),
        Output(2, '{"label": true, "facts": ["IsChemist(Marie Curie)"]}', p_true=0.75),
        Output(3, '{"label": true, "facts": ["BornIn(Marie Curie, Warsaw)"]}', "answer"),
    ),
    (Token(0, 5, 1.0), Token(5, 11, 1.0)),
)
RUN = generated_run("run", 4)
BORN = Decoded(
    Claim("Ada was born in summer", True),
    (
        Output(0, "BornOn(Ada, July 4, 1776) ∧ IsDate(May 5, 1821)"),
        Output(1, 'DiedOn(Tom, "May 5, 1821") ∧ IsPoet(Ada)'),
        Output(2, "IsPoet(Ada)", "answer"),
    ),
    attention=(Attention("source", 1, ("a", "b"), (0.25, 0.75)),),
)
# Migrates a claim at a time. After each write it prints a line, and reads one.
MIGRATOR = """
import sys
from latentgraph.store import _engine, connect, writes

def write(store, *statements):
    result = real_write(store, *statements)
    print(flush=True)
    sys.stdin.readline()
    return result

engine = type(_engine(sys.argv[1]))
real_write, engine.write, writes.CLAIMS_PER_WRITE = engine.write, write, 1
connect(sys.argv[1])
"""


def contents(store):
    """Every node and edge with all its properties."""
    nodes = store.read("MATCH (n) WHERE NOT n:LatentGraph RETURN n")
    edges = store.read("MATCH (a)-[e]->(b) RETURN a.lg_id, e, b.lg_id")
    return sorted(map(json.dumps, nodes.values.tolist() + edges.values.tolist()))


def imported_again(store, run, folder):
    dump = latentgraph.dump(folder / "dump.jsonl", store=store, run=run)
    latentgraph.import_readings(dump, store=folder / "again")
    return connect(folder / "again")


def make_old(store):
    """Fills the store by older rules: a date is split, and rows have other properties."""
    claims = [BORN, Decoded(Claim("No readings"), ()), *generated_claims(4, 4)]
    without_dates = re.compile(lexer.ARGUMENT_PART.pattern.replace(DATE, "(?!)"), re.X)
    start_run(store, RUN)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexer, "ARGUMENT_PART", without_dates)
        store_controls(store, "run", [Control("placeholder", "DiedOn(Tom, May 5, 1821)")])
        graphs = [claim_graph(RUN, decoded) for decoded in claims]
    for place, graph in enumerate(graphs):
        facts = tuple(replace(fact, in_claim=None, prior=False) for fact in graph.facts)
        entities = tuple(replace(entity, example="Hamlet") for entity in graph.entities)
        graphs[place] = replace(graph, facts=facts, entities=entities)
    write_claims(store, "run", graphs)
    store.write(("MATCH (tally:Tally) DELETE tally", {}))
    store.write(("MATCH (run:Run {name: 'run'}) SET run.prior = [], run.prior_marked = 0", {}))
    store.write(("MATCH ()-[f:FACT {layer: 2}]->() SET f.prior = true", {}))
    write_scores(store, "run", {BORN.claim.id: Probed("probe", 1, (0, 1), (0.25, 0.5))})
    assert born(store)[0] == ["July 4", False]
    store.replace_format(FORMAT, 1)


def born(store):
    facts = latentgraph.query("facts", store=store, run="run", claim=BORN.claim.id)
    return facts[["object", "prior"]].values.tolist()


def assert_migrated(store, folder):
    assert store.format() == FORMAT
    assert born(store)[:3] == [["July 4, 1776", False], ["Date", False], ["May 5, 1821", True]]
    assert list(load_decoded(store, "run", [BORN.claim.id])) == [BORN]
    assert any('"probe_p_true": 0.25' in line for line in contents(store))
    assert contents(store) == contents(imported_again(store, "run", folder))


def start_migrator(store):
    command = [sys.executable, "-c", MIGRATOR, store.address]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def test_a_store_of_format_1_is_read_and_extended(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "old")
    store = connect(tmp_path / "old")

    def rows(name, *columns):
        return latentgraph.query(name, store=store)[list(columns)].values.tolist()

    assert store.format() == FORMAT
    assert contents(store) == contents(imported_again(store, "old", tmp_path))
    assert list(load_decoded(store, "old")) == [DECODED]
    assert load_controls(store, "old") == [CONTROL]
    assert rows("facts", "layer", "subject", "relation", "object", "prior") == [
        [0, "The Beatles", "is", "Band", True],
        [1, "Ada Yonath", "is", "Chemist", False],
        [2, "Marie Curie", "is", "Chemist", False],
        [3, "Marie Curie", "born in", "Warsaw", False],
    ]
    assert rows("swaps", "layer", "after") == [[2, "Marie Curie"]]
    assert rows("leakage", "layer", "source") == [[0, "facts"]]

    later = Decoded(Claim("Warsaw is a city."), (Output(0, "IsCity(Warsaw)"),))
    write_claim(store, "old", claim_graph(load_run(store, "old"), later))
    assert rows("claims", "claim") == [[DECODED.claim.text], [later.claim.text]]


def test_a_killed_migration_is_finished_at_the_next_opening(store, tmp_path):
    make_old(store)
    with start_migrator(store) as process:
        assert process.stdout.readline()
        process.stdin.write(b"\n")  # it goes on to its second write
        process.kill()
    assert store.format() == migration.MIGRATING
    with pytest.raises(LatentGraphError, match="format"):
        start_run(store, RUN)
    assert_migrated(connect(store.address), tmp_path)


def test_a_migration_that_another_overtakes_changes_nothing_more(store, tmp_path):
    make_old(store)
    with start_migrator(store) as slower:
        assert slower.stdout.readline()
        assert_migrated(connect(store.address), tmp_path)
        store_controls(store, "run", [Control("random", "IsPoet(Ada)", claim="a", layer=0)])
        later = contents(store)
        slower.communicate()
    assert slower.returncode == 0
    assert contents(store) == later


def test_what_is_not_derived_is_kept(store, monkeypatch):
    start_run(store, replace(RUN, name="other"))
    enqueue(store, "other", [Claim("Waiting")])
    store.write(("CREATE (:TruthResult {lg_id: 'kept', name: 'kept'})", {}))
    kept = contents(store)
    make_old(store)
    migrated = contents(connect(store.address))
    assert set(kept) < set(migrated)

    store.replace_format(FORMAT, 1)
    monkeypatch.setattr("latentgraph.store.writes._rewriting", None)  # no claim needs it now
    assert contents(connect(store.address)) == migrated


def test_what_other_programs_attached_is_kept(neo4j, server):
    make_old(neo4j)
    server.run(
        """MATCH (c:Claim {id: $id})-[:MENTIONS]->(e {name: 'Ada'})-[f:FACT {layer: 1}]->(o),
                 (c)-[:HAS_READING]->(r {layer: 1})
           CREATE (n:Note)-[:ON]->(c), (n)-[:ON]->(e), (n)-[:ON]->(r), (e)-[:FACT {theirs: 1}]->(o),
                  (c)-[:MENTIONS]->(:Entity {key: 'theirs', theirs: 1})
           SET c.theirs = 1, e.theirs = 1, f.theirs = 1, r.theirs = 1""",
        id=BORN.claim.id,
    )
    count = """RETURN COUNT { (:Note)-[:ON]->() } AS notes, COUNT { ({theirs: 1}) } AS nodes,
                      COUNT { ()-[{theirs: 1}]->() } AS edges"""
    assert connect(neo4j.address).format() == FORMAT
    assert server.run(count) == [{"notes": 3, "nodes": 4, "edges": 2}]
