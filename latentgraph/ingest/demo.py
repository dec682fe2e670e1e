"""A first run, on a few built-in claims."""

from typing import Unpack

import pandas as pd

from latentgraph.analysis.browse import show
from latentgraph.core.records import Claim
from latentgraph.ingest.pipeline import DEMO_RUN, ingest_claims
from latentgraph.ingest.settings import Settings
from latentgraph.store import Address

CLAIMS = (
    Claim("Marie Curie discovered radium in Paris", gold=True),
    Claim("Mozart composed the Moonlight Sonata", gold=False),
    Claim("The Nile flows through Egypt", gold=True),
)


def demo(
    *,
    store: Address = None,
    run: str = DEMO_RUN,
    controls: int = 0,
    progress: bool = True,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Reads three built-in claims into a run.

    Args:
        store: The store's folder or neo4j:// address. It is created if need be.
        run: The run's name.
        controls: As for `ingest_claims`.
        progress: Show a progress bar.
        **settings: As for `ingest_claims`.

    Returns:
        The first claim's layers, as `show` gives them.
    """
    ingest_claims(CLAIMS, store=store, run=run, controls=controls, progress=progress, **settings)
    return show(CLAIMS[0].text, store=store, run=run)
