"""The divergence of pairs of claims by layer, over the facts and the pairs behind it."""

import pandas as pd
from matplotlib.patches import Patch

from latentgraph.analysis.divergence import GROUPS
from latentgraph.figures.drawing.style import Drawing, Width, canvas
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.results.contrast import group_colours, stacked_counts
from latentgraph.figures.results.layer_axis import answer_place, curve, layer_axis, step
from latentgraph.figures.run.by_layer import series, unit_axis

LABELS = ("Shared", "Only A (first of a pair)", "Only B")


def divergence(result: pd.DataFrame, *, width: Width = "two", theme: str = "light") -> Drawing:
    """`result` is what `latentgraph.divergence` gives."""
    answers = result["kind"] == "answer"
    layers = result.loc[~answers, "layer"].tolist()
    places = result["layer"].astype(float).mask(answers, answer_place(layers))
    with canvas(width, 3.4, theme) as figure:
        ax, facts, pairs = axes = figure.subplots(3, sharex=True, height_ratios=(5, 2.4, 1))
        colours, bar = figure.theme, 0.86 * step(layers)
        points = result.assign(x=places, y=result["divergence"], apart=answers)
        curve(ax, points, series(colours, 0, color=colours.ink))
        ax.set_ylabel("Divergence")
        unit_axis(ax)
        stacked_counts(facts, places.tolist(), result[GROUPS].fillna(0), bar, colours)
        facts.set_ylabel("Facts a pair")
        pairs.bar(places, result["pairs"], bar, color=colours.muted, alpha=0.45)
        pairs.set(ylabel="Pairs", yticks=[0, result["pairs"].max()])
        layer_axis(axes, layers, bool(answers.any()), colours)
        figure.align_ylabels()
        handles = [Patch(facecolor=colour) for colour in group_colours(colours).values()]
        figure.legend(handles, LABELS, loc="outside lower center", ncols=3, columnspacing=1.2)
    return figure


DIVERGENCE = Exhibit(
    "Divergence of pairs",
    "The share of a pair's facts that only one of its claims has, as a mean over the pairs with "
    "its 95% interval. Below are the mean number of facts, and the pairs that count.",
    divergence,
    table=lambda result: result,
)
