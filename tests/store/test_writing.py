import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import latentgraph
from latentgraph import LatentGraphError, cypher
from latentgraph.core.records import Attention, Claim, Decoded, Output, Prompt, Token
from latentgraph.facts.graph import claim_graph
from latentgraph.store import connect, deleting, runs
from latentgraph.store.runs import load_decoded, load_run, start_run
from latentgraph.store.writes import write_claim, write_controls
from tests.generated import generate, generated_claims, generated_run
from tests.store import writer
from tests.store.writer import census, expected_census

RUN = generated_run("run", 2)
ROOT = Path(__file__).parents[2]


def add(store, text, *outputs, **rest):
    decoded = Decoded(Claim(text), tuple(Output(*pair) for pair in enumerate(outputs)), **rest)
    write_claim(store, RUN.name, claim_graph(RUN, decoded))
    return decoded


def start_writer(address, claims):
    command = [sys.executable, "-m", "tests.store.writer", address, str(claims)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE)


@pytest.fixture(params=["embedded", "neo4j"])
def address(request, tmp_path):
    """Of a store that does not exist yet."""
    if request.param == "embedded":
        yield str(tmp_path / "store")
    else:
        with request.getfixturevalue("server").emptied() as found:
            yield found


def test_everything_comes_back_as_it_went_in(store):
    run = replace(RUN, name="é/'\"$run 😀", layers=(0, 2), attention=True, versions={"torch": "2"})
    decoded = Decoded(
        Claim("Zoë's \\ claim.", False, "007", "REFUTES"),
        (
            Output(0, "IsA(" + "x" * 70_000 + ")", cut_off=True, p_true=1.0),
            Output(2, "", p_true=1e-300),
            Output(3, "P(a, b, c)", "answer", p_true=0.1 + 0.2),
        ),
        (Token(0, 3, 1.0), Token(3, 5, 0.0)),
        (Attention("source", 1, ("a", "b"), (1.0, 0.0)), Attention("target", 0, ("a",), (0.25,))),
    )
    start_run(store, run)
    write_claim(store, run.name, claim_graph(run, decoded))
    assert load_run(store, None) == run
    assert repr(list(load_decoded(store, run.name))) == repr([decoded])
    assert runs.stored_claims(store, run.name) == {decoded.claim.id: decoded.claim}


def test_any_text_is_kept(store):
    start_run(store, RUN)

    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.text() | st.sampled_from(["\0", "\1", "#1:0", "2020-01-02", "null", "\u2028", "1e5"]))
    def keeps(text):
        decoded = add(store, text, text, f"Says(a, {text})")
        assert list(load_decoded(store, RUN.name, [decoded.claim.id])) == [decoded]

    keeps()


def test_a_value_that_would_be_altered_is_refused(store):
    start_run(store, RUN)
    for output in (Output(0, "\ud800"), Output(0, "", p_true=float("nan"))):
        with pytest.raises(LatentGraphError, match="cannot take"):
            write_claim(store, RUN.name, claim_graph(RUN, Decoded(Claim("a"), (output,))))
    assert census(store) == {"Run": 1}


def test_a_claim_is_written_once_with_its_parallel_edges(store):
    start_run(store, RUN)
    add(store, "a", "BornIn(A, B) ∧ DiedIn(A, B) ∧ ¬BornIn(A, B) ∧ BornIn(A, B)", "BornIn(A, B)")
    once = census(store)
    add(store, "a", "Other(C, D)")
    assert census(store) == once
    assert (once["Claim"], once["Entity"], once["FACT"]) == (1, 2, 4)


def test_a_failed_write_leaves_nothing(store):
    with pytest.raises(LatentGraphError, match="zero"):
        store.write(("CREATE (:Run {lg_id: 'x'})", {}), ("RETURN 1 / $n", {"n": 0}))
    assert census(store) == {}


def test_other_settings_are_refused_by_name(store):
    start_run(store, RUN)
    start_run(store, replace(RUN, versions={"torch": "newer"}))
    prompts = replace(RUN.prompts, source=Prompt("Other.", ()))
    with pytest.raises(LatentGraphError, match=r"prompts differ; max_new_tokens is None, not 5\."):
        start_run(store, replace(RUN, prompts=prompts, max_new_tokens=5))
    assert load_run(store, "run") == RUN


@pytest.mark.parametrize("name", ["", " ", "a\nb", "x" * 201])
def test_a_run_needs_a_usable_name(embedded, name):
    with pytest.raises(LatentGraphError, match="printable"):
        start_run(embedded, replace(RUN, name=name))


def stop_at(monkeypatch, store, name):
    """The second write of that statement is interrupted."""
    write, seen = store.write, []

    def stopping(*statements):
        seen.append(statements[0][0])
        if seen.count(cypher.text(name)) == 2:
            monkeypatch.undo()
            raise KeyboardInterrupt
        return write(*statements)

    monkeypatch.setattr(store, "write", stopping)
    return pytest.raises(KeyboardInterrupt)


def test_deleting_leaves_the_other_runs_and_no_orphans(store, monkeypatch):
    generate(store, "run/kept", claims=2, layers=3)
    before, facts = census(store), latentgraph.query("facts", store=store)
    generate(store, "run", claims=5, layers=3, seed=1)
    add(store, "attended", "P(a)", attention=(Attention("source", 1, ("a",), (1.0,)),))
    monkeypatch.setattr(deleting, "CLAIMS_PER_DELETE", 2)
    with stop_at(monkeypatch, store, "write/delete_claims"):
        latentgraph.delete("run", store=store)

    assert latentgraph.runs(store=store)["state"].tolist() == ["partly deleted", "ok"]
    with pytest.raises(LatentGraphError, match="partly deleted"):
        latentgraph.query("facts", store=store, run="run")
    with pytest.raises(LatentGraphError, match="partly deleted"):
        start_run(store, RUN)
    with pytest.raises(LatentGraphError, match="deleted"):
        add(store, "late", "P(a)")

    monkeypatch.setattr(deleting, "TALLIES_PER_DELETE", 20)
    latentgraph.delete("run", store=store)
    assert census(store) == before
    assert latentgraph.query("facts", store=store).equals(facts)
    latentgraph.delete("run/kept", store=store)
    assert census(store) == {}


def test_other_peoples_data_is_left_alone(neo4j, server):
    claim = next(generated_claims(1, 4)).claim
    theirs = """
        CREATE (r:Run {name: 'generated', theirs: 1})-[:HAS_CLAIM]->
               (c:Claim {id: $id, run: 'generated', text: $text, theirs: 1})-[:MENTIONS]->
               (e:Entity {name: 'Theirs', theirs: 1})-[:REFERS_TO]->
               (:Concept {key: 'person', theirs: 1}),
               (e)-[:FACT {run: 'generated', claim: $id, layer: 1}]->(e),
               (c)-[:HAS_READING]->(:Reading {layer: 1, text: 'Theirs', theirs: 1})
    """
    look = """MATCH (n {theirs: 1}) OPTIONAL MATCH (n)-[e]-(m)
              RETURN n, properties(e), m ORDER BY elementId(n), elementId(e)"""
    server.run(theirs, id=claim.id, text=claim.text)
    before = server.run(look)
    assert latentgraph.runs(store=neo4j).empty

    generate(neo4j, claims=2, layers=4)
    write_controls(neo4j, "generated", [], ["+ a is b"])
    assert latentgraph.runs(store=neo4j)["claims"].tolist() == [2]
    for name in ("readings", "facts"):
        assert "Theirs" not in latentgraph.query(name, store=neo4j).to_csv()
    assert len(latentgraph.query("claims", store=neo4j, claim=claim.id)) == 1
    latentgraph.delete("generated", store=neo4j)
    assert server.run(look) == before
    server.run(theirs, id=claim.id, text=claim.text)  # no constraint of ours objects to twins


def test_two_processes_give_one_copy(address):
    writers = [start_writer(address, 12) for _ in range(2)]
    for process in writers:
        process.communicate()
    assert [process.returncode for process in writers] == [0, 0]
    assert census(connect(address)) == expected_census(12)


def test_threads_writing_one_claim_give_one_copy(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(writer.write, [store] * 4, [3] * 4))
    assert census(store) == expected_census(3)


def test_a_killed_writer_leaves_whole_claims(address):
    with start_writer(address, 1000) as process:
        for _ in range(3):
            assert process.stdout.readline()
        time.sleep(0.02)
        process.kill()
    store = connect(address)
    kept = census(store)["Claim"]
    assert kept >= 3
    assert census(store) == expected_census(kept)
    writer.write(address, kept + 2)
    assert census(store) == expected_census(kept + 2)
