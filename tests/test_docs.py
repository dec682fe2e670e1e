"""The manual's commands run, and its links lead somewhere.

A tiny model lies in a folder that has the default model's name. docs/cypher.md has its own test.
"""

import re
import shlex
from dataclasses import replace
from io import StringIO
from pathlib import Path
from threading import Event

import pytest
import typer

import latentgraph
from latentgraph.cli import app
from latentgraph.core.records import Claim, Output
from latentgraph.facts.graph import claim_graph
from latentgraph.methods.tagger import Tagger
from latentgraph.model import DEFAULT_MODEL
from latentgraph.store import connect
from latentgraph.store.runs import load_run
from latentgraph.store.writes import write_claim
from tests import tiny
from tests.generated import generate, generated_claims

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
WITH_MODEL = [
    "README.md",
    "entities.md",
    "commands.md",
    "deployment.md",
    "truth.md",
    "workbench.md",
]
WITHOUT_MODEL = ["contrast.md", "exports.md", "files.md", "findings.md", "report.md"]
# These wait for a server, or are a long study. Their options are checked all the same.
NOT_RUN = re.compile(r"^(serve|dashboard)|--ray|--wait|neo4j://|\$M|fever\.jsonl|where \w+ lies")
CITIES = [
    f"{a}{b}" for a in ("Ash", "Elm", "Oak", "Fir", "Yew") for b in ("by", "ton", "ham", "ley")
]


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def commands(page):
    text = "".join(blocks(page, "sh|bash")).replace("\\\n", "")
    return re.findall(r"^(?:\.venv/bin/)?latentgraph (.*?)(?: > .*)?$", text, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES)
def test_every_option_and_link_exists(page):
    for line in commands(page):
        command, words = typer.main.get_command(app), shlex.split(line.replace("$M", ""), True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", PAGES[page].read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = PAGES[page].parent / (path or page)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    Tagger()  # stays loaded, and so needs no fetching into the new cache
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def with_model():
    tokenizer = tiny.tokenizer()
    tokenizer.add_tokens(["Toronto", "Chicago"])
    tokenizer.save_pretrained(DEFAULT_MODEL)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 14}
    tiny.network(vocab_size=len(tokenizer), **shape).save_pretrained(DEFAULT_MODEL)
    for name, word in {"cities": "", "neg_cities": "not "}.items():
        rows = [
            f"The city of {city} is {word}in {land}.,{(land == 'Peru') != bool(word)}"
            for city in CITIES
            for land in ("Peru", "Chad")
        ]
        Path(f"{name}.csv").write_text("\n".join(["statement,label", *rows]))
    Path("claims.csv").write_text("claim,label\nOwls hunt mice,true\nCats bark,false\n")


def run_page(page, cli, fill):
    """Commands that name the same runs share a store, which `fill` first gives those runs."""
    lines = [line for line in commands(page) if not NOT_RUN.search(line)]
    assert lines
    for line in lines:
        names = re.findall(r"(?:--run |other=)(\w+)", line) or ["only"]
        store = Path("-".join(names) + ".db")
        for name in [] if store.exists() or line.startswith(("ingest", "demo")) else names:
            fill(connect(store, create=True), name)
        ran = cli(*shlex.split(line, comments=True), "--store", store)
        assert ran.code == 0, (line, ran.stderr)
        assert ran.stdout or ran.stderr or line.startswith(("health", "dump")), line


@pytest.mark.parametrize("page", WITH_MODEL)
def test_commands_that_run_a_model(page, cli, with_model):
    def fill(store, name):
        stopped, short = Event(), {"store": store, "run": name, "max_new_tokens": 2}
        stopped.set()
        latentgraph.ingest_claims("cities.csv", layers="1-2", progress=False, **short)
        latentgraph.serve(stop=stopped, layers="1-2", **short)

    run_page(page, cli, fill)


@pytest.mark.parametrize("page", WITHOUT_MODEL)
def test_commands_that_read_a_store(page, cli, monkeypatch):
    def fill(store, name):
        generate(store, name, claims=8, layers=33)
        for text in re.findall(r'(?:--claim |against=)"(.*?)"', PAGES[page].read_text("utf-8")):
            decoded = next(generated_claims(1, 33))
            named = Output(0, "Met(George Lucas, The Beatles) ∧ From(The Beatles, Liverpool)")
            changed = {"claim": Claim(text), "tokens": (), "outputs": (named, *decoded.outputs[1:])}
            write_claim(
                store, name, claim_graph(load_run(store, name), replace(decoded, **changed))
            )

    Path("pairs.csv").write_text("true,false\nToronto is in Canada,Chicago is in Canada\n")
    monkeypatch.setattr("sys.stdin", StringIO("y\n"))
    run_page(page, cli, fill)


def test_the_api_example(with_model, monkeypatch):
    # Random weights write no logic, so what they write is replaced with some.
    monkeypatch.setattr("latentgraph.methods.verdicts.Verdicts.text", lambda *_: "In(Nile, Egypt)")
    names = {}
    exec("".join(blocks("api.md", "python")), names)
    assert (len(names["facts"]), len(names["layers"])) == (16, 15)
    assert Path("strip.pdf").read_bytes().startswith(b"%PDF")


def test_the_workbench_example(with_model):
    exec("".join(blocks("workbench.md", "python")), {})
    assert len(latentgraph.show("Kyoto", run="mine")) == 15
