"""The ingest service's queue. It lives in the store, so it outlasts the service."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import pandas as pd

from latentgraph import cypher
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import batches, gone, present, resolve_run

CLAIMS_PER_WRITE = 1000
BEAT_SECONDS = 10
MISSED_BEATS = 3  # before a service counts as stopped
MOST_CRASHES = 3  # one in a batch and two alone, since a kill from outside counts too


def submissions(*, store: Address = None, run: str | None = None) -> pd.DataFrame:
    """Lists the service's queue.

    Args:
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.

    Returns:
        The claims whose `state` is pending, and those that failed with their `cause`.
    """
    store = connect(store)
    return store.read(cypher.text("service/submissions"), {"run": resolve_run(store, run)})


def enqueue(store: Store, run_name: str, claims: Iterable[Claim]) -> None:
    rows = (present(vars(claim)) | {"id": claim.id, "place": n} for n, claim in enumerate(claims))
    for batch in batches(rows, CLAIMS_PER_WRITE):
        if store.write((cypher.text("service/submit"), {"run": run_name, "claims": batch})).empty:
            raise gone(run_name)


def next_claims(store: Store, run_name: str, limit: int) -> list[Claim]:
    """Those that an ingest has stored in the meantime leave the queue instead.

    A claim that was being decoded when a service died comes alone, to show whether it is the cause.
    """
    claims: list[Claim] = []
    found = store.read(cypher.text("service/next"), {"run": run_name, "limit": limit})
    for row in tables.rows(found):
        stored, crashes = row.pop("stored"), row.pop("crashes")
        if stored:
            mark_done(store, run_name, Claim(**row))
        elif crashes:
            return claims or [Claim(**row)]
        else:
            claims.append(Claim(**row))
    return claims


@contextmanager
def taken(store: Store, run_name: str, claims: list[Claim]) -> Iterator[None]:
    """Marks the claims while they are decoded. Only the death of the process leaves the marks."""
    query = cypher.text("service/take")
    store.write((query, {"run": run_name, "ids": [claim.id for claim in claims]}))
    try:
        yield
    finally:
        with suppress(LatentGraphError, OSError):  # the next batch's marks replace them
            store.write((query, {"run": run_name, "ids": []}))


def count_crash(store: Store, run_name: str) -> None:
    """Counts one against each claim that is still marked, and fails those with too many."""
    cause = f"The service died {MOST_CRASHES} times while decoding it, perhaps for lack of memory."
    params = {"run": run_name, "most": MOST_CRASHES, "cause": cause}
    store.write((cypher.text("service/count_crash"), params))


def queued_claims(store: Store, run_name: str) -> dict[str, Claim]:
    """By id, pending or failed."""
    rows = tables.rows(store.read(cypher.text("service/queued"), {"run": run_name}))
    return {claim.id: claim for claim in (Claim(**row) for row in rows)}


def mark_done(store: Store, run_name: str, claim: Claim) -> None:
    store.write((cypher.text("service/done"), {"run": run_name, "id": claim.id}))


def mark_failed(store: Store, run_name: str, claim: Claim, cause: str) -> None:
    store.write((cypher.text("service/fail"), {"run": run_name, "id": claim.id, "cause": cause}))


def beat(store: Store, run_name: str) -> bool:
    """False once the run is deleted."""
    return not store.write((cypher.text("service/beat"), {"run": run_name})).empty


def is_served(*, store: Address = None, run: str | None = None) -> bool:
    """Whether a service has been at work on the run in the last half minute.

    Args:
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.
    """
    store = connect(store)
    silence = store.read(cypher.text("service/silence"), {"run": resolve_run(store, run)})
    return bool((silence["seconds"] < MISSED_BEATS * BEAT_SECONDS).any())
