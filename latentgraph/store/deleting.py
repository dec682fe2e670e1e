"""Deleting a run, a few claims at a time."""

from latentgraph import cypher
from latentgraph.store import Address, connect
from latentgraph.store.runs import batches, claim_ids, deletable_run

CLAIMS_PER_DELETE = 50
TALLIES_PER_DELETE = 10_000


def delete(run: str, *, store: Address = None) -> None:
    """Deletes a run with all that belongs to it, without asking. If interrupted, call it again.

    Args:
        run: The run's name.
        store: The store's folder or neo4j:// address.
    """
    store = connect(store)
    params = {"run": deletable_run(store, run)}
    store.write((cypher.text("write/start_delete"), params))
    for ids in batches(claim_ids(store, params["run"]), CLAIMS_PER_DELETE):
        store.write((cypher.text("write/delete_claims"), params | {"ids": ids}))
    some_tallies = cypher.text("write/delete_tallies"), params | {"limit": TALLIES_PER_DELETE}
    while store.write(some_tallies)["deleted"][0]:
        pass
    store.write((cypher.text("write/delete_run"), params))
