"""The pages say what they leave out, what their numbers mean, and what to do next."""

import re
import shlex
from dataclasses import replace

import pytest
import streamlit as st

from latentgraph import cypher as named
from latentgraph import report
from latentgraph.core.records import Claim, Control, Decoded, Output
from latentgraph.dashboard import cypher_page
from latentgraph.dashboard.parts.meanings import meanings
from latentgraph.dashboard.parts.parameters import read_parameters
from latentgraph.ingest.controls import store_controls
from latentgraph.store import connect
from tests.dashboard.pages import cypher, markup, words
from tests.dashboard.stores import ADA, MUTE, OSLO, add, decoded, says

BEATLES = says(True, "IsBand(The Beatles)")
BERGEN = decoded(
    Claim("Bergen is in Norway.", gold=True),
    says(True, "IsCity(Bergen)"),
    says(True, "IsPort(Bergen)"),
    answer=says(True, "CityOf(Bergen, Norway)"),
)


@pytest.fixture(scope="module")
def store(module_store):
    add(module_store, "hand", ADA, OSLO, MUTE, BERGEN)
    add(module_store, "twin", ADA, OSLO, MUTE, BERGEN)
    store_controls(module_store, "hand", [Control("placeholder", BEATLES)])
    add(module_store, "deep", Decoded(OSLO.claim, (Output(3, BEATLES),)))
    add(module_store, "bare one", replace(OSLO, claim=Claim(OSLO.claim.text)))
    return module_store


@pytest.fixture
def downloads(monkeypatch):
    """Each download button's file name, with the function that makes the file."""
    offered = {}
    monkeypatch.setattr(
        st, "download_button", lambda label, make, name, *_, **__: offered.update({name: make})
    )
    return offered


def test_a_filtered_table_says_so_on_the_page_in_its_file_and_in_its_name(visit, store, downloads):
    app = visit(store, run="hand", claim=OSLO.claim.id, hide_prior="1", figure="readings")
    app.selectbox(f"entity-hand-{OSLO.claim.id}").select("Oslo").run()
    stated = "Filtered: without the decoder’s prior; within 1 hop of Oslo."
    assert stated in words(app)
    table = downloads[f"hand-{OSLO.claim.id}-readings-filtered.tex"]().decode()
    assert stated in table
    assert r"1 & true & \textit{none of the chosen facts}" in table


def test_the_entities_offered_are_those_of_the_chosen_layers(visit, store):
    app = visit(store, run="hand", claim=ADA.claim.id, figure="readings")
    entities = f"entity-hand-{ADA.claim.id}"
    app.selectbox(entities).select("Mary Shelley")
    app.multiselect[0].select(1).run()
    assert app.selectbox(entities).options == ["Ada Lovelace", "London", "Paris", "Writer"]
    assert 'role="alert"' not in markup(app)


def test_hide_prior_filters_both_runs_or_neither(visit, store, downloads):
    parts = {"page": "compare", "run": "hand", "other": "twin", "hide_prior": "1"}
    said = words(visit(store, **parts, compare="curves"))
    assert "Hide prior is not applied, since only hand has controls" in said
    assert "Filtered" not in said
    rows = downloads["hand-twin-trust-table.csv"]().decode().splitlines()
    ours, theirs = (row.split(",")[1:-2] for row in rows[-2:])  # the last ones count the prior
    assert ours == theirs


def test_runs_with_no_layer_in_common_do_not_look_identical(visit, store, downloads):
    parts = {"page": "compare", "run": "hand", "claim": OSLO.claim.id}
    said = words(visit(store, **parts, other="deep"))
    assert "no layer in common: hand has 0–1, and deep has 3. Nothing can be compared." in said
    assert "differs" not in said
    assert "Layer 1: no fact differs" in words(visit(store, **parts, other="twin"))
    assert {name.rpartition(".")[2] for name in downloads if "-graph." in name} == {
        *("html", "graphml", "gexf", "json", "csv")  # no picture, which would be another
    }


def test_two_claims_are_contrasted(visit, store):
    parts = {"page": "compare", "compare": "claims", "run": "hand", "claim": OSLO.claim.id}
    assert f"against={BERGEN.claim.id}" in markup(visit(store, **parts))
    said = words(visit(store, **parts, against=BERGEN.claim.id))
    assert "Layer 0: no fact differs" in said
    assert "Bergen is in Norway. Bergen is Port" in said


def test_findings_are_exported_under_their_right_name_and_with_a_header(visit, store, downloads):
    app = visit(store, page="findings", run="hand")
    assert app.get("popover")[0].proto.popover.label == "Export all"
    header, _ = downloads["hand-swaps.csv"]().splitlines()
    app.text_input[0].set_value("oslo").run()
    assert app.get("popover")[0].proto.popover.label == "Export matches"
    assert "Filtered: claims that match “oslo”" in words(app)
    assert downloads["hand-swaps-filtered.csv"]().splitlines() == [header]


def test_the_answer_is_not_called_a_layer(visit, store):
    city, no_city = says(True, "IsCity(Oslo)"), says(False, "¬IsCity(Oslo)")
    add(store, "denying", decoded(OSLO.claim, city, no_city, answer=no_city))
    said = words(visit(store, page="findings", run="denying", finding="contradictions"))
    assert "(asserted in 0; denied in 1, answer)" in said
    assert "this claim has 0–1, answer" in words(visit(store, run="denying", layer="9"))
    assert " answer answer Oslo " in words(cypher(visit, store, query="facts"))


def test_each_measure_stands_with_its_own_baseline(visit, store):
    app = visit(store, page="run", run="hand", section="settings")
    tiles = re.findall(
        r"<span>(\w+)</span>\s*<b>([^<]*)</b>(?:(?!</div>).)*<em>(.*?)</em>", markup(app), re.S
    )
    assert tiles[0] == ("Accuracy", "50%", "Commoner label: 50%")
    assert (tiles[1][0], tiles[1][2]) == ("Identification", "Chance: 25%")
    assert "holds about 4 claims at 4 layers" in words(app)
    assert "labels 50% of the claims rightly; always giving the commoner label" in words(app)


def test_every_column_of_the_run_page_has_a_meaning(visit, filled):
    tables = report(store=filled, run="many").tables
    for name in ("layers", "transitions", "summary", "controls", "prior", "metrics", "claims"):
        columns = set(tables[name]) - {"claim_id", "x", "y"}
        assert columns <= meanings(name, columns).keys(), name
    said = words(visit(filled, page="run", run="many"))
    assert "pairs How many claims are readable both here and at the layer before" in said
    assert not re.search("Equation|G′", said)


def test_an_edited_named_query_keeps_its_checks(visit, store):
    paths, diff = (named.text(name).rstrip() + " LIMIT 20" for name in ("paths", "diff"))
    found = cypher(visit, store, paths, 'min_hops=1 start="the MARY shelley"', query="paths")
    assert "1 row from the whole run" in words(found)
    found.text_input[0].set_value("start=Shelly")
    assert "No fact of the run names 'Shelly'" in words(found.button[0].click().run())
    assert "no run" in words(cypher(visit, store, diff, "other=gone", query="diff"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('name="1984" year=1984', {"name": "1984", "year": 1984}),
        ("name='1984'  other=1984", {"name": "1984", "other": "1984"}),
        ('names=["Henry I", "a=b"] n = [1, 2]', {"names": ["Henry I", "a=b"], "n": [1, 2]}),
        ('who=O\'Brien on=true map={"a": 1}', {"who": "O'Brien", "on": True, "map": {"a": 1}}),
    ],
)
def test_parameters_keep_their_kind(typed, expected):
    assert read_parameters("RETURN 1", typed) == expected


def test_messages_name_the_pages_controls_and_errors_their_place(visit, store, monkeypatch):
    monkeypatch.setattr(cypher_page, "MOST_ROWS", 2)
    app = visit(store, page="cypher", run="hand", query="blank")
    assert app.text_area[0].value == ""
    for text, parameters, expected in [
        ("UNWIND [1, 2, 3] AS n RETURN n", "", r"more than 2 rows\. Narrow the query\.$"),
        ("RETURN $x", "", "write x=VALUE under Parameters"),
        ("RETURN $claim", "", "must use \\$run too"),
        ("RETURN $run, $claim", "", "switch on “Only the open claim”"),
        ("RETURN $run", "run=hand", "Choose the run in the sidebar"),
        (named.text("contrast"), "", "write against=CLAIM or other=RUN under Parameters"),
        ("MATCH (c:Claim)\nRETURN c.text,, 1", "", "(?i)line 2"),
        ("MATCH (c:Claim)\nRETURN d.text", "", "(?i)line 2"),
        ("MATCH (c:Claim)\nRETURN nosuch(c)", "", "(?i)line 2"),
        ("MATCH (c:Claim) RETURN substring(c.text, c.id)", "", "says"),
        ("MATCH (c:Claim) RETURN date(c.text)", "", "says"),
    ]:
        app.text_area[0].set_value(text)
        app.text_input[0].set_value(parameters)
        alert = re.search(
            r'role="alert">\s*<p>(.*?)</p>', markup(app.button[0].click().run()), re.S
        )
        assert re.search(expected, alert[1]), text
        assert not re.search(r"--[a-z]|java\.|arcadedb|\w+Exception", alert[1]), text


def commands(app):
    lines = re.findall(
        r"^latentgraph .*", "\n".join(re.findall(r"<pre>(.*?)</pre>", markup(app), re.S)), re.M
    )
    return [shlex.split(line.replace("&#39;", "'").replace("&#34;", '"'))[1:] for line in lines]


def test_what_is_missing_comes_with_its_command(visit, store, tmp_path):
    here = f"--store={store.address}"
    app = visit(store, page="run", run="bare one", section="settings")
    assert "To add claims and labels" in words(app)
    assert commands(app) == [["ingest", "claims.csv", "--run=bare one", here]]
    assert commands(visit(store, page="submit", run="hand")) == [["serve", "--run=hand", here]]
    folder = tmp_path / "my store"
    assert commands(visit(folder))[0] == ["demo", f"--store={folder}"]
    connect(folder, create=True)
    assert {words[-1] for words in commands(visit(folder))} == {f"--store={folder}"}


def test_submit_takes_a_file_names_a_refused_line_and_keeps_its_list(visit, store):
    def submit(text="", file=None):
        app = visit(store, page="submit", run="twin")
        app.text_area[0].set_value(text)
        if file:
            app.file_uploader[0].set_value(("mine.csv", file.encode(), "text/csv"))
        return words(app.button[0].click().run())

    assert "Line 3: The claim has 9,000 characters" in submit("Cats purr\n\n" + "x" * 9000)
    assert " mine.csv, row 3: " in submit(file="claim,label\nOwls hoot,true\n,false\n")
    assert "Give the file the header claim,label" in submit(file="a,b\nOwls hoot,1\n")
    submit(OSLO.claim.text, "claim,label\nOwls hoot,true\n")
    reloaded = visit(store, page="submit", run="twin")
    assert f"cause {OSLO.claim.text} stored – Owls hoot pending –" in words(reloaded)
    assert f"claim={OSLO.claim.id}" in markup(reloaded)
