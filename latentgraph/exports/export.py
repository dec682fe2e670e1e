"""Figures, tables and graph files, from the store to a file whose suffix picks the format."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from latentgraph.analysis import queries
from latentgraph.analysis.divergence import divergence
from latentgraph.analysis.report.report import report
from latentgraph.analysis.truth_results import load_result
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice
from latentgraph.core.records import Claim
from latentgraph.core.safe_write import free_path, write_file
from latentgraph.exports.choice import Choice
from latentgraph.exports.exhibit_files import TIKZ_FORMATS, exhibit_bytes, formats_of
from latentgraph.exports.readings_latex import readings_latex
from latentgraph.exports.render import (
    MEDIA_TYPES,
    PICTURE_FORMATS,
    TABLE_FORMATS,
    check_format,
    render,
)
from latentgraph.figures.catalogue import subject_of
from latentgraph.figures.claim_tables import facts_table, readings_table
from latentgraph.figures.claim_view import view
from latentgraph.figures.drawing.style import Width
from latentgraph.figures.provenance import Provenance, as_text, digest, provenance
from latentgraph.figures.query_view import GRAPH_HINT, result_view
from latentgraph.figures.results.chart_columns import Chart, Shape, chart_of
from latentgraph.figures.run.reports import about_reports
from latentgraph.figures.truth.choices import figure_choices
from latentgraph.figures.view import View
from latentgraph.files.pairs import Pairs
from latentgraph.store import Address, Store, connect, guard
from latentgraph.store.base import Params
from latentgraph.store.runs import load_decoded, load_run, resolve_claim
from latentgraph.store.truth_results import COMMANDS

DRAWN_FORMATS = (*PICTURE_FORMATS, *TIKZ_FORMATS)
PRINTED_COLUMNS = ["layer", "subject", "relation", "object", "negated", "extra"]


def export(
    out: str | Path,
    *,
    store: Address = None,
    run: str | Sequence[str] | None = None,
    claim: str | None = None,
    layers: LayerChoice | None = None,
    entity: str | None = None,
    hops: int = 1,
    query: str | Path | None = None,
    params: Params | None = None,
    figure: str | None = None,
    x: str | None = None,
    y: str | Sequence[str] | None = None,
    series: str | None = None,
    pairs: Pairs | None = None,
    result: str | None = None,
    statements: str | None = None,
    hide_prior: bool = False,
    width: Width = "two",
    theme: str | None = None,
    force: bool = False,
) -> Path:
    """Writes a claim, a query's result or a whole run, or a figure of a report or of `truth`.

    Args:
        out: The file. Its suffix picks the format.
        store: The store's folder or neo4j:// address.
        run: The run's name. A run's tables and the comparison take several.
        claim: A claim's text or id.
        layers: Such as "0-8,16", or a list. Default: all, or a few for the strip.
        entity, hops: Only the facts within so many steps of this entity.
        query, params: Export this query's result, as `query` gives it.
        figure: The figure's name. `latentgraph export --help` lists them.
        x, y, series: For the figures `line` and `bar`, the columns of the x axis, of the values
            and of the series. Default: chosen from the result.
        pairs: For the figure `divergence`, the pairs of claims, as `divergence` takes them.
        result: Which stored result to draw. Default: the newest.
        statements: The set that the figure `emergence` shows.
        hide_prior: Leave out the facts that the decoder writes whatever the claim.
        width: "one" or "two" columns, or inches.
        theme: "light" or "dark". Default: light, but an HTML page follows its reader's.
        force: Replace the file if it exists.

    Returns:
        The file's path.
    """
    format = Path(out).suffix.lower().removeprefix(".")
    check_format(format, tuple(MEDIA_TYPES), "An export")
    free_path(out, force)
    choice = Choice(
        *(_several(run), claim, layers, entity, hops, query, params or None, result, statements),
        *(hide_prior, x, _several(y), series, pairs),
    )
    if figure is None and query == "contrast" and format in PICTURE_FORMATS and entity is None:
        figure = "contrast"
    if figure is None or subject_of(figure) == "a claim":
        content = _claim_or_query_bytes(choice, store, format, figure, width, theme)
    else:
        check_format(format, formats_of(figure), f"The figure {figure}")  # before any slow work
        subject, about, choices = _subject(figure, choice, store)
        content = exhibit_bytes(figure, subject, about, format, width, theme, **choices)
    return write_file(out, content, force)


def _several(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def _subject(figure: str, choice: Choice, store: Address) -> tuple[Any, Provenance, dict]:
    """What the figure is drawn from, where that comes from, and the figure's own keywords."""
    subject = subject_of(figure)
    if figure == "contrast":
        return _contrast(choice, store)
    if figure in ("line", "bar"):
        return _chart("line" if figure == "line" else "bar", choice, store)
    if subject == "pairs":
        return _divergence(choice, store)
    if subject == "a query":
        choice = replace(choice, query=choice.query or figure)
        choice.allow(figure, "run", "claim", "query", "param", "hide_prior")
        return *_result(connect(store), choice), {}
    if subject in COMMANDS.values():
        choice.allow(figure, "result", "layers", "statements")
        result = load_result(choice.result, kind=subject.removeprefix("truth "), store=store)
        choices, about = figure_choices(figure, result, choice.layers, choice.statements)
        return result, about, choices
    choice.allow(figure, "run", "hide_prior")
    runs = choice.run if choice.run and subject == "runs" else (choice.one_run,)
    reports = [report(store=store, run=r, hide_prior=choice.hide_prior, keep=True) for r in runs]
    return reports if subject == "runs" else reports[0], about_reports(reports), {}


def _contrast(choice: Choice, store: Address) -> tuple[pd.DataFrame, Provenance, dict]:
    choice = replace(choice, query=choice.query or "contrast")
    choice.allow("contrast", "run", "claim", "layers", "query", "param", "hide_prior")
    if choice.query != "contrast" or choice.claim is None:
        raise LatentGraphError(
            "The figure contrast draws the query contrast: give --claim, and "
            "--param against=CLAIM or --param other=RUN."
        )
    store = connect(store)
    table, about = _result(store, replace(choice, param={"shared": True, **(choice.param or {})}))
    second = table.attrs["sides"][1]
    about["against"] = as_text(provenance(load_run(store, second["run"]), Claim(second["claim"])))
    return table, about, {"layers": choice.layers}


def _chart(shape: Shape, choice: Choice, store: Address) -> tuple[Chart, Provenance, dict]:
    if choice.query is None:
        raise LatentGraphError(f"The figure {shape} draws a query's result. Name it with --query.")
    choice.allow(shape, "run", "claim", "query", "param", "hide_prior", "x", "y", "series")
    table, about = _result(connect(store), choice)
    chart = chart_of(table, shape, choice.x, choice.y, choice.series)
    if chart.x == "layer" and not chart.labelled and "kind" not in table:
        layers = chart.rows["layer"]
        if layers.max() - 1 == about.get("depth"):  # the answer is stored after the last layer
            kinds = layers.eq(layers.max()).map({True: "answer", False: "reading"})
            chart = replace(chart, rows=chart.rows.assign(kind=kinds))
    return chart, about, {}


def _divergence(choice: Choice, store: Address) -> tuple[pd.DataFrame, Provenance, dict]:
    choice.allow("divergence", "run", "pairs", "hide_prior")
    if choice.pairs is None:
        raise LatentGraphError("The figure divergence needs a file of pairs: --pairs FILE.")
    store = connect(store)
    table = divergence(choice.pairs, store=store, run=choice.one_run, hide_prior=choice.hide_prior)
    asked: Provenance = {
        "pairs": len(table.attrs["pairs"]),
        "hide_prior": choice.hide_prior or None,
    }
    asked["pairs_digest"] = digest(table.attrs["pairs"])
    return table, provenance(load_run(store, choice.one_run), **asked), {}


def _claim_or_query_bytes(
    choice: Choice, store: Address, format: str, figure: str | None, width: Width, theme: str | None
) -> bytes:
    choice.allow(figure, "run", "claim", "layers", "entity", "hops", "query", "param", "hide_prior")
    facts: View
    if choice.claim is not None and choice.query is None:
        facts = view(choice.claim, store=store, run=choice.one_run, hide_prior=choice.hide_prior)
    elif choice.query is None and choice.entity is None and format in DRAWN_FORMATS:
        raise LatentGraphError("Say what to draw: --claim, --entity, --query or --figure.")
    else:
        table, about = _result(connect(store), choice)
        whole = figure is None and choice.layers is None and choice.entity is None
        if whole and format in TABLE_FORMATS:
            return render(table, format, about, width)
        facts = _facts_of(table, about)
    chosen = facts.select(choice.layers, choice.entity, choice.hops)
    return export_bytes(chosen, format, figure=figure, width=width, theme=theme)


def export_bytes(
    view: View,
    format: str,
    *,
    figure: str | None = None,
    width: Width = "two",
    theme: str | None = None,
) -> bytes:
    """With no `figure`, pictures and TikZ show the strip, and the other formats the facts."""
    check_format(format, tuple(MEDIA_TYPES), "An export")
    figure = figure or ("strip" if format in DRAWN_FORMATS else "facts")
    if figure == "facts":
        return _facts_file(view, format, width, theme)
    if figure == "readings" and format == "tex":
        return readings_latex(view, width).encode()
    return exhibit_bytes(figure, view, view.about, format, width, theme)


def _facts_file(view: View, format: str, width: Width, theme: str | None) -> bytes:
    check_format(format, (*TABLE_FORMATS, "graphml", "gexf", "html"), "The facts")
    # pyvis and networkx take longer to import than a strip takes to draw.
    if format == "html":
        from latentgraph.figures.web.interactive import interactive

        return interactive(view, theme=theme or "auto").encode()
    if format in ("graphml", "gexf"):
        from latentgraph.exports.graph_files import gexf, graphml

        return gexf(view) if format == "gexf" else graphml(view)
    facts = facts_table(view)
    if format == "json":
        readings = tables.rows(readings_table(view)) if view.claim else []
        content = {"about": view.about, "readings": readings, "facts": tables.rows(facts)}
        return json.dumps(content, ensure_ascii=False, indent=1).encode() + b"\n"
    printed = PRINTED_COLUMNS + ["confidence"] * bool(facts["confidence"].count())
    shown = facts if format == "csv" else facts[printed]
    return render(shown, format, view.about, width)


def _result(store: Store, choice: Choice) -> tuple[pd.DataFrame, Provenance]:
    """A query that does not use `$run` may read any run, so its result names none."""
    run, claim, query = choice.one_run, choice.claim, choice.query or "facts"
    params = {**(choice.param or {}), **({"hide_prior": True} if choice.hide_prior else {})}
    found = queries.find_query(query)
    table = queries.query(query, params, store=store, run=run, claim=claim)
    asked: Provenance = {"query": query if found.named else found.text, "params": params or None}
    if not guard.parameters(found.text) & {"run", "claim"}:
        return table, provenance(None, **asked)
    settings = load_run(store, run)
    if claim is None:
        return table, provenance(settings, **asked)
    [decoded] = load_decoded(store, settings.name, [resolve_claim(store, settings.name, claim)])
    return table, provenance(settings, decoded.claim, **asked)


def _facts_of(table: pd.DataFrame, about: Provenance) -> View:
    if found := result_view(table, about):
        return found
    raise LatentGraphError(
        "The result is empty." if table.empty else f"The result holds no facts. {GRAPH_HINT}"
    )
