"""The words by which claims and graphs are compared."""

import re
import unicodedata
from functools import lru_cache

from latentgraph.analysis.measures.claim_graphs import Edge, Graph
from latentgraph.core.names import FUNCTION_WORDS, words

ENDING = re.compile(r"(?<=\D{3})(?:ie[sd]?|ings?|[eo]rs?|e[sd]?|(?<![aeiou])y|(?<!s)s)$")


@lru_cache(maxsize=1 << 15)
def terms(text: str) -> frozenset[str]:
    """Content words without case, accents or endings, so that `FounderOf` meets "founded"."""
    return frozenset(_stem(word) for word in words(text) if word not in FUNCTION_WORDS)


def edge_terms(edge: Edge) -> frozenset[str]:
    names = (edge.relation, edge.object, *edge.extra)
    return terms(edge.subject).union(*map(terms, names))


def graph_terms(graph: Graph) -> frozenset[str]:
    return frozenset().union(*map(edge_terms, graph))


@lru_cache(maxsize=1 << 15)
def _stem(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word)
    return ENDING.sub("", re.sub("[\u0300-\u036f]", "", letters))
