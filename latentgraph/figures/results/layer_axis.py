"""An axis of layers, on which the answer stands apart, because it is no later layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from latentgraph.figures.drawing.style import Theme
from latentgraph.figures.run.by_layer import band


def answer_place(layers: Sequence[float]) -> float:
    """To the right of the readings' `layers`."""
    first, last = min(layers, default=0), max(layers, default=0)
    return last + max(1.5 * step(layers), 0.12 * (last - first))


def step(places: Sequence[float]) -> float:
    return float(min(np.diff(np.unique(places)), default=1))


def layer_axis(axes: Sequence[Axes], layers: Sequence[float], answered: bool, theme: Theme) -> None:
    """Labels the last of the `axes`, which share their x axis."""
    first, last, answer = min(layers, default=0), max(layers, default=0), answer_place(layers)
    ticks: dict[float, str] = {x: f"{x:g}" for x in sorted(layers)}
    if len(ticks) > 6:
        even = MaxNLocator(5, steps=[1, 2, 4, 8], integer=True).tick_values(first, last)
        ticks = {x: f"{x:g}" for x in even if first <= x <= last}
    if answered:
        narrow = axes[0].figure.bbox.width / axes[0].figure.dpi < 4.5
        room = (0.25 if narrow else 0.1) * (answer - first)  # for the word
        ticks = {x: text for x, text in ticks.items() if answer - x > room} | {answer: "Answer"}
    for ax in axes if answered and len(layers) else ():
        ax.axvline((last + answer) / 2, color=theme.muted, linewidth=0.5)
    start, end = first if len(layers) else answer, answer if answered else last
    margin = 0.6 * step(layers) + 0.01 * (end - start)
    axes[-1].set(xlim=(start - margin, end + margin), xlabel="Layer")
    axes[-1].set_xticks(list(ticks), list(ticks.values()))


def curve(ax: Axes, points: pd.DataFrame, look: dict[str, Any]) -> Any:
    """The `points` have x, y, low, high, and `apart` where one is not joined to the others."""
    joined, apart = points[~points["apart"]].sort_values("x"), points[points["apart"]]
    band(ax, joined["x"], joined, look["color"])
    # A band needs two points in a row, so any other interval is a bar.
    known = joined["low"].notna()
    alone = joined[~known.shift(1, fill_value=False) & ~known.shift(-1, fill_value=False)]
    for rows in (alone, apart):
        ax.vlines(rows["x"], rows["low"], rows["high"], look["color"], linewidth=0.8)
    ax.plot(apart["x"], apart["y"], **look)[0].set_linestyle("none")
    [line] = ax.plot(joined["x"], joined["y"], **look)
    return line
