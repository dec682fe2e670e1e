"""Figures, tables and graph files: `export`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

import latentgraph
from latentgraph.cli.options import Claim, Force, HidePrior, Params, Store, Width
from latentgraph.figures.catalogue import LISTED

app = Typer()
log = logging.getLogger(__name__)

SUFFIXES = ".pdf .svg .png .tex .tikz .graphml .gexf .json .csv .html"
FIGURES = " ".join(f"Of {of}: {', '.join(names)}." for of, names in LISTED.items() if names)


@app.command()
def export(
    out: Annotated[Path, Option(help=f"The file. Its suffix picks the format: {SUFFIXES}")],
    claim: Claim = None,
    figure: Annotated[
        str | None, Option(metavar="NAME", help=f"{FIGURES} Default: strip or facts.")
    ] = None,
    layers: Annotated[
        str | None,
        Option(help="Such as 0-8,16. The answer is added. Default: all, or a few for the strip."),
    ] = None,
    entity: Annotated[str | None, Option(help="Only the facts around this entity.")] = None,
    hops: Annotated[int, Option(help="How far around the entity.")] = 1,
    query: Annotated[
        str | None, Option(metavar="NAME|CYPHER|FILE", help="Export this query's result.")
    ] = None,
    param: Params = None,
    x: Annotated[
        str | None, Option(metavar="COLUMN", help="A chart's x axis. Default: the layer or labels.")
    ] = None,
    y: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A chart's values. Repeatable. Default: all other numbers."),
    ] = None,
    series: Annotated[
        str | None,
        Option(metavar="COLUMN", help="A line or bar for each of its values. Default: as needed."),
    ] = None,
    pairs: Annotated[Path | None, Option(help="The file of pairs for `divergence`.")] = None,
    result: Annotated[
        str | None, Option(help="Which stored result to draw. Default: the newest.")
    ] = None,
    statements: Annotated[str | None, Option(help="The set that `emergence` shows.")] = None,
    hide_prior: HidePrior = False,
    width: Width = "two",
    theme: Annotated[
        Literal["light", "dark"] | None, Option(help="Default: light; HTML follows its reader.")
    ] = None,
    force: Force = False,
    store: Store = None,
    run: Annotated[
        list[str] | None, Option(help="The run's name. A run's tables and comparison take several.")
    ] = None,
) -> None:
    """Write a figure, a table or a graph file."""
    from latentgraph.analysis.queries import read_params

    path = latentgraph.export(
        out,
        store=store,
        run=run,
        claim=claim,
        layers=layers,
        entity=entity,
        hops=hops,
        query=query,
        params=read_params(query or ("contrast" if figure == "contrast" else "facts"), param or []),
        figure=figure,
        x=x,
        y=y,
        series=series,
        pairs=pairs,
        result=result,
        statements=statements,
        hide_prior=hide_prior,
        width=width,
        theme=theme,
        force=force,
    )
    log.info("Wrote %s", path)
