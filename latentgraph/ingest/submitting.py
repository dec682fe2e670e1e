"""Handing claims to the ingest service."""

import logging
import time

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files.claims import Claims, as_claims
from latentgraph.ingest.labels import add_labels
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import load_run, stored_claims
from latentgraph.store.submissions import enqueue, is_served, queued_claims, submissions

log = logging.getLogger(__name__)
POLL_SECONDS = 1


def submit(
    claims: Claims, *, store: Address = None, run: str | None = None, wait: bool = False
) -> pd.DataFrame:
    """Queues the claims that a run lacks, for `serve` to decode.

    Args:
        claims: A claim file's path, or texts or `Claim`s, such as `read_claims` gives.
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.
        wait: Return only once each claim is stored or has failed.

    Returns:
        Each claim's `state` (pending, stored or failed), and the `cause` of a failure.
    """
    wanted, store = as_claims(claims), connect(store)
    found = load_run(store, run)
    if found.method == "import":
        raise LatentGraphError(f"The run {found.name!r} was imported, so no model can add to it.")
    stored = stored_claims(store, found.name)
    add_labels(store, found.name, queued_claims(store, found.name) | stored, wanted)
    enqueue(store, found.name, (claim for claim in wanted if claim.id not in stored))
    table = states(store, found.name, wanted)
    if _waiting(table) and not is_served(store=store, run=found.name):
        log.warning("The claims wait for `latentgraph serve` to be started on this run.")
    while wait and _waiting(table):
        time.sleep(POLL_SECONDS)
        table = states(store, found.name, wanted)
    return table


def states(store: Store, run_name: str, submitted: list[Claim]) -> pd.DataFrame:
    """A claim leaves the queue only by being stored."""
    queue = submissions(store=store, run=run_name).set_index("claim_id")[["state", "cause"]]
    table = pd.DataFrame({"claim": claim.text, "claim_id": claim.id} for claim in submitted)
    return table.join(queue, on="claim_id").fillna({"state": "stored"})


def _waiting(table: pd.DataFrame) -> bool:
    return bool((table["state"] == "pending").any())
