"""Clusters of layers by MeanShift, and the layers at which one cluster gives way to another."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from latentgraph.analysis.report.bootstrap import means
from latentgraph.analysis.report.measured_run import MeasuredRun

QUANTILE = 0.25
LEAST_BANDWIDTH = 0.05  # of similarity, so that tiny differences do not split an even stretch
RESAMPLES = 200
STABLE = 0.9
LEVEL = 0.01  # of the t-test; at 0.05, a tenth of small runs of pure noise had a transition
NONE = -1


def layer_clusters(measured: MeasuredRun, weights: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each layer's `cluster` and `block`, and the transitions of both.

    `cluster` is the paper's: it groups layers that change at a like pace. `block` groups layers
    that say like things, by their rows of the layer matrix.
    """
    weights = weights[: 1 + RESAMPLES]
    paces, matrices = measured.measures["similarity"], means(weights, measured.matrix)
    bases = {
        "cluster": (means(weights, paces)[:, :, None], paces),
        "block": (np.array([_rows(m) for m in matrices]), measured.matrix.diagonal(0, 1, 2)),
    }
    columns, rows = {}, []
    for basis, (points, by_claim) in bases.items():
        labels = np.array([_labels(one) for one in points])
        columns[basis] = pd.array([None if n == NONE else n for n in labels[0]], "Int64")
        found = _transitions(points, labels, claims=(~np.isnan(by_claim)).sum(axis=0))
        rows += [(basis, measured.layers[place], *rest) for place, *rest in found]
    names = ["basis", "layer", "before", "after", "stability", "stable"]
    return pd.DataFrame(columns), pd.DataFrame(rows, columns=names).astype({"stable": bool})


def bandwidth(points: np.ndarray) -> float:
    """The mean distance within which a point has a quarter of all points."""
    nearest = max(1, int(len(points) * QUANTILE))
    return float(np.sort(cdist(points, points), axis=1)[:, nearest - 1].mean())


def mean_shift(points: np.ndarray, radius: float) -> np.ndarray:
    """Labels as scikit-learn's MeanShift gives them, which is too slow to run on each resample."""
    modes = points
    for _ in range(300):
        near = cdist(modes, points) <= radius
        modes, before = near @ points / near.sum(axis=1, keepdims=True), modes
        if np.abs(modes - before).max() < 1e-9:
            break
    apart = cdist(modes, modes) > radius
    kept: list[int] = []
    for mode in np.lexsort((*modes.T[::-1], near.sum(axis=1)))[::-1]:  # the densest first
        if apart[mode, kept].all():
            kept.append(mode)
    return cdist(points, modes[kept]).argmin(axis=1)


def _labels(points: np.ndarray) -> np.ndarray:
    """Numbered from 0 in the order of depth. A layer with no value is in no cluster."""
    labels = np.full(len(points), NONE)
    known = ~np.isnan(points).all(axis=1)
    if known.any():
        radius = max(bandwidth(points[known]), LEAST_BANDWIDTH)
        labels[known] = pd.factorize(mean_shift(points[known], radius))[0]
    return labels


def _rows(matrix: np.ndarray) -> np.ndarray:
    """Scaled so that a distance is a root-mean-square difference in similarity.

    A layer's 1 with itself would set it apart from all, so its best other match stands in. A pair
    of layers that no claim can compare takes the row's mean.
    """
    others = np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)
    known = ~np.isnan(others).all(axis=1)
    rows = np.full_like(matrix, np.nan)
    if known.any():
        best, mean = np.nanmax(others[known], axis=1), np.nanmean(others[known], axis=1)
        others[known, known] = best
        filled = np.where(np.isnan(others[known]), mean[:, None], others[known])
        rows[known] = filled * known / np.sqrt(known.sum())
    return rows


def _transitions(points: np.ndarray, labels: np.ndarray, claims: np.ndarray) -> Iterator[tuple]:
    """Stability is the share of resamples in which the two layers fall in different clusters."""
    steps = list(pairwise(np.flatnonzero(labels[0] != NONE)))
    for earlier, later in steps:
        before, after = labels[:, earlier], labels[:, later]
        if before[0] == after[0]:
            continue
        fewest = min(claims[earlier], claims[later])
        parted = (before != after) & (before != NONE) & (after != NONE)
        stability = parted[1:].mean() if fewest > 1 else np.nan
        step = points[:, later] - points[:, earlier]
        stable = stability >= STABLE and _beyond_noise(step, fewest, len(steps))
        yield later, before[0], after[0], stability, stable


def _beyond_noise(step: np.ndarray, claims: int, steps: int) -> bool:
    """A t-test of a step [resamples, dimensions] at LEVEL, corrected for the number of steps.

    Every resample of a small run shares that run's noise, so stability alone is too weak a test.
    """
    variance = np.nanvar(step[1:], axis=0).sum() * claims / (claims - 1)
    return np.linalg.norm(step[0]) > stdtrit(claims - 1, 1 - LEVEL / 2 / steps) * np.sqrt(variance)
