"""Controls into the store, with the facts that they show to be the decoder's prior."""

from collections.abc import Sequence

from latentgraph.core.names import fact_key
from latentgraph.core.records import Control
from latentgraph.facts.literals import parse
from latentgraph.store import Store
from latentgraph.store.writes import write_controls


def store_controls(store: Store, run_name: str, controls: Sequence[Control]) -> None:
    if controls:
        facts = (fact for one in controls for fact in parse(one.text, one.cut_off).facts)
        write_controls(store, run_name, controls, map(fact_key, facts))
