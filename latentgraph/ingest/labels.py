"""Gold labels for claims that a run holds already."""

from collections.abc import Iterable

from latentgraph import cypher
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files.claims import has_label
from latentgraph.store import Store


def add_labels(
    store: Store, run_name: str, stored: dict[str, Claim], claims: Iterable[Claim]
) -> None:
    """A claim that was stored without a label gets one. A label is never changed."""
    new = []
    for claim in claims:
        old = stored.get(claim.id, claim)
        if has_label(claim) and not has_label(old):
            new.append({"id": claim.id, "gold": claim.gold, "source_label": claim.source_label})
        elif has_label(claim) and old.gold != claim.gold:
            raise LatentGraphError(
                f"The run {run_name!r} has {claim.text!r} labelled {_label(old)}, not "
                f"{_label(claim)}. Correct the label, or name a new run with --run."
            )
    if new:
        store.write((cypher.text("write/labels"), {"run": run_name, "labels": new}))


def _label(claim: Claim) -> str:
    """With its meaning, since two label maps can give one spelling different ones."""
    meaning = str(claim.gold)
    spelt = claim.source_label or meaning
    return spelt if spelt.lower() == meaning.lower() else f"{spelt} ({meaning})"
