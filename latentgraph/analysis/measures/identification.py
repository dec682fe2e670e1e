"""Whether a graph gives away the claim that it came from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latentgraph.analysis.measures.claim_graphs import Graph, History
from latentgraph.analysis.measures.terms import graph_terms, terms
from latentgraph.facts.forms import plain_words

Terms = frozenset[str]


def identification(pool: list[History], graphs: list[Graph], owners: list[int]) -> dict:
    """Each graph's credit, and what a blind guess earns. `owners` are places in the pool.

    `identification` knows a claim by its words. `identification_new` knows it only by the words
    that its answer adds to it, so repeating the claim earns nothing.
    """
    said = [graph_terms(graph) for graph in graphs]
    claims = [terms(history.text) for history in pool]
    added = [_added(history) for history in pool]
    missing = np.full(len(graphs), np.nan)
    rivals = len(pool) > 1
    return {
        "identification": credit(said, claims, owners) if rivals else missing,
        "identification_new": credit(said, added, owners) if rivals and any(added) else missing,
        "chance": np.full(len(graphs), 1 / len(pool)) if rivals else missing,
    }


def credit(said: Sequence[Terms], candidates: Sequence[Terms], owners: Sequence[int]) -> np.ndarray:
    """1 where the owner matches best, 1/k where it is one of k tied for best, else 0.

    The match is the TF-IDF cosine. A graph with no known word ties with all, and so earns chance.
    """
    frequency = Counter(term for candidate in candidates for term in candidate)
    columns = {term: column for column, term in enumerate(sorted(frequency))}
    idf = np.log((1 + len(candidates)) / np.array([frequency[term] for term in columns]))
    profiles = _incidence(candidates, columns).toarray() * idf
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True).clip(min=1e-12)
    scores = _incidence(said, columns) @ (profiles * idf).T  # [graphs, candidates]
    best = scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-9)
    return best[np.arange(len(said)), np.array(owners, int)] / best.sum(axis=1)


def _added(history: History) -> Terms:
    """An answer that writes WorldWide for the claim's worldwide adds neither half."""
    letters = "".join(plain_words(history.text))
    other = graph_terms(history.answer or []) - terms(history.text)
    return frozenset(term for term in other if len(term) < 3 or term not in letters)


def _incidence(texts: Sequence[Terms], columns: dict[str, int]) -> sparse.csr_array:
    rows = [sorted(columns[term] for term in text if term in columns) for text in texts]
    indices = np.array([column for row in rows for column in row], int)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts), (len(rows), len(columns)))
