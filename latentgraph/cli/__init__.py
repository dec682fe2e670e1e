"""The command line: each command is one call of the Python API."""

import logging
import os
import sys

import typer

from latentgraph.cli import dashboard, export, ingest, query, report, service, transfer, truth
from latentgraph.cli.output import printable
from latentgraph.core.errors import LatentGraphError

app = typer.Typer(
    help="See what a language model knows about a claim, layer by layer.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (ingest, service, transfer, query, report, export, dashboard):
    app.add_typer(commands.app)
app.add_typer(truth.app, name="truth")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    log = logging.getLogger("latentgraph")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        app()
    except (LatentGraphError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
