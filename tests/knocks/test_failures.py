"""Everyday failures, as a user of the command line sees them: all that the process prints."""

import json
import shutil
import socket

import pytest

import latentgraph
from latentgraph.store.runs import load_run
from tests.knocks.hub import COMMIT
from tests.knocks.processes import Command


def ingest(store, model, *words):
    quick = ("--claim", "Ada visited Rome", "--max-new-tokens", 3)
    return Command("ingest", "--store", store, "--model", model, *quick, *words).finish()


def refusal(command):
    assert command.code == 1, command.output
    [line] = command.messages
    return line


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["lab/gated"], "it is gated. Accept its terms"),
        (["lab/tniy"], "nor such a model on huggingface.co. Check the name."),
        (["lab/tiny", "--revision", "mian"], "Check --revision."),
        (["lab/empty"], "no config.json"),
    ],
)
def test_a_model_that_the_hub_does_not_give(neo4j, hub, model, tmp_path, words, advice):
    with hub.serving({"lab/tiny": model, "lab/gated": None, "lab/empty": tmp_path}):
        assert advice in refusal(ingest(neo4j.address, *words))


def test_no_network(neo4j, hub):
    assert "Check its name and the network." in refusal(ingest(neo4j.address, "lab/new"))
    with hub.serving({}, down=True) as requests:
        assert "Check its name and the network." in refusal(ingest(neo4j.address, "lab/new"))
    assert len(requests) == 1


def test_a_cached_model_waits_for_the_hub_at_most_once(neo4j, hub, model):
    with hub.serving({"lab/cached": model}):
        commands = [ingest(neo4j.address, "lab/cached")]
    commands.append(ingest(neo4j.address, "lab/cached", "--claim", "The port is closed"))
    with hub.serving({}, down=True) as requests:
        commands.append(ingest(neo4j.address, "lab/cached", "--claim", "The hub is down"))
    assert [command.code for command in commands] == [0, 0, 0], [c.output for c in commands]
    assert len(requests) == 1
    assert latentgraph.runs(store=neo4j)["claims"].tolist() == [3]
    assert load_run(neo4j, None).revision == COMMIT


def test_too_little_memory(neo4j, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "huge")
    config = json.loads((folder / "config.json").read_text()) | {"intermediate_size": 10**11}
    (folder / "config.json").write_text(json.dumps(config))
    assert "GB free. Use a smaller model" in refusal(ingest(neo4j.address, folder))


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_port_with_no_server(model, scheme):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{ours.getsockname()[1]}"
        line = refusal(ingest(address, model))
    assert line == f"Error: Cannot reach Neo4j at {address}. Check the address and the server."


def test_a_wrong_password(neo4j, model, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    line = refusal(ingest(neo4j.address, model))
    assert "Set NEO4J_USERNAME and NEO4J_PASSWORD." in line
    assert "not-the-password" not in line


def test_the_password_is_in_nothing_that_is_written(neo4j, server, model, tmp_path, cli, caplog):
    caplog.set_level("DEBUG", "neo4j")
    written = [ingest(neo4j.address, model).output]
    for name in ("run.jsonl", "graph.html", "graph.graphml", "graph.json", "graph.svg"):
        words = ["dump"] if name == "run.jsonl" else ["export", "--claim", "Ada visited Rome"]
        ran = cli(*words, "--store", neo4j, "--out", tmp_path / name)
        written += [ran.stdout + ran.stderr, (tmp_path / name).read_text()]
    written += [caplog.text, repr(neo4j), str(server.run("MATCH (n) RETURN n"))]
    assert all(written)
    assert not [text for text in written if server.password in text]
