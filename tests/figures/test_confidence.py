"""Confidence in the figures and files of a claim."""

import io
import json
import re
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from latentgraph import LatentGraphError, export, view
from latentgraph.exports.export import export_bytes
from latentgraph.figures.confidence import confidence, confidence_table
from latentgraph.figures.drawing.scene import Label
from latentgraph.figures.strip import grid_scene, strip_scene
from latentgraph.figures.timeline import verdict
from latentgraph.store import connect
from tests.curves import claim_with, curve, lodz, store_run
from tests.generated import generate, generated_claims

LODZ = lodz().claim.text
POLAND = {3: 0.55, 4: 0.6, 5: 0.8, 6: 0.85, 7: 0.6, 8: 0.99}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("store"), create=True)
    fading = claim_with("Oslo fades.", curve("Oslo", "country", "Norway", [0.9, 0.7, 0, 0]))
    store_run(store, [lodz(), fading, claim_with("Nothing.")])
    generate(store, "paper", claims=1, layers=2)
    return store


@pytest.fixture(scope="module")
def shown(filled):
    return view(LODZ, store=filled, run="curves")


def texts(scene):
    return " ".join(shape.text for shape in scene.shapes if isinstance(shape, Label))


@pytest.mark.parametrize("width", ["one", "two"])
def test_each_row_draws_its_curve_with_the_threshold_and_the_answer(shown, width):
    figure = confidence(shown, width=width)
    axes = figure.axes[0]
    labels = axes.get_yticklabels()
    assert [one.get_text() for one in labels] == ["is City", "country: Poland", "capital: Lima"]
    floor = axes.get_yticks()[1] - 0.5
    row = [
        np.round(np.array(line.get_ydata()) - floor, 6).tolist()
        for line in axes.lines[1:]  # the first sets the answer apart
        if len(line.get_ydata()) and floor <= min(line.get_ydata()) <= floor + 1
    ]
    by_layer = [0, 0, 0.2, 0.55, 0.6, 0.8, 0.85, 0.6]
    assert row == [[0, 0], [0.5, 0.5], by_layer, by_layer[3:], [0.99]]
    figure.draw_without_rendering()
    boxes = [one.get_window_extent() for one in (*labels, *axes.texts, *figure.legends)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.x0 <= box.x0 and box.x1 <= figure.bbox.x1 for box in boxes)


def test_the_table_follows_the_selection(shown):
    table = confidence_table(shown.select(layers="2-3", entity="Poland"))
    assert table.to_numpy().tolist() == [
        ["Lodz", "country", "Poland", 2, "reading", 0.2, False],
        ["Lodz", "country", "Poland", 3, "reading", 0.55, True],
        ["Lodz", "country", "Poland", 8, "answer", 0.99, True],
    ]


def test_what_cannot_be_drawn_is_refused(filled, tmp_path):
    written = next(generated_claims(1, 2)).claim.text
    for choice, message in [
        ({"run": "paper", "claim": written}, "--method entities"),
        ({"run": "curves", "claim": "Nothing."}, "no fact to draw"),
        ({"run": "curves"}, "--claim"),
        ({"run": "curves", "entity": "Lodz"}, "--claim"),
    ]:
        with pytest.raises(LatentGraphError, match=message):
            export(tmp_path / "c.svg", store=filled, figure="confidence", **choice)


def test_an_edge_shows_the_confidence_of_its_own_layer(shown):
    strip = texts(strip_scene(shown.select(layers=[3, 6])))
    assert re.findall(r"country \((.*?)\)", strip) == ["0.55", "0.85", "0.99"]
    grid = texts(grid_scene(shown))  # layers 3 to 7 share a panel
    assert re.findall(r"country \((.*?)\)", grid) == ["0.85", "0.99"]
    assert b"(0.99)" in export_bytes(shown, "tikz")
    assert b"0.85" in export_bytes(shown, "tex", figure="readings")
    page = json.loads(re.search(r", page = (.*);", export_bytes(shown, "html").decode())[1])
    assert [edge[1:] for edge in page["frames"][3]["edges"]] == [
        ["kept", "(0.80)"],
        ["new", "(0.55)"],
    ]


def test_a_layer_with_no_fact_has_lost_those_before_and_gives_them_no_confidence(filled):
    fading = view("Oslo fades.", store=filled, run="curves")
    [(edge, state)] = fading.changes(fading.frames)[2].items()
    assert (state, edge.confidence) == ("lost", None)
    assert "wrote" not in texts(strip_scene(fading.select(layers=[1, 2])))


def test_readings_that_were_never_asked_for_a_label_are_not_marked_as_lacking_one(shown):
    assert "no label" not in verdict(shown).axes[0].get_legend_handles_labels()[1]


@pytest.mark.parametrize("source", [{"claim": LODZ}, {"claim": LODZ, "query": "facts"}])
def test_files_carry_the_confidence_of_each_layer(filled, tmp_path, source):
    def file(suffix):
        choice = {"store": filled, "run": "curves", "entity": "Poland"} | source
        return io.BytesIO(export(tmp_path / f"g.{suffix}", **choice).read_bytes())

    edges = [values for *_, values in nx.read_graphml(file("graphml")).edges(data=True)]
    assert {edge["layer"]: edge["confidence"] for edge in edges} == POLAND
    assert {row["layer"]: row["confidence"] for row in json.load(file("json"))["facts"]} == POLAND
    [(*_, edge)] = nx.read_gexf(file("gexf"), version="1.3").edges(data=True)
    assert edge["confidence"] == [(value, layer, layer) for layer, value in POLAND.items()]
