"""The ingest service, and its queue."""

from typing import Annotated

import typer
from typer import Option

import latentgraph
from latentgraph.cli import decoding, options
from latentgraph.cli.output import print_table
from latentgraph.core.errors import LatentGraphError
from latentgraph.model import DEFAULT_MODEL

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    run: decoding.Run = None,
    model: options.Model = DEFAULT_MODEL,
    method: decoding.Method = "paper",
    layers: options.Layers = None,
    max_new_tokens: decoding.MaxNewTokens = 100,
    token_set: decoding.TokenSet = "last",
    target_layer: decoding.TargetLayer = None,
    attention: decoding.Attention = False,
    prompts: options.Prompts = None,
    tagger: decoding.Tagger = None,
    revision: options.Revision = None,
    device: options.Device = None,
    dtype: options.Dtype = None,
    batch: decoding.Batch = None,
    trust_remote_code: options.TrustRemoteCode = False,
    store: options.Store = None,
) -> None:
    """Keep a model loaded, and decode claims as they are submitted. Ctrl-C stops it."""
    latentgraph.serve(store=store, run=run, **decoding.chosen_settings(context))


@app.command()
def submit(
    context: typer.Context,
    file: decoding.File = None,
    claim: decoding.Texts = None,
    limit: decoding.Limit = None,
    sample: decoding.Sample = None,
    seed: decoding.Seed = 0,
    paper_selection: decoding.PaperSelection = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    id_column: decoding.IdColumn = None,
    label_map: options.LabelMap = None,
    no_labels: options.NoLabels = False,
    wait: Annotated[bool, Option("--wait", help="Return once each is stored or failed.")] = False,
    run: options.Run = None,
    store: options.Store = None,
    format: options.Format = "table",
) -> None:
    """Queue claims for `serve`."""
    table = latentgraph.submit(decoding.chosen_claims(context), store=store, run=run, wait=wait)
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
