"""The ingest service, and its queue."""

from typing import Annotated, Any

import typer
from typer import Option

import latentgraph
from latentgraph.cli import decoding, options
from latentgraph.cli.output import print_table
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim

app = typer.Typer()


@app.command()
@decoding.with_options(decoding.settings)
def serve(
    settings: dict[str, Any],
    run: decoding.Run = None,
    store: options.Store = None,
) -> None:
    """Keep a model loaded, and decode claims as they are submitted. Ctrl-C stops it."""
    latentgraph.serve(store=store, run=run, **settings)


@app.command()
@decoding.with_options(decoding.claims)
def submit(
    claims: list[Claim],
    wait: Annotated[bool, Option("--wait", help="Return once each is stored or failed.")] = False,
    run: options.Run = None,
    store: options.Store = None,
    format: options.Format = "table",
) -> None:
    """Queue claims for `serve`."""
    table = latentgraph.submit(claims, store=store, run=run, wait=wait)
    print_table(table, format)
    if failed := (table["state"] == "failed").sum():
        raise LatentGraphError(f"{failed} of {len(table)} claims failed.")


@app.command()
def submissions(
    run: options.Run = None, store: options.Store = None, format: options.Format = "table"
) -> None:
    """List the submitted claims that are pending, and those that failed with their cause."""
    print_table(latentgraph.submissions(store=store, run=run), format)


@app.command()
def health(run: options.Run = None, store: options.Store = None) -> None:
    """Fail unless `serve` is at work on the run."""
    if not latentgraph.is_served(store=store, run=run):
        raise LatentGraphError("No service is at work on the run. Start `latentgraph serve`.")
