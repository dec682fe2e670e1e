"""Each fact of a claim with its confidence at every layer, below the threshold too."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.names import fact_key
from latentgraph.core.records import Fact
from latentgraph.figures.claim_tables import need_claim
from latentgraph.figures.drawing.layer_axes import (
    claim_title,
    frame_positions,
    layer_axes,
    legend_below,
)
from latentgraph.figures.drawing.lettering import Font, shown, wrap
from latentgraph.figures.drawing.style import SMALL, Drawing, Theme, Width, canvas, inches
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.view import View

MOST_FACTS = 60
# Heights, where a confidence of 1 is 1: a fact's row, and the heading above a subject's rows.
ROW, HEADING = 1.3, 0.75
UNIT = 0.24  # inches
COLUMNS = ["subject", "relation", "object", "layer", "kind", "confidence", "is_fact"]


def confidence(view: View, *, width: Width = "two", theme: str = "light") -> Drawing:
    """One row a fact, under its subject. Each row runs from a confidence of 0 to 1."""
    title, room = claim_title(view, width)
    facts = _facts(view)
    if not 0 < len(facts) <= MOST_FACTS:
        raise LatentGraphError(
            f"The figure holds {MOST_FACTS} facts, not {len(facts)}. Narrow it with --entity."
            if facts
            else "There is no fact to draw. `latentgraph threshold` can lower the threshold."
        )
    subjects = [(name, list(own)) for name, own in groupby(facts, lambda f: f["subject"][0])]
    height = ROW * len(facts) + HEADING * len(subjects)
    with canvas(width, UNIT * height + room + 0.8, theme) as figure:
        axes, floor = layer_axes(figure, view, title), height
        floors = []
        for subject, own in subjects:
            floor -= HEADING
            name = shown(subject, round(9 * inches(width)))
            axes.text(0, floor, name, weight="bold", transform=axes.get_yaxis_transform())
            for fact in own:
                floor -= ROW
                floors.append(floor)
                _draw_row(axes, view, fact, floor, figure.theme, labelled=len(floors) == 1)
        axes.set_ylim(-0.15, height)
        axes.set_yticks([floor + 0.5 for floor in floors], [_label(f, width) for f in facts])
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        scale = axes.secondary_yaxis("right")
        scale.set_yticks([floors[0], floors[0] + 1], ["0", "1"], size=SMALL)
        scale.spines["right"].set_bounds(floors[0], floors[0] + 1)
        legend_below(figure, axes, view)
    return figure


def confidence_table(view: View) -> pd.DataFrame:
    need_claim(view)
    facts = _facts(view)
    return pd.concat(facts, ignore_index=True) if facts else pd.DataFrame(columns=COLUMNS)


def _facts(view: View) -> list[pd.DataFrame]:
    """For each fact that the view shows, a row for each frame. By subject, then by onset.

    A confidence is missing where the answer was not among those that the model gave.
    """
    assert view.threshold
    keys = [{edge.key for edge in frame.edges} for frame in view.frames]
    facts = []
    for curve in view.curves:
        triple = curve.subject, curve.relation, curve.object
        key = fact_key(Fact(*triple, negated=False, literal=""))
        by_layer = dict(zip(curve.layers, curve.confidences, strict=True))
        rows = []
        for frame, held in zip(view.frames, keys, strict=True):
            value = by_layer.get(frame.layer or 0, np.nan)
            is_fact = key in held and value >= view.threshold
            rows.append((*triple, frame.layer, frame.kind, value, is_fact))
        if any(row[-1] for row in rows):
            facts.append(pd.DataFrame(rows, columns=COLUMNS))
    subjects = [curve.subject for curve in view.curves]
    return sorted(facts, key=lambda f: (subjects.index(f["subject"][0]), f["is_fact"].argmax()))


def _draw_row(
    axes: Axes, view: View, fact: pd.DataFrame, floor: float, theme: Theme, labelled: bool
) -> None:
    def label(text: str) -> str:
        return text if labelled else "_"

    assert view.threshold
    points = fact.assign(x=frame_positions(view), y=floor + fact["confidence"])
    readings, answer = points[points["kind"] != "answer"], points[points["kind"] == "answer"]
    held = readings[readings["is_fact"]]
    axes.axhline(floor, color=theme.faint, lw=0.6, zorder=1)
    look: dict[str, Any] = {"color": theme.muted, "lw": 0.5, "ls": (0, (3, 2)), "zorder": 1}
    axes.axhline(floor + view.threshold, label=label(f"threshold {view.threshold:g}"), **look)
    look = {"color": theme.colours[0], "lw": 0, "alpha": 0.16}
    axes.fill_between(readings["x"], floor, readings["y"], **look)
    look = {"color": theme.colours[0], "lw": 0.8, "marker": "." if len(readings) == 1 else ""}
    axes.plot(readings["x"], readings["y"], label=label("confidence"), **look)
    look = {"color": theme.colours[0], "ms": 2.6, "mew": 0}
    axes.plot(held["x"], held["y"], "o", label=label("a fact here"), **look)
    look = {"color": theme.colours[1], "ms": 3.5, "mew": 0}
    axes.plot(answer["x"], answer["y"], "D", label=label("name typed in"), **look)


def _label(fact: pd.DataFrame, width: Width) -> str:
    relation, object = fact["relation"][0], fact["object"][0]
    text = f"is {object}" if relation == "is" else f"{relation}: {object}"
    room = inches(width) * 72 * 0.3
    return "\n".join(wrap(text, room, Font(), longest=round(room / 2.2)).lines)


CONFIDENCE = Exhibit(
    "Confidence",
    "Each fact's confidence by layer, from 0 to 1 in its row. Dots mark the layers where it is a "
    "fact: it reaches the threshold, and does so in enough layers. The answer is the same question "
    "with the name typed in.",
    confidence,
    table=confidence_table,
    applies=lambda view: view.threshold is not None,
    needs="the confidences of `latentgraph ingest --method entities`",
)
