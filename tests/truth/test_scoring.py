from dataclasses import replace

import pandas as pd
import pytest

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.analysis.truth_results import delete_result
from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.facts.graph import claim_graph
from latentgraph.store.runs import start_run
from latentgraph.store.scores import Probed, load_scores, write_scores
from latentgraph.store.writes import write_claims
from latentgraph.truth.generated import generated_sets
from tests import tiny

SETS = generated_sets()
CLAIMS = [*SETS["capitals"][:30], Claim("It has no label.")]
IDS = [claim.id for claim in CLAIMS]
ANSWERS = ['{"label": true, "facts": []}', '{"label": false, "facts": []}', "Who knows?"]


@pytest.fixture(scope="module")
def model():
    return tiny.model()[0]


@pytest.fixture(scope="module")
def options(module_store, model, tmp_path_factory):
    run = replace(tiny.run(model, layers=(0, 1, 3)), model=model.name, revision=model.revision)
    start_run(module_store, run)
    readings = [Output(layer, "IsCity(Paris)") for layer in run.layers]
    decoded = [
        Decoded(claim, (*readings, Output(4, ANSWERS[number % 3], "answer")))
        for number, claim in enumerate(CLAIMS)
    ]
    write_claims(module_store, run.name, [claim_graph(run, one) for one in decoded])
    cache = tmp_path_factory.mktemp("cache")
    return {"store": module_store, "run": run.name, "model": model, "cache": cache}


def where(options):
    return {key: options[key] for key in ("store", "run")}


def test_nothing_is_overlooked_before_scoring(options):
    assert latentgraph.query("overlooked", **where(options)).empty
    assert load_scores(options["store"], "test", IDS) == {}
    assert latentgraph.truth_results(store=options["store"]).empty


@pytest.mark.parametrize("files", [None, {"greater": SETS["greater"][:40]}])
def test_the_query_and_the_table_agree_with_the_stored_scores(options, files):
    table = latentgraph.score_claims(files, **options).set_index("layer")
    scores = load_scores(options["store"], "test", IDS)
    assert {one.layers for one in scores.values()} == {(1, 3)}
    assert len(scores) == len(CLAIMS)
    for layer in (None, 1, 3):
        right, wrong_answers = set(), set()
        for number, claim in enumerate(CLAIMS[:-1]):
            one = scores[claim.id]
            if (one.p_true[one.layers.index(layer or one.layer)] > 0.5) == claim.gold:
                right.add(claim.text)
            if [True, False, None][number % 3] == (not claim.gold):
                wrong_answers.add(claim.text)
        found = latentgraph.query("overlooked", {"layer": layer}, **where(options))
        assert set(found["claim"]) == right & wrong_answers != set()
        if layer:
            assert table.loc[layer, "accuracy"] == pytest.approx(len(right) / 30)
            assert table.loc[layer, "only_probe_right"] == len(found)
    assert table.loc[1, ["claims", "answered", "answer_accuracy"]].tolist() == [30, 20, 0.5]
    shown = latentgraph.view(IDS[0], **where(options)).frames
    assert [frame.probe_p_true for frame in shown] == [None, *scores[IDS[0]].p_true, None]


def test_new_scores_replace_all_earlier_ones(options):
    for one in (Probed("a", 1, (1, 3), (0.25, 1.0)), Probed("b", 3, (3,), (0.0,))):
        write_scores(options["store"], "test", {IDS[0]: one})
        assert load_scores(options["store"], "test", IDS[:1]) == {IDS[0]: one}


def test_scores_survive_dump_and_import(options, embedded, tmp_path):
    latentgraph.score_claims(probe="mass-mean", **options)
    latentgraph.dump(tmp_path / "run.jsonl", **where(options))
    latentgraph.import_readings(tmp_path / "run.jsonl", store=embedded)
    assert load_scores(embedded, "test", IDS) == load_scores(options["store"], "test", IDS)


def test_only_the_runs_own_model_may_score_it(options):
    other = replace(options["model"], revision="1")
    with pytest.raises(LatentGraphError, match="was not made with"):
        latentgraph.score_claims(**options | {"model": other})
    with pytest.raises(LatentGraphError, match="Give --model"):
        latentgraph.score_claims(**options | {"model": None})


@pytest.mark.parametrize(
    ("given", "message"), [({"sample": 10}, "need a file"), ({"seed": -1}, "0 or more")]
)
def test_scoring_without_a_file_checks_its_options(options, given, message):
    with pytest.raises(LatentGraphError, match=message):
        latentgraph.score_claims(**given, **options)


def test_a_result_replaces_only_one_with_its_settings(options):
    store, model = options["store"], options["model"]
    name = "it's $mine"
    for _ in range(2):
        table = latentgraph.trace("Q.", "X.", model=model, store=store, name=name)
    with pytest.raises(LatentGraphError, match="other settings"):
        latentgraph.trace("Q.", "Z.", model=model, store=store, name=name)
    listed = latentgraph.truth_results(store=store)["name"].tolist()
    assert (listed[0], listed.count(name)) == (name, 1)
    result = latentgraph.load_result(kind="trace", store=store)
    pd.testing.assert_frame_equal(result.table, table)
    assert (result.about["revision"], list(result.notes)) == ("0", table.attrs["notes"])
    with pytest.raises(LatentGraphError, match="not `truth probe`"):
        latentgraph.load_result(name, kind="probe", store=store)
    delete_result(name, store=store)
    for gone in (latentgraph.load_result, delete_result):
        with pytest.raises(LatentGraphError, match="There is no result"):
            gone(name, store=store)


def test_edited_weights_cannot_score_the_run(options):
    edited, _ = tiny.model()
    edited.blocks[0].mlp.up_proj.weight.data.mul_(2)
    with pytest.raises(LatentGraphError, match="made with other weights"):
        latentgraph.score_claims({"capitals": SETS["capitals"]}, **options | {"model": edited})
