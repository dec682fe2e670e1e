"""A query's numbers as lines or as bars."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from latentgraph.core import tables
from latentgraph.figures.drawing.lettering import Font, shown, wrap
from latentgraph.figures.drawing.style import NORMAL, Drawing, Theme, Width, canvas, inches
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.results.chart_columns import INTERVAL, Chart, Shape, can_chart, chart_of
from latentgraph.figures.results.layer_axis import answer_place, curve, layer_axis, step
from latentgraph.figures.run.by_layer import HATCHES, series

ROW = 0.13  # inches for a line of text, or for a level bar
MOST_MARKERS = 80  # on one line
SAME_SCALE = 10  # columns share a panel where their largest values are within this factor

Panel = dict[tuple[int, str], pd.DataFrame]  # the points of each series, by its number and name


def line(result: pd.DataFrame | Chart, *, width: Width = "two", theme: str = "light") -> Drawing:
    return _upright(chart_of(result, "line"), "line", width, theme)


def bar(result: pd.DataFrame | Chart, *, width: Width = "two", theme: str = "light") -> Drawing:
    """Bars with labels lie level, so that the labels can be read."""
    chart = chart_of(result, "bar")
    return _level(chart, width, theme) if chart.labelled else _upright(chart, "bar", width, theme)


def _upright(chart: Chart, shape: Shape, width: Width, theme: str) -> Drawing:
    rows = chart.rows
    by_layer = chart.x == "layer"
    answers = rows.get("kind", pd.Series("", rows.index)).isin(["answer"]) & by_layer
    layers = rows.loc[~answers, chart.x].astype(float).unique().tolist()
    places = rows[chart.x].astype(float).mask(answers, answer_place(layers))
    panels = _panels(chart, places, answers)
    height = 1.05 + 1.2 * len(panels) + _legend_height(panels, width)
    with canvas(width, height, theme) as figure:
        axes = list(figure.subplots(len(panels), sharex=True, squeeze=False).flat)
        handles: dict[str, Any] = {}
        for ax, (columns, panel) in zip(axes, panels.items(), strict=True):
            if shape == "line":
                handles |= _lines(ax, _with_gaps(panel) if by_layer else panel, figure.theme)
            else:
                handles |= _bars(ax, panel, step(layers), figure.theme)
            ax.set_ylabel(_wrapped(", ".join(columns), 90, NORMAL))
            ax.grid(axis="y")
            _whole_ticks(ax.yaxis, rows[list(columns)])
        if by_layer:
            layer_axis(axes, layers, bool(answers.any()), figure.theme)
        else:
            axes[-1].set_xlabel(_wrapped(chart.x, 0.7 * 72 * inches(width), NORMAL))
            _whole_ticks(axes[-1].xaxis, rows[[chart.x]])
        figure.align_ylabels()
        _legend(figure, chart, handles)
    return figure


def _level(chart: Chart, width: Width, theme: str) -> Drawing:
    rows, room = chart.rows, 72 * inches(width)
    places, names = pd.factorize(rows[chart.x], use_na_sentinel=False)
    labels = [_wrapped(_text(name), 0.35 * room) for name in names]
    panels = _panels(chart, pd.Series(places, rows.index), pd.Series(False, rows.index))
    lines = max(label.count("\n") + 1 for label in labels)
    row = ROW * max(lines + 0.3, 0.7 * max(map(len, panels.values())))
    with canvas(width, 0.75 + row * len(labels) + _legend_height(panels, width), theme) as figure:
        axes = list(figure.subplots(1, len(panels), sharey=True, squeeze=False).flat)
        handles: dict[str, Any] = {}
        for ax, (columns, panel) in zip(axes, panels.items(), strict=True):
            handles |= _bars(ax, panel, 1, figure.theme, level=True)
            ax.set_xlabel(_wrapped(", ".join(columns), 0.55 * room / len(panels), NORMAL))
            ax.grid(axis="x")
            ax.tick_params(axis="y", length=0)
            _whole_ticks(ax.xaxis, rows[list(columns)])
        axes[0].set_yticks(range(len(labels)), labels)
        axes[0].set(ylim=(len(labels) - 0.4, -0.6), ylabel=shown(chart.x, 40))
        _legend(figure, chart, handles)
    return figure


def _panels(chart: Chart, places: pd.Series, apart: pd.Series) -> dict[tuple[str, ...], Panel]:
    """By the columns that each shows. A series has the same number, and look, in all panels."""
    rows, panels = chart.rows, {}
    for columns in _columns_by_scale(chart):
        panel: Panel = {}
        for name in columns:
            points = pd.DataFrame({"x": places, "y": rows[name].astype(float), "apart": apart})
            bounded = chart.has_interval and name == chart.y[0]
            points[INTERVAL] = rows[INTERVAL].astype(float) if bounded else np.nan
            if chart.series is None:
                panel[chart.y.index(name), name] = points
                continue
            numbers, values = pd.factorize(rows[chart.series], use_na_sentinel=False)
            for number, value in enumerate(values):
                panel[number, _text(value)] = points[numbers == number]
        panels[columns] = panel
    return panels


def _columns_by_scale(chart: Chart) -> list[tuple[str, ...]]:
    """A rate would lie flat beside a count, so the two get a panel each."""
    rows = chart.rows

    def alike(one: str, other: str) -> bool:
        small, large = sorted(rows[name].abs().max() for name in (one, other))
        same_type = rows[one].dtype.kind == rows[other].dtype.kind
        return chart.series is None and same_type and (small == 0 or large <= SAME_SCALE * small)

    groups: list[list[str]] = []
    for name in chart.y:
        if group := next((g for g in groups if all(alike(name, other) for other in g)), None):
            group.append(name)
        else:
            groups.append([name])
    return list(map(tuple, groups))


def _with_gaps(panel: Panel) -> Panel:
    """No line crosses a layer in which other series have a row and its own has none."""
    places = pd.concat(panel.values())[["x", "apart"]].drop_duplicates()
    return {name: places.merge(points, how="left") for name, points in panel.items()}


def _lines(ax: Axes, panel: Panel, theme: Theme) -> dict[str, Any]:
    return {
        name: curve(ax, points, series(theme, number, markevery=1 + len(points) // MOST_MARKERS))
        for (number, name), points in panel.items()
    }


def _bars(
    ax: Axes, panel: Panel, spacing: float, theme: Theme, level: bool = False
) -> dict[str, Any]:
    thickness, handles = 0.8 * spacing / len(panel), {}
    bars, whiskers = (ax.barh, ax.hlines) if level else (ax.bar, ax.vlines)
    for place, ((number, name), points) in enumerate(panel.items()):
        middles = points["x"] + (place - (len(panel) - 1) / 2) * thickness
        hatch = HATCHES[sum(divmod(place, len(HATCHES))) % len(HATCHES)]
        look: dict[str, Any] = {"hatch": hatch, "hatchcolor": theme.paper, "hatch_linewidth": 0.4}
        colour = series(theme, number)["color"]
        handles[name] = bars(middles, points["y"], thickness, color=colour, **look)
        whiskers(middles, points["low"], points["high"], theme.ink, linewidth=0.8)
    return handles


def _whole_ticks(axis: Any, values: pd.DataFrame) -> None:
    if all(kind.kind == "i" for kind in values.dtypes):
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )


def _legend_names(names: list[str], width: Width) -> tuple[list[str], int]:
    """Wrapped, with the number of columns in which they fit."""
    room = 72 * inches(width) - 10
    texts = [wrap(name, room - 35, Font()) for name in names]
    columns = int(room // (max(text.width for text in texts) + 30))
    return ["\n".join(text.lines) for text in texts], max(columns, 1)


def _legend_height(panels: dict[tuple[str, ...], Panel], width: Width) -> float:
    names = list({name: None for panel in panels.values() for _, name in panel})
    texts, columns = _legend_names(names, width)
    lines = max(text.count("\n") for text in texts) + 1.3
    return ROW * lines * -(-len(names) // columns) if len(names) > 1 else 0


def _legend(figure: Drawing, chart: Chart, handles: dict[str, Any]) -> None:
    """None where each panel's axis names its only series."""
    if chart.series is not None or len(handles) > len(figure.axes):
        texts, columns = _legend_names(list(handles), figure.get_figwidth())
        title = chart.series and shown(chart.series, 50)
        place: dict[str, Any] = {"loc": "outside upper center", "columnspacing": 1.2}
        figure.legend(handles.values(), texts, title=title, ncols=columns, **place)


def _text(value: Any) -> str:
    return tables.cell(value, missing="null", number="{:.10g}".format)


def _wrapped(text: str, room: float, size: float = Font.size) -> str:
    return "\n".join(wrap(text, room, Font(size)).lines)


LINE = Exhibit(
    "Line chart",
    "The result's numbers along its layers, or along its first column of numbers.",
    line,
    applies=partial(can_chart, "line"),
    needs="two columns of numbers",
)
BAR = Exhibit(
    "Bar chart",
    "The result's numbers for each of its labels or layers.",
    bar,
    applies=partial(can_chart, "bar"),
    needs="a column of numbers",
)
