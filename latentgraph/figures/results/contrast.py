"""Two claims, or one claim in two runs, on one axis of layers: what they share and what not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from latentgraph.analysis.divergence import GROUPS, group_of
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.core.names import key
from latentgraph.figures.drawing.lettering import Font, wrap
from latentgraph.figures.drawing.style import LARGE, Drawing, Theme, Width, canvas, inches
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.results.layer_axis import answer_place, layer_axis, step
from latentgraph.figures.view import spans_text

MOST_LINES = 40  # of labels, so that the figure fits a page
ROW, COUNTS = 0.135, 0.75  # heights in inches
# The top and height of a mark within its row, so that grey print tells the groups apart too.
MARKS = {"shared": (-0.36, 0.72), "only_a": (-0.36, 0.36), "only_b": (0, 0.36)}
FADED = 0.4


@dataclass
class Track:
    """One fact along the layers."""

    subject_key: str  # the same for two subjects that count as one
    subject: str  # both of them, only where each has the fact
    statement: str
    prior: bool = True
    groups: dict[float, str] = field(default_factory=dict)  # by place on the axis

    def label(self, room: float) -> tuple[str, ...]:
        """Its lines, in a figure that is `room` points wide."""
        return wrap(f"{self.subject} {self.statement}", 0.4 * room, Font(italic=self.prior)).lines


def contrast(
    result: pd.DataFrame,
    *,
    layers: LayerChoice | None = None,
    width: Width = "two",
    theme: str = "light",
) -> Drawing:
    """`result` is what the query `contrast` gives for one claim, best with `shared` true."""
    sides = result.attrs["sides"]
    read = _chosen_layers(result, layers)
    answered = all(side["answered"] for side in sides)
    tracks = _tracks(chosen_rows(result, layers=layers), answer_place(read))
    if not tracks:
        raise LatentGraphError("There is no fact to draw. `latentgraph show` prints the readings.")
    room = inches(width) * 72
    drawn = _most_telling(tracks, room)
    labels = [one.label(room) for one in drawn]
    heights = [0.15 + 0.85 * len(lines) for lines in labels]
    middles = [sum(heights[:n]) + height / 2 for n, height in enumerate(heights)]
    title, names = _title_and_names(sides)
    heading = wrap(title, room - 10, Font(LARGE, bold=True), longest=600)
    unparsed = [x for x in read if any(x in side["unparsed"] for side in sides)]
    legend = _legend_lines(names, tracks, result.attrs["shared"], bool(unparsed))
    texts = ["\n".join(wrap(text, room - 40, Font(), 300).lines) for text in legend.values()]
    text_lines = sum(text.count("\n") + 1.35 for text in texts)
    height = ROW * sum(heights) + COUNTS + (1.15 * heading.height + 8 * text_lines) / 72 + 0.6

    with canvas(width, height, theme) as figure:
        ratios = (COUNTS, ROW * sum(heights))
        above, ax = figure.subplots(2, sharex=True, height_ratios=ratios)
        colours, bar = group_colours(figure.theme), 0.86 * step(read)
        figure.suptitle("\n".join(heading.lines), x=3 / room, ha="left")
        counts = Counter(cell for one in tracks if not one.prior for cell in one.groups.items())
        places = sorted({x for x, _ in counts})
        totals = pd.DataFrame({group: [counts[x, group] for x in places] for group in GROUPS})
        stacked_counts(above, places, totals, bar, figure.theme)
        above.set_ylabel("Facts")
        for one, middle in zip(drawn, middles, strict=True):
            for group, (top, tall) in MARKS.items():
                marks = [(x - bar / 2, bar) for x, found in one.groups.items() if found == group]
                look: dict[str, Any] = {"facecolor": colours[group], "linewidth": 0}
                ax.broken_barh(marks, (middle + top, tall), alpha=FADED if one.prior else 1, **look)
        ax.set_yticks(middles, ["\n".join(lines) for lines in labels])
        for label, one in zip(ax.get_yticklabels(), drawn, strict=True):
            if one.prior:
                label.set(fontstyle="italic", color=figure.theme.muted)
        ax.set_ylim(sum(heights) + 0.1, -0.1)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        ax.grid(axis="y")
        shade: dict[str, Any] = {"facecolor": figure.theme.faint, "alpha": 0.45, "linewidth": 0}
        for x in unparsed:
            for panel in (above, ax):
                panel.axvspan(x - step(read) / 2, x + step(read) / 2, zorder=0, **shade)
        layer_axis([above, ax], read, answered, figure.theme)
        if len(drawn) < len(tracks):
            ax.set_xlabel(f"Layer ({len(drawn)} of {len(tracks)} facts)")
        patches = {group: Patch(facecolor=colour) for group, colour in colours.items()}
        patches |= {"unparsed": Patch(**shade), "note": Patch(visible=False)}
        patches["prior"] = Patch(facecolor=colours["shared"], alpha=FADED)
        handles = [patches[name] for name in legend]
        figure.legend(handles, texts, loc="outside lower left", labelspacing=0.35)
    return figure


def chosen_rows(result: pd.DataFrame, *, layers: LayerChoice | None = None) -> pd.DataFrame:
    """Those of these layers, and of the answer."""
    return result[
        result["layer"].isin(_chosen_layers(result, layers)) | (result["kind"] == "answer")
    ]


def group_colours(theme: Theme) -> dict[str, str]:
    return dict(zip(GROUPS, (theme.muted, *theme.colours), strict=False))


def stacked_counts(
    ax: Axes, places: Sequence[float], counts: pd.DataFrame, bar: float, theme: Theme
) -> None:
    """`counts` has a row for each place, and a column for each of the `GROUPS`."""
    bottoms = counts.cumsum(axis=1) - counts
    for group, colour in group_colours(theme).items():
        look: dict[str, Any] = {"color": colour, "edgecolor": theme.paper, "linewidth": 0.3}
        ax.bar(places, counts[group], bar, bottoms[group], **look)
    ax.yaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
    ax.set_ylim(0, 1.05 * max([1, *counts.sum(axis=1)]))


def _chosen_layers(result: pd.DataFrame, layers: LayerChoice | None) -> list[int]:
    a, b = result.attrs["sides"]
    both = sorted(set(a["layers"]) & set(b["layers"]))
    chosen = both if layers is None else sorted(parse_layers(layers))
    if absent := set(chosen) - set(both):
        have = spans_text(both) or "none"
        raise LatentGraphError(f"Both sides have layers {have}, and not {spans_text(absent)}.")
    return chosen


def _tracks(rows: pd.DataFrame, answer: float) -> list[Track]:
    tracks: dict[str, Track] = {}
    for row in tables.rows(rows):
        extra = f" (+{', '.join(row['extra'])})" if row["extra"] else ""
        statement = f"· {'¬ ' * row['negated']}{row['relation']} · {row['object']}{extra}"
        _, subject_key, *_ = row["key"].split(" ")
        track = tracks.setdefault(row["key"], Track(subject_key, row["subject"], statement))
        if key(row["subject"]) != key(track.subject):
            track.subject = row["compared_as"]
        track.prior = track.prior and bool(row["prior"])
        track.groups[answer if row["kind"] == "answer" else row["layer"]] = group_of(row)
    return list(tracks.values())


def _most_telling(tracks: list[Track], room: float) -> list[Track]:
    """Those that last longest, with a subject's facts together and the decoder's prior last."""
    ranked = sorted(tracks, key=lambda one: (one.prior, -len(one.groups)))[:MOST_LINES]
    lines = accumulate(len(one.label(room)) for one in ranked)
    kept = [one for one, used in zip(ranked, lines, strict=True) if used <= MOST_LINES]
    subjects = list(dict.fromkeys(one.subject_key for one in kept))
    return sorted(kept, key=lambda one: (one.prior, subjects.index(one.subject_key), one.statement))


def _title_and_names(sides: list[dict[str, Any]]) -> tuple[str, list[str]]:
    """The title says what the sides have in common, and their names what differs."""
    a, b = sides
    if a["claim"] == b["claim"]:
        return a["claim"], [f"run {side['run']}" for side in sides]
    if a["run"] == b["run"]:
        return f"Two claims in run {a['run']}", [side["claim"] for side in sides]
    return "Two claims in two runs", [f"{side['claim']} (run {side['run']})" for side in sides]


def _legend_lines(
    names: list[str], tracks: list[Track], shared: bool, unparsed: bool
) -> dict[str, str]:
    lines = {
        "only_a": f"Only A (upper half): {names[0]}",
        "only_b": f"Only B (lower half): {names[1]}",
        "shared": shared and "Shared",
        "prior": any(one.prior for one in tracks) and "Faded, and not counted: the decoder’s prior",
        "unparsed": unparsed and "One side or both wrote no logic",
        "note": not shared and "Shared facts are left out",
    }
    return {name: text for name, text in lines.items() if text}


CONTRAST = Exhibit(
    "Contrast",
    "The facts that two claims, or one claim in two runs, share in each layer, and those that "
    "only one has. Two names with a slash count as one subject.",
    contrast,
    table=chosen_rows,
    applies=lambda result: "sides" in result.attrs,
    needs="the result of the query `contrast` for one claim",
)
