"""Whether a graph gives away the claim that it came from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latentgraph.analysis.measures.claim_graphs import ClaimGraphs, Pool, Values
from latentgraph.analysis.measures.terms import graph_terms, terms
from latentgraph.facts.forms import plain_words

Terms = frozenset[str]


def identification(pool: Pool) -> Values:
    """A claim is known by its own words."""
    return _matched(pool, [terms(claim.text) for claim in pool.claims])


def identification_new(pool: Pool) -> Values:
    """A claim is known only by the words that its answer adds, so repeating it earns nothing."""
    added = [_added(claim) for claim in pool.claims]
    return _matched(pool, added) if any(added) else [None] * len(pool.readings)


def identification_readable(pool: Pool) -> Values:
    pairs = zip(pool.once(identification), pool.readings, strict=True)
    return [earned if reading.facts else None for earned, reading in pairs]


def chance(pool: Pool) -> Values:
    return [1 / len(pool.claims) if len(pool.claims) > 1 else None] * len(pool.readings)


def reading_terms(pool: Pool) -> list[Terms]:
    return [graph_terms(reading.facts) for reading in pool.readings]


def _matched(pool: Pool, candidates: list[Terms]) -> Values:
    if len(candidates) == 1:
        return [None] * len(pool.readings)
    numbers = {claim.id: number for number, claim in enumerate(pool.claims)}
    owners = [numbers[reading.claim.id] for reading in pool.readings]
    return credit(pool.once(reading_terms), candidates, owners)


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


def _added(claim: ClaimGraphs) -> Terms:
    """The answer's words that the claim lacks. "World" is not added to a claim with "worldwide"."""
    letters = "".join(plain_words(claim.text))
    other = graph_terms(claim.answer or []) - terms(claim.text)
    return frozenset(term for term in other if len(term) < 3 or term not in letters)


def _incidence(texts: Sequence[Terms], columns: dict[str, int]) -> sparse.csr_array:
    rows = [sorted(columns[term] for term in text if term in columns) for text in texts]
    indices = np.array([column for row in rows for column in row], int)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts), (len(rows), len(columns)))
