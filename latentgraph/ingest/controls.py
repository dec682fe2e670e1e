"""Controls into the store, with the facts that they show to be the decoder's prior."""

from collections.abc import Sequence

from latentgraph.core.records import Control
from latentgraph.facts.prior import control_keys
from latentgraph.store import Store
from latentgraph.store.writes import write_controls


def store_controls(store: Store, run_name: str, controls: Sequence[Control]) -> None:
    if controls:
        write_controls(store, run_name, controls, control_keys(controls))
