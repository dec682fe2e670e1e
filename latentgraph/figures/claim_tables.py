"""A view as tables: its facts, and its readings layer by layer (the paper's Table 2)."""

from typing import Any

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.view import Edge, Frame, View

FACT_COLUMNS = (
    *("claim", "claim_id", "layer", "kind", "subject", "relation", "object", "negated"),
    *("unary", "prior", "literal", "extra", "confidence"),
)


def facts_table(view: View) -> pd.DataFrame:
    def row(frame: Frame, edge: Edge) -> dict[str, Any]:
        return vars(edge) | {
            "claim": edge.source.claim_text,
            "claim_id": edge.source.claim,
            "layer": frame.layer,
            "kind": frame.kind,
            "subject": edge.source.name,
            "object": edge.target.name,
        }

    rows = [row(frame, edge) for frame in view.frames for edge in frame.edges]
    return pd.DataFrame(rows, columns=FACT_COLUMNS, dtype=object)


def readings_table(view: View) -> pd.DataFrame:
    need_claim(view)
    columns = ["layer", "kind", "status", "label", "p_true", "probe_p_true", "focus", "text"]
    rows = [vars(frame) | {"facts": literals(frame)} for frame in view.frames]
    return pd.DataFrame(rows, columns=[*columns, "facts"])


def need_claim(view: View) -> None:
    if view.claim is None:
        raise LatentGraphError("This table shows one claim. Name it with --claim.")


def literals(frame: Frame) -> list[str]:
    return [edge.literal or "" for edge in frame.edges]


READINGS = Exhibit("Readings", "The text of each layer's reading.", table=readings_table)
FACTS = Exhibit("Facts", "Each fact in each layer.", table=facts_table)
