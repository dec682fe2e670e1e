from typing import Annotated

import typer
from typer import Option

from latentgraph.cli import options

app = typer.Typer()


@app.command()
def dashboard(
    store: options.Store = None,
    run: Annotated[str | None, Option(help="The run to open first.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Default: 8501, or any free port if it is taken.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Answer under this host name, and refuse others. Repeatable."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the dashboard in the default browser.")] = True,
    token: Annotated[
        bool, Option(help="Let in only those with the token: LATENTGRAPH_TOKEN, or a random one.")
    ] = True,
) -> None:
    """Browse claims, runs and findings, and export figures. Ctrl-C stops it."""
    from latentgraph.dashboard.server import serve

    serve(
        store=store,
        run=run,
        host=host,
        port=port,
        allow_hosts=allow_host or (),
        browser=browser,
        token=token,
    )
