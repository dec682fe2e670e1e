"""The figures of `latentgraph truth`, by name, and their files."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from latentgraph.analysis.truth_results import load_result, matrix, points
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.exports.render import PICTURE_FORMATS, TABLE_FORMATS, check_format, render
from latentgraph.figures.drawing.style import DASHES, MARKERS, Width, canvas
from latentgraph.figures.truth import probes
from latentgraph.store import Address
from latentgraph.store.truth_results import Result

MOST_TOKEN_LABELS = 9  # an inch
BAR = 0.38  # its width, where probes stand 1 apart


def trace(result: Result, *, width: Width = "two", theme: str = "light") -> Figure:
    """Colour is the distance from the false statement's score, towards the true one's or away."""
    table = result.table
    effects = table.pivot(index="layer", columns="position", values="effect")
    true, false = table.loc[0, ["true_score", "false_score"]]
    reach = max((effects - false).abs().max(axis=None), 1e-6)
    tokens = table[table["layer"] == 0]
    labels = list(map(_token_label, tokens["token"], tokens["true_token"]))
    with canvas(width, 3.4, theme) as figure:
        ax = figure.subplots()
        norm = Normalize(false - reach, false + reach)
        mesh = ax.imshow(
            effects, probes.red_to_blue(figure.theme), norm, aspect="auto", origin="lower"
        )
        step = int(np.ceil(len(labels) / (MOST_TOKEN_LABELS * figure.get_figwidth())))
        ax.set_xticks(range(0, len(labels), step), labels[::step], rotation=45, ha="right")
        ax.tick_params("x", labelrotation_mode="anchor")
        ax.locator_params("y", integer=True)
        ax.set(xlabel="Patched token", ylabel="Patched block")
        figure.colorbar(mesh, label=result.about["measure"]).outline.set_visible(False)
        doubt = "" if true > 0 > false else "\nThe model does not tell them apart"
        ax.set_title(f"Unpatched: true {true:+.2f}, false {false:+.2f}{doubt}".replace("-", "−"))
    return figure


def _token_label(token: str, true_token: str) -> str:
    false, true = (" ".join(text.split()) or repr(text) for text in (token, true_token))
    return false if token == true_token else f"{true} → {false}"


def steering(result: Result, *, width: Width = "two", theme: str = "light") -> Figure:
    """Bars with their standard errors; 1 is the whole way to the other label's mean score.

    With no gap to normalise by, they show the plain change of the score.
    """
    table, gapless = result.table, result.table["effect"].isna().all()
    if gapless:
        changes = table[["after", "after_random"]].sub(table["before"], axis=0)
        table = table.assign(effect=changes["after"], random=changes["after_random"])
    with canvas(width, 2.2, theme) as figure:
        colours = figure.theme
        sides = table.groupby("direction")
        for ax, (direction, rows) in zip(figure.subplots(1, 2, sharey=True), sides, strict=True):
            places = np.arange(len(rows))
            errors = {"yerr": rows["error"], "error_kw": {"ecolor": colours.ink, "linewidth": 0.8}}
            ax.bar(places - 0.2, rows["effect"], BAR, label="probe's direction", **errors)
            ax.bar(places + 0.2, rows["random"], BAR, fc=colours.muted, label="random directions")
            ax.axhline(0, color=colours.muted, linewidth=0.6)
            ax.set(xlim=(-0.6, len(rows) - 0.4), title=direction.capitalize())
            ax.set_xticks(places, rows["probe"].str.replace("-", "-\n"))
            ax.grid(axis="y")
        unit = f"Change in\n{result.about['measure']}" if gapless else "Normalised effect"
        figure.axes[0].set_ylabel(unit)
        if gapless:
            figure.suptitle("The model does not tell true from false", x=0.01, ha="left")
        entries = figure.axes[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=2)
    return figure


def scores(result: Result, *, width: Width = "two", theme: str = "light") -> Figure:
    """The probe's accuracy on a run's claims by layer, beside that of the model's answer."""
    table = result.table
    with canvas(width, 2.2, theme) as figure:
        ax = figure.subplots()
        ax.plot(table["layer"], table["accuracy"], marker=MARKERS[0], label="probe")
        levels = {"answer_accuracy": "model's answer", "majority": "commoner label"}
        shades = figure.theme.colours[1], figure.theme.muted
        for (column, label), shade, dashes in zip(levels.items(), shades, DASHES[1:], strict=False):
            ax.axhline(table[column][0], color=shade, linestyle=dashes, label=label)
        ax.set(xlabel="Layer", ylabel="Accuracy", ylim=(0, 1.02))
        claims, answered = table.loc[0, ["claims", "answered"]]
        fewer = f"; {answered:,.0f} answers with a label" * bool(answered != claims)
        ax.set_title(f"{claims:,.0f} labelled claims{fewer}")
        ax.locator_params("x", integer=True)
        figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
    return figure


# By name: the kind of result that a figure shows, and what draws it.
FIGURES: dict[str, tuple[str, Callable[..., Figure]]] = {
    "trace": ("trace", trace),
    "accuracy": ("probe", probes.accuracy),
    "generalisation": ("probe", probes.generalisation),
    "pca": ("probe", probes.pca),
    "emergence": ("probe", probes.emergence),
    "steering": ("steer", steering),
    "scores": ("score", scores),
}


def truth_bytes(
    figure: str,
    format: str,
    *,
    result: str | None = None,
    store: Address = None,
    layers: LayerChoice | None = None,
    statements: str | None = None,
    width: Width = "two",
    theme: str = "light",
) -> bytes:
    """A figure of the named result, or else of the newest. Table formats give its numbers."""
    check_format(format, PICTURE_FORMATS + TABLE_FORMATS, f"The figure {figure}")
    found = load_result(result, kind=FIGURES[figure][0], store=store)
    choices = figure_choices(figure, found, layers, statements)
    return result_bytes(figure, found, choices, format, width, theme)


def result_bytes(
    figure: str, result: Result, choices: dict, format: str, width: Width, theme: str = "light"
) -> bytes:
    about = result.about | {"figure": figure, "drawn": choices, "notes": result.notes}
    if format in TABLE_FORMATS:
        return render(numbers(figure, result, **choices), format, about, width)
    return render(FIGURES[figure][1](result, width=width, theme=theme, **choices), format, about)


def figure_choices(
    figure: str, result: Result, layers: LayerChoice | None, name: str | None
) -> dict:
    """The figure's own arguments, with their defaults filled in."""
    chosen = () if layers is None else parse_layers(layers)
    if figure == "emergence":
        layers, name = probes.emergence_choices(result, chosen, name)
        return {"layers": layers, "statements": name}
    if name is not None:
        raise LatentGraphError(f"--statements does not apply to the figure {figure}.")
    most = int(figure in ("generalisation", "pca"))
    if len(chosen) > most:
        raise LatentGraphError(
            f"The figure {figure} takes {'one layer' if most else 'no --layers'}."
        )
    return {"layer": chosen[0] if chosen else result.best_layer} if most else {}


def numbers(figure: str, result: Result, **choices: Any) -> pd.DataFrame:
    if figure == "generalisation":
        return matrix(result.table, choices["layer"])
    if figure == "pca":
        return points(result, choices["layer"])
    if figure == "emergence":
        table = pd.concat(points(result, layer) for layer in choices["layers"])
        return table[table["set"] == choices["statements"]]
    return result.table
