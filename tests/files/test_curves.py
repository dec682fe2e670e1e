"""Runs with curves: their dumps, and copies at another threshold."""

import json
import re
from dataclasses import replace

import pytest

from latentgraph import LatentGraphError, dump, import_readings, query, threshold
from latentgraph.core.records import Control
from latentgraph.files.dumps import dump_lines, run_names
from latentgraph.ingest import imports
from latentgraph.ingest.controls import store_controls
from latentgraph.store import connect
from latentgraph.store.runs import claim_ids, load_controls, load_decoded, load_run
from tests.curves import lodz, random_claims, store_run
from tests.generated import generate


def contents(store, name):
    facts = query("facts", store=store, run=name).to_json()
    return replace(load_run(store, name), name=""), list(load_decoded(store, name)), facts


def claims(threshold=0.5):
    return [lodz(threshold), *random_claims(3, threshold)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("store"), create=True)
    store_run(store, [lodz()], sensitivity=0.8)
    generate(store, "paper", claims=1, layers=2)
    return store


def test_a_new_threshold_gives_the_run_that_was_made_with_it(store, cli):
    store_run(store, claims(), "old")
    store_controls(store, "old", [Control("random", "Country(Lodz, Poland)", claim="a", layer=0)])
    before = contents(store, "old")
    for added in (4, 0):
        ran = cli("threshold", 0.7, "--as", "new", "--store", store, "--format", "json")
        assert json.loads(ran.stdout) == [{"run": "new", "claims": 4, "added": added}]
        assert "Controls hold at one threshold only" in ran.stderr
    store_run(store, claims(0.7), "made", 0.7)
    assert contents(store, "new") == contents(store, "made")
    assert contents(store, "new")[2] != before[2]
    assert contents(store, "old") == before
    assert not load_controls(store, "new")


def test_an_interrupted_copy_is_finished_by_repeating_it(embedded, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    store_run(embedded, claims(), "old")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(imports, "CLAIMS_PER_READ", 1)
        patch.setattr(imports, "_add_scores", interrupt)
        threshold(0.3, as_run="new", store=embedded)
    assert len(claim_ids(embedded, "new")) == 1
    assert threshold(0.3, as_run="new", store=embedded)["added"][0] == 3
    store_run(embedded, claims(0.3), "made", 0.3)
    assert contents(embedded, "new") == contents(embedded, "made")


@pytest.mark.parametrize(
    ("value", "run", "name", "message"),
    [
        (0.05, "curves", "new", "The threshold must be from 0.3 to 1"),
        (float("nan"), "curves", "new", "The threshold must be"),
        (0.7, "paper", "new", "has no confidences"),
        (0.7, "curves", "curves", "Give another name with --as"),
        (0.7, "curves", "paper", "Give another name with --as"),
        (0.7, "curves", " ", "printable characters"),
    ],
)
def test_a_wrong_copy_is_refused(filled, value, run, name, message):
    with pytest.raises(LatentGraphError, match=message):
        threshold(value, run=run, as_run=name, store=filled)
    assert run_names(filled) == ["curves", "paper"]


def test_a_dump_imports_equal(filled, store, tmp_path):
    file = dump(tmp_path / "run.jsonl", store=filled, run="curves")
    assert [import_readings(file, store=store)["added"][0] for _ in range(2)] == [1, 0]
    assert contents(store, "curves") == contents(filled, "curves")
    assert "".join(dump_lines(store=store)) == file.read_text("utf-8")


@pytest.mark.parametrize(
    ("in_run", "in_curve", "message"),
    [
        ({}, {"confidences": [0.5]}, "row 3: The curve ('Lodz', 'is', 'City') is damaged"),
        ({}, {"layers": [], "confidences": []}, "one confidence for each layer"),
        ({}, {"layers": [99], "confidences": [0.9]}, "layers that the claim has"),
        ({}, {"layers": [1, 1], "confidences": [0.9, 0.1]}, "each once"),
        ({}, {"layers": [1], "confidences": [1.5]}, "from 0 to 1"),
        ({}, {"layers": [1], "confidences": [float("nan")]}, "from 0 to 1"),
        ({}, {"confidences": ["high"]}, "damaged at curves.0.confidences.0"),
        ({}, {"object": " "}, "an object"),
        ({}, {"object": "Town"}, "with other curves"),
        ({"min_confidence": None}, {}, "needs a min_confidence"),
        ({"min_confidence": 0}, {}, "row 2: The run's min_confidence must be"),
    ],
)
def test_damaged_curves_are_refused(filled, tmp_path, in_run, in_curve, message):
    lines = [json.loads(line) for line in dump_lines(store=filled, run="curves")]
    lines[1]["run"] |= in_run
    lines[2]["curves"][0] |= in_curve
    (file := tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(LatentGraphError, match=re.escape(message)):
        import_readings(file, store=filled)
