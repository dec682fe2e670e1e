"""Where runs are kept: a folder for the embedded engine, or a Neo4j server."""

import os
import re
from pathlib import Path

from latentgraph.core.errors import LatentGraphError
from latentgraph.store.base import FORMAT, Store

Address = str | Path | Store | None
__all__ = ["Address", "Store", "connect"]
# A host and port with no scheme is a mistyped address, and must not become a folder.
SERVER = re.compile(r"://|^[^/\\]+:\d+$")


def connect(address: Address = None, create: bool = False) -> Store:
    """Nothing is created unless asked for. An older store is updated, and a newer one refused."""
    if isinstance(address, Store):
        return address
    store = _engine(default_address() if address is None else address)
    if create and store.format() is None:
        store.create()
    if store.format() != FORMAT:
        from latentgraph.store.migration import migrate

        migrate(store)
    return store


def default_address() -> str:
    return os.environ.get("LATENTGRAPH_STORE") or "latentgraph.db"


def _engine(address: str | Path) -> Store:
    if not str(address).strip():
        raise LatentGraphError("The store's address is empty. Give a folder or a neo4j:// address.")
    if isinstance(address, str) and SERVER.search(address):
        from latentgraph.store.neo4j import Neo4jStore

        return Neo4jStore(address)
    from latentgraph.store.embedded.folder import EmbeddedStore

    return EmbeddedStore(Path(address))
