"""A claim along its layers: which entities each reading names, and which label it gives."""

from collections import Counter
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.drawing.lettering import Font, wrap
from latentgraph.figures.drawing.style import LARGE, Drawing, Width, canvas, inches
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.view import Node, View, verdict_word

MOST_ENTITIES = 30
ROW = 0.135  # inches


def timeline(view: View, *, width: Width = "two", theme: str = "light") -> Drawing:
    """The claim's own entities and those that last longest, in order of appearance."""
    everyone = _lifespans(view)
    if not everyone:
        raise LatentGraphError("There is no fact to draw. `latentgraph show` prints the readings.")
    foci = {frame.focus for frame in view.frames}
    ranked = sorted(everyone, key=lambda n: (not n.in_claim, n.name not in foci, -everyone[n]))
    names = {
        node: wrap(node.name, inches(width) * 72 * 0.36, Font(bold=bool(node.in_claim))).lines
        for node in everyone
        if node in ranked[:MOST_ENTITIES]
    }
    heights = [0.15 + 0.85 * len(lines) for lines in names.values()]
    rows = {node: sum(heights[:n]) + heights[n] / 2 for n, node in enumerate(names)}
    title, room = _title(view, width)
    with canvas(width, ROW * sum(heights) + room + 0.62, theme) as figure:
        axes, colours = _layer_axes(figure, view, title), figure.theme
        size = _marker_size(axes, 0.45 * inches(width))
        looks: dict[bool, dict[str, Any]] = {
            True: {"marker": "s", "color": colours.colours[0], "label": "focus"},
            False: {"marker": "o", "color": colours.muted, "mfc": colours.paper, "label": "named"},
        }
        for focus, look in looks.items():
            marks = [
                (x, rows[node])
                for x, frame in zip(_positions(view), view.frames, strict=True)
                for node in frame.nodes
                if node in rows and (node.name == frame.focus) == focus
            ]
            xs, ys = zip(*marks, strict=True) if marks else ((), ())
            axes.plot(xs, ys, ls="", ms=size if focus else 0.75 * size, mew=0.8, **look)
        axes.set_yticks(list(rows.values()), ["\n".join(lines) for lines in names.values()])
        for label, node in zip(axes.get_yticklabels(), rows, strict=True):
            label.set_fontweight("bold" if node.in_claim else "normal")
        axes.set_ylim(sum(heights) + 0.1, -0.1)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")
        if len(rows) < len(everyone):
            axes.set_xlabel(f"Layer ({len(rows)} of {len(everyone)} entities)")
        _legend(figure, axes, view)
    return figure


def verdict(view: View, *, width: Width = "two", theme: str = "light") -> Drawing:
    """The label of each reading, at its probability of true where that is known."""
    title, room = _title(view, width)
    with canvas(width, room + 1.75, theme) as figure:
        axes, colours = _layer_axes(figure, view, title), figure.theme
        frames = list(zip(_positions(view), view.frames, strict=True))
        size = _marker_size(axes, 0.7 * inches(width))
        known = any(frame.p_true is not None for frame in view.frames)
        for label, marker, colour in ((True, "^", 0), (False, "v", 3)):
            for measured in (True, False):
                marks = [
                    (x, float(label) if f.p_true is None else f.p_true)
                    for x, f in frames
                    if f.label is label and (f.p_true is not None) == measured
                ]
                name = f"wrote {verdict_word(label)}" + ", P unknown" * (known and not measured)
                look: dict[str, Any] = {
                    "color": colours.colours[colour],
                    "marker": marker,
                    "label": name,
                }
                if marks:
                    fill = "none" if known and not measured else "full"
                    axes.plot(*zip(*marks, strict=True), ls="", ms=size, fillstyle=fill, **look)
        if silent := [x for x, frame in frames if frame.label is None]:
            axes.plot(
                silent,
                [-0.17] * len(silent),
                "x",
                ms=0.7 * size,
                color=colours.muted,
                label="no label",
            )
        if probed := [
            (x, frame.probe_p_true) for x, frame in frames if frame.probe_p_true is not None
        ]:
            look = {"color": colours.colours[2], "label": "probe", "zorder": 1.9}
            axes.plot(*zip(*probed, strict=True), "o-", ms=2, lw=0.9, **look)
        if known or probed:
            axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
            axes.set_ylabel("P(true)")
        else:
            axes.set_yticks([0, 1], ["false", "true"])
        if view.claim and view.claim.gold is not None:
            look = {"color": colours.ink, "label": f"gold: {verdict_word(view.claim.gold)}"}
            axes.axhline(view.claim.gold, ls="--", lw=0.6, zorder=1, **look)
        axes.set_ylim(-0.27 if silent else -0.1, 1.1)
        axes.grid(axis="y")
        _legend(figure, axes, view)
    return figure


def _lifespans(view: View) -> Counter[Node]:
    return Counter(node for frame in view.frames for node in frame.nodes if not node.property)


def _marker_size(axes: Axes, room: float) -> float:
    """In points, so that a marker for each layer fits in `room` inches."""
    left, right = axes.get_xlim()
    return min(5.5, room * 72 / (right - left))


def _title(view: View, width: Width) -> tuple[str, float]:
    """With its height in inches."""
    if view.claim is None:
        raise LatentGraphError("This figure shows one claim. Name it with --claim.")
    title = wrap(view.title, inches(width) * 72 - 10, Font(LARGE, bold=True), longest=600)
    return "\n".join(title.lines), title.height * 1.15 / 72


def _positions(view: View) -> list[float]:
    """The answer stands apart, to the right of the last reading."""
    layers = [frame.layer or 0 for frame in view.readings]
    last = max(layers, default=0)
    return [*layers, *[last + 1 + 0.1 * (last - min(layers, default=0))] * len(view.answers)]


def _layer_axes(figure: Drawing, view: View, title: str) -> Axes:
    axes, positions = figure.subplots(), _positions(view)
    figure.suptitle(title, x=3 / 72 / figure.get_figwidth(), ha="left")
    layers = positions[: len(view.readings)]
    ticks: dict[float, str] = {}
    if layers:
        locator = MaxNLocator(round(1.4 * figure.get_figwidth()), integer=True, steps=[1, 2, 4, 10])
        even = locator.tick_values(layers[0], layers[-1] + 1)
        spared = max(0, 0.6 / figure.get_figwidth() - 0.1) * len(view.answers)  # for "Answer"
        last = layers[-1] - spared * (layers[-1] - layers[0])
        ticks = {x: f"{x:.0f}" for x in [x for x in even if layers[0] <= x <= last] or layers[:1]}
    ticks |= dict.fromkeys(positions[len(layers) :], "Answer")
    axes.set_xticks(list(ticks), list(ticks.values()))
    if layers and view.answers:
        axes.axvline((layers[-1] + positions[-1]) / 2, color=figure.theme.muted, lw=0.5)
    for x, frame in zip(positions, view.frames, strict=True):
        if not frame.readable:
            axes.axvspan(x - 0.5, x + 0.5, color=figure.theme.faint, alpha=0.45, lw=0, zorder=0)
    margin = 0.6 + 0.015 * (positions[-1] - positions[0])
    axes.set_xlim(positions[0] - margin, positions[-1] + margin)
    axes.set_xlabel("Layer")
    return axes


def _legend(figure: Drawing, axes: Axes, view: View) -> None:
    handles, _ = axes.get_legend_handles_labels()
    if not all(frame.readable for frame in view.frames):
        handles.append(
            Line2D([], [], color=figure.theme.faint, lw=6, solid_capstyle="butt", label="no fact")
        )
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=round(figure.get_figwidth()),
        borderpad=0,
        handlelength=1.4,
        handletextpad=0.6,
        columnspacing=1.2,
    )


TIMELINE = Exhibit("Timeline", "The layers in which each entity is named.", timeline)
VERDICT = Exhibit("Verdict", "The label that each reading writes, and the answer's.", verdict)
