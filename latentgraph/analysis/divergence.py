"""How far the facts of paired claims lie apart at each layer."""

import logging
import shlex
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from latentgraph import cypher
from latentgraph.analysis.report.bootstrap import interval, means, resamples
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files.pairs import TRUE_AND_FALSE, Pair, Pairs, columns_of, read_pairs
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import claim_ids, resolve_run

log = logging.getLogger(__name__)

HEADERS = (TRUE_AND_FALSE, ("a", "b"))
GROUPS = ["shared", "only_a", "only_b"]
MOST_NAMED = 5


def divergence(
    pairs: Pairs,
    *,
    store: Address = None,
    run: str | None = None,
    hide_prior: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """The share of a pair's facts that only one of its claims has, by layer. It loads no model.

    Facts are compared as in the query `contrast`. A pair counts in a layer where both of its
    readings are written as logic, and at least one has a fact.

    Args:
        pairs: (A, B) texts of claims in the run, or a file with the columns `true` and `false`,
            or `a` and `b`.
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.
        hide_prior: Leave out the facts that the decoder writes whatever the claim.
        seed: For the resampling of pairs.

    Returns:
        For each `layer` and its `kind`: the `pairs` that count, their mean `divergence` with its
        95% interval from `low` to `high`, and their mean number of facts that are `shared`,
        `only_a` and `only_b`.
    """
    if seed < 0:
        raise LatentGraphError(f"The seed must be 0 or more, not {seed}.")
    wanted = _distinct(read_pairs(pairs, HEADERS))
    store = connect(store)
    run = resolve_run(store, run)
    _check_stored(store, run, wanted, pairs)
    ids = [(Claim(a).id, Claim(b).id) for a, b in wanted]
    asked = {"run": run, "claim": sorted({id for pair in ids for id in pair})}
    readings = store.read(cypher.text("read/layers"), asked)
    result = readings[["layer", "kind"]].drop_duplicates().sort_values("layer", ignore_index=True)
    parsed = readings[readings["parsed"]].groupby("claim_id")["layer"].agg(set)

    counts = np.full((len(ids), len(result), len(GROUPS)), np.nan)  # NaN: the pair does not count
    for number, (a, b) in enumerate(ids):
        found = _fact_counts(store, run, a, b, hide_prior)
        counted = found.keys() & parsed.get(a, set()) & parsed.get(b, set())
        for place, layer in enumerate(result["layer"]):
            if layer in counted:
                counts[number, place] = [found[layer][group] for group in GROUPS]

    distances = 1 - counts[..., 0] / counts.sum(axis=-1)  # Jaccard's, [pairs, layers]
    weights = resamples(len(ids), seed)
    estimates = means(weights, distances)
    result["pairs"] = (~np.isnan(distances)).sum(axis=0)
    result["divergence"] = estimates[0]
    result["low"], result["high"] = interval(estimates, result["pairs"].to_numpy())
    result[GROUPS] = means(weights[:1], counts)[0]
    result.attrs = {"run": run, "pairs": wanted}
    return result


def _distinct(pairs: list[Pair]) -> list[Pair]:
    """A repeated pair is no new evidence, and would narrow the intervals."""
    first: dict[frozenset[str], Pair] = {}
    for a, b in pairs:
        if a == b:
            raise LatentGraphError(f"A pair has the same claim on both sides: {a!r}.")
        first.setdefault(frozenset((a, b)), (a, b))
    if len(first) < len(pairs):
        log.info("Left out %d pairs that repeat an earlier one.", len(pairs) - len(first))
    return list(first.values())


def _check_stored(store: Store, run: str, pairs: list[Pair], source: Pairs) -> None:
    stored = set(claim_ids(store, run))
    sides = [[pair[n] for pair in pairs if Claim(pair[n]).id not in stored] for n in (0, 1)]
    missing = list(dict.fromkeys(sides[0] + sides[1]))
    if not missing:
        return
    named = ", ".join(map(repr, missing[:MOST_NAMED]))
    if len(missing) > MOST_NAMED:
        named += f" and {len(missing) - MOST_NAMED} more"
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        ingest = ["latentgraph", "ingest", str(path), "--store", store.address, "--run", run]
        ingest += ["--no-labels", "--text-column"]
        columns = zip(columns_of(path, HEADERS), sides, strict=True)
        command = " && ".join(shlex.join([*ingest, name]) for name, absent in columns if absent)
    else:
        where = f"store={store.address!r}, run={run!r}"
        command = f"latentgraph.ingest_claims([claim for pair in pairs for claim in pair], {where})"
    raise LatentGraphError(f"The run {run!r} lacks {named}. Add them with: {command}")


def _fact_counts(
    store: Store, run: str, a: str, b: str, hide_prior: bool
) -> dict[int, Counter[str]]:
    """By layer, the number of distinct facts in each of the `GROUPS`."""
    asked = {"claim": a, "against": b, "other": None, "shared": True, "hide_prior": hide_prior}
    rows = tables.rows(store.read(cypher.text("contrast"), {"run": run, **asked}))
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for layer, _, group in {(row["layer"], row["key"], group_of(row)) for row in rows}:
        counts[layer][group] += 1
    return counts


def group_of(row: dict) -> str:
    """Which of the `GROUPS` a row of the query `contrast` belongs to."""
    return "shared" if row["only_in"] is None else f"only_{row['side'].lower()}"
