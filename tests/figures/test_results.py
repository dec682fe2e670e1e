"""Charts of a query's numbers, and the export of charts, contrasts and divergence."""

import io
import json

import pandas as pd
import pytest

from latentgraph import LatentGraphError, divergence, export, query
from latentgraph.figures.query_view import result_view
from latentgraph.figures.results.chart_columns import chart_of
from latentgraph.figures.results.charts import bar, line
from latentgraph.figures.results.contrast import contrast
from latentgraph.store import connect
from tests.generated import generate, generated_claims

FIRST, SECOND = (one.claim.text for one in generated_claims(2, 2))
TWICE = {"layer": [0, 0, 1, 1]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("store"), create=True)
    generate(store, "one", claims=2, layers=12)
    generate(store, "two", claims=2, layers=12, seed=1)
    return store


@pytest.mark.parametrize(
    ("shape", "columns", "x", "y", "series"),
    [
        ("line", {"n": [5, 6], "layer": [0, 1], "rate": [0.1, 0.2]}, "layer", ["n", "rate"], None),
        ("line", {"hops": [2, 3], "n": [5, 6], "names": [["a"], []]}, "hops", ["n"], None),
        ("line", TWICE | {"gold": [True, None] * 2, "n": [1, 2, 3, 4]}, "layer", ["n"], "gold"),
        ("line", TWICE | {"hops": [2, 3] * 2, "n": [1, 2, 3, 4]}, "layer", ["n"], "hops"),
        (
            "line",
            {"layer": [0, 1], "n": [9, 9], "p": [0.5, 0.6], "low": [0, 0], "high": [1, 1]},
            *("layer", ["p", "n"], None),
        ),
        ("bar", {"n": [5, 6], "relation": ["in", "of"]}, "relation", ["n"], None),
        ("bar", {"entity": ["A", "B"], "layer": [4, 2]}, "entity", ["layer"], None),
        ("bar", TWICE | {"run": ["a", "b"] * 2, "n": [1, 2, 3, 4]}, "layer", ["n"], "run"),
    ],
)
def test_default_columns(shape, columns, x, y, series):
    chart = chart_of(pd.DataFrame(columns), shape)
    assert (chart.x, chart.y, chart.series) == (x, y, series)


@pytest.mark.parametrize(
    ("columns", "named", "message"),
    [
        ({"n": []}, {}, "is empty"),
        ({"n": [1]}, {}, "needs two columns"),
        ({"a": ["x"], "b": ["y"]}, {}, "no column of numbers"),
        ({"a": ["x"], "n": [1]}, {}, "Use --figure bar"),
        (TWICE | {"n": [1, 2, 3, 4]}, {}, "Several rows have the same layer"),
        ({"layer": [0, None], "n": [1, 2]}, {}, "Some rows have no 'layer'"),
        ({"layer": [0, 1], "n": [1, float("inf")]}, {}, "infinite"),
        ({"layer": [0], "n": [1]}, {"y": ["m"]}, "No column 'm'.*There are: layer, n"),
        ({"layer": [0], "a": ["x"]}, {"y": ["a"]}, "'a' holds no numbers"),
        ({"layer": [0], "n": [1]}, {"x": "n", "y": ["n"]}, "only once"),
        ({"layer": 0, "a": list("abcdefghijklm"), "n": 1}, {}, "12 series of 'a', not 13"),
    ],
)
def test_refusals(columns, named, message):
    with pytest.raises(LatentGraphError, match=message):
        chart_of(pd.DataFrame(columns), "line", **named)


def test_lines_are_sorted_and_leave_the_answer_apart():
    rows = {"layer": [2, 1, 0], "kind": ["answer", "reading", "reading"], "rate": [0.9, 0.2, 0.1]}
    rate, count = line(pd.DataFrame(rows | {"claims": [30, 20, 10]})).axes
    answer, layers, _ = rate.lines
    assert layers.get_xydata().tolist() == [[0, 0.1], [1, 0.2]]
    assert answer.get_xydata().tolist() == [[count.get_xticks()[-1], 0.9]]
    assert [label.get_text() for label in count.get_xticklabels()] == ["0", "1", "Answer"]
    assert (rate.get_ylabel(), count.get_ylabel()) == ("rate", "claims")


def test_no_line_crosses_a_layer_that_its_series_lacks():
    rows = {"layer": [0, 1, 2, 0, 2], "run": list("aaabb"), "n": [1, 2, 3, 4, 5]}
    lacking = line(pd.DataFrame(rows)).axes[0].lines[3]
    assert pd.isna(lacking.get_ydata()).tolist() == [False, True, False]


def test_an_exported_chart_knows_the_answer_by_the_runs_depth(runs, tmp_path):
    counted = "MATCH (r:Reading {run: $run}) RETURN r.layer AS layer, sum(r.facts) AS facts"
    drawn = export(tmp_path / "a.svg", store=runs, run="one", figure="line", query=counted)
    assert "<!-- Answer -->" in drawn.read_text()


def test_bars_keep_their_order_and_text_stays_text():
    labels, series = [r"$\frac{1}$", "a", None], ["_hidden", "$x^$"]
    rows = {"$_$": labels * 2, "$^$": [series[0]] * 3 + [series[1]] * 3, r"$\n$": range(6)}
    figure = bar(pd.DataFrame(rows))
    figure.savefig(io.BytesIO(), format="svg")  # mathtext would fail on each of them
    [ax] = figure.axes
    assert [label.get_text() for label in ax.get_yticklabels()] == [*labels[:2], "null"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == series
    drawn = [(round(one.get_center()[1]), one.get_width()) for one in ax.patches]
    assert drawn == [(n % 3, n) for n in range(6)]


def test_the_command_draws_the_named_columns(runs, cli, tmp_path):
    asked = ["--figure", "line", "--query", "leakage_rate", "--store", runs, "--run", "one"]
    assert cli("export", *asked, "--y", "rate", "--out", tmp_path / "a.svg").code == 0
    drawn = (tmp_path / "a.svg").read_text()
    assert "<!-- rate -->" in drawn and "in_facts -->" not in drawn


def test_an_exported_contrast_has_the_shared_facts_and_both_runs(runs, cli, tmp_path):
    asked = ["--claim", FIRST, "--param", "other=two", "--layers", "2-6", "--run", "one"]
    out = tmp_path / "a.json"
    assert cli("export", "--figure", "contrast", *asked, "--store", runs, "--out", out).code == 0
    found = json.loads(out.read_text())
    assert {row["only_in"] for row in found["rows"]} == {"one", "two", None}
    assert {row["layer"] for row in found["rows"]} == {2, 3, 4, 5, 6, 12}
    assert json.loads(found["about"]["against"])["run"] == "two"


def test_the_strip_of_a_diff_says_which_run_has_each_fact(runs):
    table = query("diff", {"other": "two"}, store=runs, run="one", claim=FIRST)
    frames = result_view(table, {}).frames
    drawn = [
        (frame.layer, edge.label.partition(" [")[2]) for frame in frames for edge in frame.edges
    ]
    assert drawn == [(row.layer, f"only in {row.only_in}]") for row in table.itertuples()]


def test_a_reading_without_logic_is_shaded_and_no_divergence(runs):
    readings = query("readings", store=runs, run="one")
    prose = set(readings.query("status == 'unstructured'")["layer"])
    table = divergence([(FIRST, SECOND)], store=runs, run="one")
    assert prose and set(table.query("pairs == 0")["layer"]) == prose
    assert table["low"].isna().all()  # one pair gives no interval
    figure = contrast(query("contrast", {"against": SECOND}, store=runs, run="one", claim=FIRST))
    assert {round(span.get_center()[0]) for span in figure.axes[1].patches} == prose - {12}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"figure": "line"}, "Name it with --query"),
        ({"figure": "divergence"}, "--pairs FILE"),
        ({"figure": "contrast", "params": {"other": "two"}}, "give --claim"),
        ({"query": "contrast", "claim": FIRST, "params": {"other": "two"}, "layers": [40]}, "0–11"),
        ({"claim": FIRST, "x": "layer"}, "--x does not apply"),
    ],
)
def test_refused_exports(runs, tmp_path, asked, message):
    with pytest.raises(LatentGraphError, match=message):
        export(tmp_path / "a.pdf", store=runs, run="one", **asked)
