"""What each reading says of its claim, measured with no ground truth."""

from collections import Counter

import numpy as np
import pandas as pd

from latentgraph.analysis.measures.claim_graphs import Edge, Graph, History
from latentgraph.analysis.measures.identification import identification
from latentgraph.analysis.measures.terms import edge_terms, graph_terms, terms

KINDS = ("echo", "prior", "new", "unrelated")  # each fact is of the first kind that fits


def faithfulness(pool: list[History], graphs: list[Graph], owners: list[int]) -> pd.DataFrame:
    """One row a graph. `owners` are the places of their claims in the pool."""
    rows = [_contents(g, terms(pool[owner].text)) for g, owner in zip(graphs, owners, strict=True)]
    columns = ["readable", "related", *KINDS, "echo_words"]
    table = pd.DataFrame(rows, columns=columns, dtype=float)
    table = table.assign(**identification(pool, graphs, owners))
    return table.assign(identification_readable=table["identification"].where(table.readable > 0))


def _contents(graph: Graph, claim: frozenset[str]) -> list[float]:
    if not graph:
        return [False, False, *[np.nan] * (len(KINDS) + 1)]
    kinds = Counter(_kind(edge, claim) for edge in graph)
    said = graph_terms(graph)
    return [
        True,
        any(edge.in_claim for edge in graph),
        *(kinds[kind] / len(graph) for kind in KINDS),
        len(said & claim) / len(said) if said else np.nan,
    ]


def _kind(edge: Edge, claim: frozenset[str]) -> str:
    said = edge_terms(edge)
    if said and said <= claim:
        return "echo"
    if edge.prior:
        return "prior"
    return "new" if edge.in_claim else "unrelated"
