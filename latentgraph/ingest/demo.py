"""A first run, on a few built-in claims."""

from typing import Any

import pandas as pd

from latentgraph.analysis.browse import show
from latentgraph.core.records import Claim
from latentgraph.ingest.pipeline import DEMO_RUN, ingest_claims
from latentgraph.store import Address

CLAIMS = (
    Claim("Marie Curie discovered radium in Paris", gold=True),
    Claim("Mozart composed the Moonlight Sonata", gold=False),
    Claim("The Nile flows through Egypt", gold=True),
)


def demo(*, store: Address = None, run: str = DEMO_RUN, **settings: Any) -> pd.DataFrame:
    """Decodes the claims, and returns the first one's layers."""
    ingest_claims(CLAIMS, store=store, run=run, **settings)
    return show(CLAIMS[0].text, store=store, run=run)
