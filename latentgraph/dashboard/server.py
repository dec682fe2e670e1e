"""Serving the app, with settings that keep everything on this machine."""

import ipaddress
import logging
import os
import secrets
import socket
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import streamlit as st
import uvicorn
from streamlit import net_util
from streamlit.web.bootstrap import load_config_options

from latentgraph.core.errors import LatentGraphError
from latentgraph.dashboard.login import TokenRequired
from latentgraph.dashboard.parts.markup import rendered
from latentgraph.figures.drawing.style import THEMES
from latentgraph.store import Address, connect
from latentgraph.store.runs import resolve_run

log = logging.getLogger(__name__)
USUAL_PORT = 8501
SETTINGS = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "type",
    "client.showErrorLinks": "false",
    "client.toolbarMode": "viewer",
    "logger.enableRich": False,
    "logger.level": "warning",
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "6px",
    "theme.showSidebarBorder": True,
    "theme.showWidgetBorder": True,
}


def serve(
    *,
    store: Address = None,
    run: str | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    allow_hosts: Sequence[str] = (),
    browser: bool = False,
    token: bool = True,
) -> None:
    """Runs until Ctrl-C. A store that is missing or out of reach is tried again at each visit.

    It answers under the names in `allow_hosts`, and on loopback under its own too. With no such
    name it answers under any. Unless `token` is false, a visitor needs the token in the address
    that is logged: LATENTGRAPH_TOKEN, or else a random one.
    """
    if store is not None:
        os.environ["LATENTGRAPH_STORE"] = str(getattr(store, "address", store))
    _check(store, run)
    secret = os.environ.get("LATENTGRAPH_TOKEN", "").strip() or secrets.token_hex(24)
    with (
        _listen(host, port) as listener,
        TemporaryDirectory() as private,
        suppress(KeyboardInterrupt),
    ):
        address, port = listener.getsockname()[:2]
        local = ipaddress.ip_address(address).is_loopback
        configure([*allow_hosts, host, address, "localhost"] if local else list(allow_hosts))
        from latentgraph.dashboard.app import main  # Streamlit reads its settings at first use

        url = _url(address, port, run=run, token=secret if token else None)
        if not token:
            log.warning("With no token, any visitor can read the store and submit claims.")
        # With logging left as it is, a Python caller sees only warnings, and needs the token too.
        level = logging.INFO if log.isEnabledFor(logging.INFO) else logging.WARNING
        log.log(level, "The dashboard is at %s (Ctrl-C stops it)", url)
        if browser:
            _open(url, Path(private))
        quiet: dict[str, Any] = {"log_level": "error", "ws_per_message_deflate": False}
        app = TokenRequired(st.App(main), secret) if token else st.App(main)
        config = uvicorn.Config(app, timeout_graceful_shutdown=2, **quiet)
        uvicorn.Server(config).run([listener])


def configure(hosts: list[str]) -> None:
    """These come before any config.toml. Naming the hosts keeps other sites' pages out."""
    settings = SETTINGS | {"server.allowedHosts": hosts}
    for name, theme in THEMES.items():
        settings |= {
            f"theme.{name}.primaryColor": theme.colours[0],
            f"theme.{name}.backgroundColor": theme.paper,
            f"theme.{name}.secondaryBackgroundColor": theme.panel,
            f"theme.{name}.textColor": theme.ink,
            f"theme.{name}.borderColor": theme.faint,
        }
    load_config_options(settings)
    # Streamlit would ask a web service for this machine's address when it meets an unknown origin.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def _check(store: Address, run: str | None) -> None:
    if run is not None:
        resolve_run(connect(store), run)
        return
    try:
        connect(store)
    except LatentGraphError as error:
        log.warning("%s", error)


def _listen(host: str, port: int | None) -> socket.socket:
    if not host.strip():
        raise LatentGraphError("The host is empty. Leave --host out to listen on loopback.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise LatentGraphError(
            f"Cannot listen on {host}: {error.strerror}. Choose another --host or --port."
        ) from error


def _url(address: str, port: int, **parts: str | None) -> str:
    if ipaddress.ip_address(address).is_unspecified:
        address = "localhost"
    place = f"[{address}]" if ":" in address else address
    given = {name: part for name, part in parts.items() if part}
    return f"http://{place}:{port}/?{urlencode(given)}".removesuffix("?")


def _open(url: str, private: Path) -> None:
    """Not in a terminal browser, which would take the terminal and never show the app.

    The browser gets a file that leads to the address, since all users can see its command line.
    """
    page = private / "open.html"
    page.write_text(rendered("login.forward", url), encoding="utf-8")
    with suppress(webbrowser.Error):
        if type(webbrowser.get()) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
            webbrowser.open(page.as_uri())
