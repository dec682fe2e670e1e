"""The results of `truth`, `verify` and `locate`, each as one node that belongs to no run."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from latentgraph import cypher
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.store.base import Store

# The command that makes each kind of result, which is also its subject in the list of figures.
COMMANDS = {kind: f"truth {kind}" for kind in ("trace", "probe", "steer", "score")}
COMMANDS |= {"verify": "verify", "locate": "locate"}


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    kind: str  # one of COMMANDS
    about: dict[str, Any]  # the model, its revision and every setting
    notes: tuple[str, ...]  # what a reader of the figures must know
    tables: dict[str, pd.DataFrame]

    @property
    def command(self) -> str:
        return COMMANDS[self.kind]

    @property
    def table(self) -> pd.DataFrame:
        return self.tables["table"]

    @property
    def layers(self) -> list[int]:
        return sorted(set(self.table["layer"].tolist()))

    @property
    def sets(self) -> list[str]:
        return self.table["test"].unique().tolist()

    @property
    def best_layer(self) -> int:
        return best_layer(self.table)


@dataclass(frozen=True)
class StoredResult:
    """A result as the properties of its node, which is also how a dump holds it."""

    name: str
    kind: str
    model: str
    subject: str
    created: str
    settings: str  # a digest of all that the result was made from
    about: str  # JSON
    notes: tuple[str, ...]
    tables: str  # JSON: by table, then by column

    def unpacked(self) -> Result:
        frames = {name: pd.DataFrame(columns) for name, columns in json.loads(self.tables).items()}
        return Result(self.name, self.kind, json.loads(self.about), self.notes, frames)


def best_layer(table: pd.DataFrame) -> int:
    """Where a probe result's probes do best on average, without a look at held-out rows."""
    return int(table.groupby("layer")["validation"].mean().idxmax())


def list_results(store: Store) -> pd.DataFrame:
    return store.read(cypher.text("truth/results"))


def check_name(store: Store, name: str, settings: str) -> None:
    """A result may replace only one that was made with the same settings."""
    found = list_results(store)
    if ((found["name"] == name) & (found["settings"] != settings)).any():
        raise _taken(name)


def write_result(store: Store, result: Result, settings: str) -> None:
    columns = {name: _columns(table) for name, table in result.tables.items()}
    stored = StoredResult(
        name=result.name,
        kind=result.kind,
        model=result.about["model"],
        subject=result.about["subject"],
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        settings=settings,
        about=json.dumps(result.about),
        notes=result.notes,
        tables=json.dumps(columns, separators=(",", ":")),
    )
    write_stored_result(store, stored)


def write_stored_result(store: Store, result: StoredResult) -> None:
    properties = asdict(result) | {"notes": list(result.notes)}
    params = {"name": result.name, "settings": result.settings, "properties": properties}
    if store.write((cypher.text("truth/write_result"), params)).empty:
        raise _taken(result.name)


def read_result(store: Store, name: str) -> Result:
    return read_stored_result(store, name).unpacked()


def read_stored_result(store: Store, name: str) -> StoredResult:
    found = tables.rows(store.read(cypher.text("truth/result"), {"name": name}))
    if not found:
        raise _missing(name)
    notes = tuple(found[0].pop("notes"))
    return StoredResult(**found[0], notes=notes)


def remove_result(store: Store, name: str) -> None:
    if store.write((cypher.text("truth/delete_result"), {"name": name})).empty:
        raise _missing(name)


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: column.tolist() for name, column in table.items()}


def _missing(name: str) -> LatentGraphError:
    return LatentGraphError(f"There is no result {name!r}. `latentgraph truth list` lists them.")


def _taken(name: str) -> LatentGraphError:
    return LatentGraphError(
        f"The result {name!r} was made with other settings. Choose another --name, or remove it "
        "with `latentgraph truth delete`."
    )
