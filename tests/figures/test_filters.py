"""What is left out is stated, and what is drawn can be followed."""

from itertools import permutations

import pandas as pd
import pytest
from matplotlib.text import Text

from latentgraph.core.records import Claim
from latentgraph.exports.render import render
from latentgraph.figures.drawing.scene import Box, Line
from latentgraph.figures.drawing.style import canvas
from latentgraph.figures.strip import grid, strip, strip_scene
from latentgraph.figures.timeline import timeline, verdict
from latentgraph.figures.view import Edge, Frame, Node, View
from latentgraph.figures.web.interactive import interactive
from tests.exports.test_files import compiled

PEOPLE = [Node("claim", name.lower(), name) for name in ("Ann", "Bo", "Cy", "Di", "Ed")]
STATED = "Filtered: without the decoder’s prior; within 1 hop of Ann; layer 1"


def all_know_each_other(**about):
    edges = tuple(Edge(a, b, a.key + b.key, "knows", False) for a, b in permutations(PEOPLE, 2))
    poet = Node("claim", "poet", "poet", property=True)
    edges += (Edge(PEOPLE[0], poet, "is", "is", False, unary=True),)
    return View((Frame(0, edges, "reading"), Frame(1, edges, "reading")), about, Claim("Friends"))


def texts(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize("draw", [strip, grid, timeline, verdict, interactive])
def test_each_figure_of_a_claim_states_its_filters(draw):
    drawn = draw(all_know_each_other(hide_prior=True).select([1], "Ann"))
    assert STATED in (drawn if draw is interactive else texts(drawn))


@pytest.mark.parametrize(
    "about", [{"params": {"hide_prior": True}}, {"runs": [{"hide_prior": True}]}]
)
def test_any_other_figure_gets_them_below_it_once(about):
    with canvas("one", 1) as figure:
        figure.subplots()
    plain = render(figure, "svg", {"hide_prior": False})
    assert b'height="72pt"' in plain and "Filtered" not in texts(figure)
    assert b'height="72pt"' not in render(figure, "svg", about)
    assert texts(figure).count("Filtered: without the decoder’s prior") == 1


def test_a_wide_table_fits_the_page_with_all_its_cells_and_its_filters(tmp_path):
    names = [f"identification_{letter}" for letter in "abcdefghijklmnopqrst"]
    table = pd.DataFrame({"layer": [7]} | {name: [n + 0.125] for n, name in enumerate(names)})
    source = render(table.assign(claim="word " * 9), "tex", {"hide_prior": True}, "one")
    (tmp_path / "table.tex").write_bytes(source)
    paper = rb"""\documentclass{article}\usepackage[textwidth=3.03in]{geometry}
        \usepackage{lmodern,booktabs,tabularx}\begin{document}
        \begin{table}\centering\input{table}\end{table}\input{table}\end{document}"""
    for document in (source, paper):
        text = compiled("pdflatex", document, tmp_path)  # which fails on a line that is too wide
        assert all(f"{n}.125" in text for n in range(len(names)))
        assert "withoutthedecoder’sprior" in text


def test_lines_of_a_dense_graph_do_not_run_side_by_side():
    scene = strip_scene(all_know_each_other())
    upright = {
        (round(x, 1), *sorted((y, next_y)))
        for line in scene.shapes
        if isinstance(line, Line)
        for (x, y), (next_x, next_y) in zip(line.points, line.points[1:], strict=False)
        if x == next_x and abs(y - next_y) > 10
    }
    assert upright
    for (x, top, bottom), (other, start, end) in permutations(upright, 2):
        assert x == other or abs(x - other) > 10 or bottom <= start or end <= top


def test_the_legend_tells_a_property_by_its_shape_and_not_by_a_colour():
    boxes = [one for one in strip_scene(all_know_each_other()).shapes if isinstance(one, Box)]
    entity, property = boxes[-2:]
    assert (entity.fill, property.fill, entity.radius < property.radius) == (None, None, True)
