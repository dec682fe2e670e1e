"""A first look at a store: its runs, and one claim layer by layer."""

import logging
from collections import defaultdict

import pandas as pd

from latentgraph import cypher
from latentgraph.analysis.queries import query
from latentgraph.core import tables
from latentgraph.facts.prior import TOO_FEW_CLAIMS, UNRELATED_CLAIMS
from latentgraph.store import Address, connect
from latentgraph.store.runs import load_run

log = logging.getLogger(__name__)
PROSE_SHOWN = 100  # characters


def runs(*, store: Address = None) -> pd.DataFrame:
    """Lists the runs, one row each, with their method, model and size.

    Args:
        store: The store's folder or neo4j:// address.
    """
    return connect(store).read(cypher.text("read/runs"))


def show(
    claim: str, *, store: Address = None, run: str | None = None, prior_apart: bool = True
) -> pd.DataFrame:
    """One claim, layer by layer.

    Args:
        claim: The claim's text or id.
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.
        prior_apart: Put the facts that the decoder writes whatever the claim last, as `[prior: …]`.

    Returns:
        One row a layer: its label, its focus, and its facts or else the start of its text.
        Under the method `entities`, each fact is followed by its confidence.
    """
    store = connect(store)
    readings = query("readings", store=store, run=run, claim=claim)
    settings = load_run(store, run)
    if settings.unreadable_warning:
        log.warning("%s", settings.unreadable_warning)
    own: dict[int, list[str]] = defaultdict(list)
    prior: dict[int, list[str]] = defaultdict(list)
    for fact in tables.rows(query("facts", store=store, run=run, claim=claim)):
        confidence = "" if fact["confidence"] is None else f" {fact['confidence']:.2f}"
        listed = prior if prior_apart and fact["prior"] else own
        listed[fact["layer"]].append(fact["literal"] + confidence)
    written = settings.min_confidence is None  # else the text only lists the facts
    claims = runs(store=store).set_index("run")["claims"][settings.name]
    if written and prior_apart and claims < UNRELATED_CLAIMS:
        log.info(TOO_FEW_CLAIMS)
    says = [
        _joined(own[row["layer"]], prior[row["layer"]]) or (_quoted(row["text"]) if written else "")
        for row in tables.rows(readings)
    ]
    return readings[["layer", "kind", "status", "label", "probability", "focus"]].assign(says=says)


def _joined(own: list[str], prior: list[str]) -> str:
    apart = f" [prior: {'; '.join(prior)}]" if prior else ""
    return ("; ".join(own) + apart).lstrip()


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:PROSE_SHOWN]}{'…' * (len(text) > PROSE_SHOWN)}”"
