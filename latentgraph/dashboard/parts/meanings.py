"""What the pages' columns and terms mean. The measures say so themselves."""

import tomllib
from collections.abc import Iterable

from latentgraph.analysis.measures.catalogue import MEANINGS
from latentgraph.dashboard.parts.markup import ASSETS

WRITTEN = tomllib.loads((ASSETS / "meanings.toml").read_text(encoding="utf-8"))
COMMON = {name: f"{meaning}." for name, meaning in MEANINGS.items()} | WRITTEN["common"]


def meanings(table: str, columns: Iterable[str] = ()) -> dict[str, str]:
    """Those of the columns, then the table's other terms. A user's own query has none."""
    if table not in WRITTEN:
        return {}
    return {name: COMMON[name] for name in columns if name in COMMON} | WRITTEN[table]
