"""Brings a store of an older format up to date, by deriving every graph again from its text.

Each write is one transaction that may be repeated. So a migration that was killed goes on when the
store is next opened, and two processes may run it at once.
"""

import logging
from copy import copy

from tqdm import tqdm

from latentgraph import cypher
from latentgraph.core.errors import LatentGraphError
from latentgraph.facts.graph import claim_graph
from latentgraph.facts.prior import control_keys
from latentgraph.store.base import FORMAT, Store
from latentgraph.store.runs import load_controls, load_decoded, load_run
from latentgraph.store.writes import rewrite_claims, write_controls

log = logging.getLogger(__name__)

# The format of a store that is half migrated. Older releases refuse it, and so add no old rows.
MIGRATING = -FORMAT


def migrate(store: Store) -> None:
    """Does nothing unless the store is of an older format, or half migrated."""
    found = store.format()
    if found is None or not MIGRATING <= found < FORMAT:
        return store.check_format()
    log.warning("Updating the store at %s to format %d. This is done once.", store.address, FORMAT)
    # Once another process has finished the migration, the store refuses this one's writes.
    unfinished = copy(store)
    unfinished.expected_format = MIGRATING
    try:
        store.replace_format(found, MIGRATING)
        unfinished.add_indexes()
        for run in unfinished.read(cypher.text("read/run_nodes"))["run"]:
            if not run.get("deleting"):
                _derive_again(unfinished, run["name"])
        store.replace_format(MIGRATING, FORMAT)
    except LatentGraphError as error:
        if store.format() != FORMAT:
            raise LatentGraphError(
                f"The store at {store.address} must be updated to format {FORMAT}, which needs "
                f"the right to write to it. The update stopped, and nothing is lost: {error}"
            ) from error
    return store.check_format()


def _derive_again(store: Store, name: str) -> None:
    run = load_run(store, name)
    digests = dict(store.read(cypher.text("migrate/digests"), {"run": name}).to_numpy())
    claims = load_decoded(store, name, digests)
    with tqdm(claims, desc=name, total=len(digests), unit="claim", smoothing=0, delay=1) as bar:
        rewrite_claims(store, name, (claim_graph(run, one) for one in bar), digests)
    if controls := load_controls(store, name):
        write_controls(store, name, controls, control_keys(controls))
    store.write((cypher.text("migrate/run"), {"run": name}))
