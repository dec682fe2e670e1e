"""Places for the interactive graph's nodes, the same in every layer.

Nodes take the cells of a honeycomb one after another, each near its neighbours and clear of the
lines already drawn, and then each chooses again with the others in place. Nodes that are never
shown together may take the same cell, which keeps each layer compact however many entities the
claim has in all.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

import numpy as np

from latentgraph.figures.view import Edge, Node, ends

CELL = (290, 100)  # pixels
CANDIDATES, SWEEPS = 36, 3
MOST_SWEPT = 200  # nodes; more are placed once
LINE_CLEARANCE, LABEL_WIDTH, LABEL_HEIGHT = 0.3, 0.35, 0.28  # in cells
LOOP = -1j  # a fact about a node and itself counts as a short line upwards


def node_positions(frames: Sequence[Sequence[Edge]]) -> dict[Node, tuple[float, float]]:
    """Each node's x and y. Inside, a cell is a complex number and a set of frames is a bit mask."""
    shown: dict[Node, int] = defaultdict(int)
    linked: dict[Node, dict[Node, int]] = defaultdict(lambda: defaultdict(int))
    bundled = set()
    for number, edges in enumerate(frames):
        pairs = Counter(frozenset((edge.source, edge.target)) for edge in edges)
        bundled |= {pair for pair, count in pairs.items() if count > 1}
        for edge in edges:
            for node, other in ((edge.source, edge.target), (edge.target, edge.source)):
                shown[node] |= 1 << number
                linked[node][other] |= 1 << number
    cells = _honeycomb(len(shown))
    at: dict[Node, complex] = {}
    links = [(node, other, mask) for node in linked for other, mask in linked[node].items()]
    for node in _order(frames, linked) * (SWEEPS if len(shown) <= MOST_SWEPT else 1):
        at.pop(node, None)
        others = np.array([cell for other, cell in at.items() if shown[other] & shown[node]])
        near = [
            (at[n], mask.bit_count(), {node, n} in bundled)
            for n, mask in linked[node].items()
            if n in at
        ]
        lines = {
            frozenset((at[a], at[b] + LOOP * (a == b)))
            for a, b, mask in links
            if mask & shown[node] and a in at and b in at
        }
        at[node] = _best(cells, others, near, [*map(tuple, lines)], len(linked[node]) - len(near))
    return {
        node: (round(cell.real * CELL[0]), round(cell.imag / np.sqrt(0.75) * CELL[1]))
        for node, cell in at.items()
    }


def _honeycomb(nodes: int) -> np.ndarray:
    steps = np.arange(-(reach := int(np.sqrt(nodes)) + 3), reach + 1)
    columns, rows = np.meshgrid(steps, steps)
    return (columns + rows % 2 / 2 + 1j * rows * np.sqrt(0.75)).ravel()


def _order(frames: Sequence[Sequence[Edge]], linked: dict[Node, dict[Node, int]]) -> list[Node]:
    """Breadth first, from the nodes with most facts."""
    weight = Counter(n for edges in frames for edge in edges for n in ends([edge]))
    order: dict[Node, None] = {}
    for root, _ in weight.most_common():
        queue = deque([root])
        while queue:
            if (node := queue.popleft()) not in order:
                order[node] = None
                queue += sorted(linked[node], key=lambda other: -weight[other])
    return list(order)


def _best(
    cells: np.ndarray,
    others: np.ndarray,
    neighbours: list[tuple[complex, int, bool]],
    lines: list[tuple[complex, ...]],
    waiting: int,
) -> complex:
    free = cells[~np.isin(cells, others)]
    cost = 0.45 * free.real**2 + 0.2 * free.imag**2
    cost += sum(frames**0.3 * np.abs(free - cell) ** 1.5 for cell, frames, _ in neighbours)
    best = np.argsort(cost, kind="stable")[:CANDIDATES]
    free, cost = free[best, None], cost[best]
    cost += 0.12 * min(waiting, 5) * (np.abs(free - others) < 1.1).sum(axis=1)
    starts, stops = np.array(lines, dtype=complex).reshape(-1, 2).T
    cost += 10 * (_distance(free, starts, stops) < LINE_CLEARANCE).sum(axis=1)
    for cell, _, bundled in neighbours:
        # Parallel facts need a level line, or their labels meet.
        cost += 1.5 * bundled * (free[:, 0].imag != cell.imag)
        passed = _distance(others[others != cell], free, cell) < LINE_CLEARANCE
        apart = (free + cell - starts - stops) / 2
        crowded = (np.abs(apart.real) < LABEL_WIDTH) & (np.abs(apart.imag) < LABEL_HEIGHT)
        cost += 10 * passed.sum(axis=1) + 4 * crowded.sum(axis=1)
    return complex(free[np.argmin(cost), 0])


def _distance(point: np.ndarray, start: np.ndarray, stop: np.ndarray | complex) -> np.ndarray:
    along = np.clip(((point - start) / (stop - start)).real, 0, 1)
    return np.abs(point - start - along * (stop - start))
