"""The frame of a figure that follows one claim along its layers, up to the answer."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.drawing.lettering import Font, wrap
from latentgraph.figures.drawing.style import LARGE, Drawing, Width, inches
from latentgraph.figures.filters import filters_text
from latentgraph.figures.view import View


def marker_size(axes: Axes, room: float) -> float:
    """In points, so that a marker for each layer fits in `room` inches."""
    left, right = axes.get_xlim()
    return min(5.5, room * 72 / (right - left))


def claim_title(view: View, width: Width) -> tuple[str, float]:
    """The claim and any filters, wrapped, and their height in inches."""
    if view.claim is None:
        raise LatentGraphError("This figure shows one claim. Name it with --claim.")
    room, font = inches(width) * 72 - 10, Font(LARGE, bold=True)
    texts = filter(None, [view.title, filters_text(view.about)])
    lines = [line for text in texts for line in wrap(text, room, font, longest=600).lines]
    return "\n".join(lines), len(lines) * font.leading * 1.15 / 72


def frame_positions(view: View) -> list[float]:
    """The answer stands apart, to the right of the last reading."""
    layers = [frame.layer or 0 for frame in view.readings]
    last = max(layers, default=0)
    return [*layers, *[last + 1 + 0.1 * (last - min(layers, default=0))] * len(view.answers)]


def layer_axes(figure: Drawing, view: View, title: str) -> Axes:
    axes, positions = figure.subplots(), frame_positions(view)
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


def legend_below(figure: Drawing, axes: Axes, view: View) -> None:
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
