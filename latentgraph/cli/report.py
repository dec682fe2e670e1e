"""The global analysis of a run: `report`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import latentgraph
from latentgraph.analysis.measures.catalogue import MAIN_MEASURES, MEANINGS
from latentgraph.cli.options import Force, Format, HidePrior, Store, Width
from latentgraph.cli.output import print_table

app = Typer()
log = logging.getLogger(__name__)

BRIEF = ["run", "layer", *MAIN_MEASURES, "pairs", "cluster"]  # JSON and CSV have every column
LEGEND = "\n".join(f"  {name:24} {meaning}" for name, meaning in MEANINGS.items())


@app.command(epilog=f"\b\nMeasures:\n{LEGEND}")  # \b keeps the lines as they are
def report(
    out: Annotated[
        Path | None, Option(help="A folder for the tables, the figures and report.html.")
    ] = None,
    run: Annotated[
        list[str] | None,
        Option(help="The run's name. Repeat it to set runs side by side."),
    ] = None,
    hide_prior: HidePrior = False,
    seed: Annotated[int, Option(help="For the resampling of claims.")] = 0,
    keep: Annotated[
        bool, Option(help="Keep the tables in your cache, and reuse them until the run changes.")
    ] = True,
    width: Width = "two",
    force: Force = False,
    store: Store = None,
    format: Format = "table",
) -> None:
    """Analyse a whole run, and print one row a layer."""
    from latentgraph.analysis.report.report import mismatches

    if out:
        from latentgraph.exports.report_folder import free_folder

        free_folder(out, width, force)
    reports = [
        latentgraph.report(store=store, run=name, hide_prior=hide_prior, seed=seed, keep=keep)
        for name in (dict.fromkeys(run) if run else [None])
    ]
    for one in reports:
        for note in one.notes:
            log.info("%s: %s", one.run.name, note)
    for note in mismatches(reports):
        log.info("%s", note)
    if out:
        log.info("Wrote %s", latentgraph.write_report(reports, out, width=width, force=force))
    layers = latentgraph.side_by_side(reports)["layers"] if len(reports) > 1 else reports[0].layers
    print_table(layers.filter(BRIEF).round(3) if format == "table" else layers, format)
