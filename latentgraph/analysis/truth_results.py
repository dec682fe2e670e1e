"""Reading what `truth`, `verify` and `locate` have stored, which needs no model."""

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.store import Address, connect
from latentgraph.store.truth_results import (
    COMMANDS,
    Result,
    best_layer,
    list_results,
    read_result,
    remove_result,
)


def truth_results(*, store: Address = None) -> pd.DataFrame:
    """Lists the stored results of the truth functions, `verify` and `locate`, newest first.

    Args:
        store: The store's folder or neo4j:// address.
    """
    return list_results(connect(store)).drop(columns="settings")


def load_result(
    name: str | None = None, *, kind: str | None = None, store: Address = None
) -> Result:
    """Reads a stored result of the truth functions, `verify` or `locate`.

    Args:
        name: The result's name. Default: the newest.
        kind: Only a result of this kind: trace, probe, steer, score, verify or locate.
        store: The store's folder or neo4j:// address.

    Returns:
        The result, with its `table`, further `tables`, `notes`, and settings in `about`.
    """
    if kind not in (None, *COMMANDS):
        raise LatentGraphError(f"The kind must be one of {', '.join(COMMANDS)}.")
    store = connect(store)
    if name is None:
        found = list_results(store)
        names = found["name"][found["kind"] == kind] if kind else found["name"]
        if names.empty:
            command = f"latentgraph {COMMANDS[kind or 'probe']}"
            raise LatentGraphError(f"The store has no such result. Make one with `{command}`.")
        name = names.iloc[0]
    result = read_result(store, name)
    if kind and kind != result.kind:
        raise LatentGraphError(
            f"{name!r} is a result of `{result.command}`, not `{COMMANDS[kind]}`."
        )
    return result


def delete_result(name: str, *, store: Address = None) -> None:
    remove_result(connect(store), name)


def by_layer(table: pd.DataFrame) -> pd.DataFrame:
    """A probe result's held-out accuracy on the sets that each probe was trained on."""
    own = table[table["familiar"]]
    means = own.groupby(["train", "layer", "probe"], sort=False)[["accuracy", "shuffled"]].mean()
    wide = means["accuracy"].unstack(sort=False).rename_axis(columns=None)
    wide["shuffled"] = means["shuffled"].groupby(["train", "layer"]).mean()
    return wide.loc[own["train"].unique()].reset_index()


def matrix(table: pd.DataFrame, layer: int | None = None) -> pd.DataFrame:
    """Generalisation: a row for each probe and training set, a column for each test set."""
    rows = at_layer(table, best_layer(table) if layer is None else layer)
    wide = rows.pivot_table("accuracy", ["layer", "probe", "train"], "test", sort=False)
    wide = wide.rename_axis(columns=None).loc[:, rows["probe"].unique(), :]
    return wide.add_prefix("on ").reset_index()


def points(result: Result, layer: int) -> pd.DataFrame:
    """A probe result's statements on each set's first two principal axes."""
    found = at_layer(result.tables["points"], layer).merge(result.tables["statements"], on="row")
    return found[["layer", "set", "statement", "label", "pc1", "pc2"]]


def at_layer(table: pd.DataFrame, layer: int) -> pd.DataFrame:
    rows = table[table["layer"] == layer]
    if rows.empty:
        known = ", ".join(map(str, table["layer"].unique()))
        raise LatentGraphError(f"This result has no layer {layer}. It has {known}.")
    return rows
