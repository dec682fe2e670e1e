"""How alike two graphs are: MUSAE node embeddings, compared by the paper's Equation 3.

MUSAE (Rozemberczki, Allen and Sarkar 2021) trains a node's scale-r embedding to predict the
attributes found r random steps away. That factorises the matrix of their pointwise mutual
information, which is computed here directly: no training, no seed, and one space for all graphs.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from scipy import sparse

from latentgraph.analysis.measures.claim_graphs import Graph, Pool, Values
from latentgraph.analysis.measures.terms import terms

SCALES = 3  # the node itself, its neighbours, and theirs
MOST_DENSE_NODES = 1000  # below it dense products are faster; above it they take too much memory

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def similarity(pool: Pool) -> Values:
    """With the previous layer of the run. A claim that lacks that layer has no value."""
    return [round(float(row[n - 1]), 5) if n else None for n, row in _matrix_rows(pool)]


def to_answer(pool: Pool) -> Values:
    return [row[-1] for _, row in _matrix_rows(pool)]


def layer_matrices(pool: Pool) -> dict[str, np.ndarray]:
    """By claim id, Equation 3 as [layers, layers + 1]. The last column is the answer."""
    layers, matrices = pool.run.layers, {}
    for claim in pool.claims:
        graphs = [*(claim.graphs.get(layer, []) for layer in layers), claim.answer or []]
        matrices[claim.id] = similarities(graphs)[:-1].astype(np.float32)
    return matrices


def _matrix_rows(pool: Pool) -> Iterator[tuple[int, np.ndarray]]:
    """For each reading, the number of its row in its claim's matrix, and that row."""
    for claim, layer, _ in pool.readings:
        number = pool.run.layers.index(layer)
        yield number, pool.once(layer_matrices)[claim.id][number]


def equation_3(nodes: Matrix, others: Matrix, starts: np.ndarray) -> np.ndarray:
    """sim(G, G') for each G': the mean over G's nodes of the best cosine with a node of G'.

    Rows are unit vectors. `others` stacks the nodes of every G', which begin at `starts`.
    """
    cosines = _dense(nodes @ others.T)
    return np.maximum.reduceat(cosines, starts, axis=1).mean(axis=0)


def similarities(graphs: Sequence[Graph]) -> np.ndarray:
    """sim(row, column) for graphs embedded together. Missing where either has no fact."""
    result = np.full((len(graphs), len(graphs)), np.nan)
    readable = [place for place, graph in enumerate(graphs) if graph]
    if readable:
        adjacency, features, bounds = attributed([graphs[place] for place in readable])
        nodes = musae(adjacency, features)
        for place, start, end in zip(readable, bounds, bounds[1:], strict=False):
            result[place, readable] = equation_3(nodes[start:end], nodes, bounds[:-1])
    return result.round(5)  # the precision of float32: identical graphs score exactly 1


def musae(adjacency: sparse.csr_array, features: sparse.csr_array) -> Matrix:
    """Unit rows of log(1 + c P^r F E^-1), with the scales side by side.

    The 1 keeps an attribute that no walk meets at zero, where the bare logarithm has no value.
    """
    scales = [ratios.log1p() for ratios in walk_ratios(adjacency, features)]
    nodes = sparse.hstack(scales, format="csr")
    nodes.data /= np.repeat(np.sqrt(nodes.power(2).sum(axis=1)), np.diff(nodes.indptr))
    return nodes.astype(np.float32).toarray() if nodes.shape[0] <= MOST_DENSE_NODES else nodes


def walk_ratios(adjacency: sparse.csr_array, features: sparse.csr_array) -> list[sparse.csr_array]:
    """c P^r F E^-1: how much likelier an attribute is r steps from a node than anywhere."""
    degrees = adjacency.sum(axis=1)
    step = sparse.diags_array(1 / degrees) @ adjacency
    ratios = [features @ sparse.diags_array(degrees.sum() / (degrees @ features))]
    while len(ratios) < SCALES:
        ratios.append(step @ ratios[-1])
    return ratios


def attributed(graphs: Sequence[Graph]) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """The graphs as one of many components: adjacency, attributes, and where each graph begins.

    A node's attributes are the words of its name, and of its facts with its role in them.
    """
    links: list[tuple[int, int]] = []
    marks: list[tuple[int, str]] = []
    bounds = [0]
    for graph in graphs:
        own: dict[str, set[str]] = defaultdict(set)
        for edge in graph:
            words = " ".join((edge.relation, *edge.extra))
            own[edge.subject] |= _roles(words, "subject", edge.negated)
            own[edge.object] |= _roles(words, "object", edge.negated)
        nodes = {name: bounds[-1] + place for place, name in enumerate(own)}
        links += [(nodes[edge.subject], nodes[edge.object]) for edge in graph]
        for name, node in nodes.items():
            marks += [(node, mark) for mark in own[name] | (terms(name) or {name})]
        bounds.append(bounds[-1] + len(nodes))
    columns = {mark: place for place, mark in enumerate(sorted({m for _, m in marks}))}
    adjacency = _counts(links + [link[::-1] for link in links], bounds[-1], bounds[-1])
    features = _counts([(node, columns[mark]) for node, mark in marks], bounds[-1], len(columns))
    return adjacency, features, np.array(bounds)


@lru_cache(maxsize=1 << 14)
def _roles(relation: str, role: str, negated: bool) -> frozenset[str]:
    """A denied `is` has no content word, and must still differ from an asserted one."""
    found = terms(relation) | ({""} if negated else set())
    return frozenset(f"{'not ' * negated}{term} {role}" for term in found)


def _counts(cells: list[tuple[int, int]], rows: int, columns: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), (rows, columns))


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
