"""Clusters of claims by how their graphs evolve, with typical members and a map."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq
from scipy.spatial.distance import cdist

from latentgraph.analysis.report.bootstrap import means, ratio
from latentgraph.analysis.report.measured_run import Survey

MEASURES = ("similarity", "readable", "related", "leaking")
BANDS = 8  # of depth; single layers are too noisy
MOST_CLUSTERS = 6
CLAIMS_PER_CLUSTER = 3
STARTS = 10
TYPICAL = 3
SAMPLE = 2000  # the silhouette takes time with the square of the claims


def claim_map(survey: Survey, seed: int) -> pd.DataFrame:
    """One row a claim. Clusters are numbered from 0, the largest first."""
    points = _points(survey)
    centres, score = _best_centres(points, np.random.default_rng(seed))
    labels, distances = vq(points, centres)
    by_size = pd.Series(labels).value_counts().index
    table = pd.DataFrame({"cluster": by_size.get_indexer(labels), "silhouette": score})
    table["typical"] = pd.Series(distances.round(9)).groupby(labels).rank(method="first") <= TYPICAL
    table[["x", "y"]] = _plane(points)
    return table


def cluster_table(claims: pd.DataFrame) -> pd.DataFrame:
    groups = claims.groupby("cluster")
    table = groups[[*MEASURES, "silhouette"]].mean()
    table.insert(0, "claims", groups.size())
    return table.reset_index()


def cluster_curves(survey: Survey, clusters: np.ndarray) -> pd.DataFrame:
    members = (np.unique(clusters)[:, None] == clusters).astype(np.float32)
    index = pd.MultiIndex.from_product([range(len(members)), survey.layers])
    curves = {name: means(members, survey.measures[name]).ravel() for name in MEASURES}
    return pd.DataFrame(curves, index).rename_axis(["cluster", "layer"]).reset_index()


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """From -1 to 1: how much nearer points are to their own cluster than to the next."""
    members = labels[:, None] == np.unique(labels)
    mean = ratio(distances @ members, members.sum(axis=0) - members)  # each point itself aside
    own, other = mean[members], np.where(members, np.inf, mean).min(axis=1)
    return float(np.nan_to_num(ratio(other - own, np.maximum(own, other))).mean())


def _best_centres(points: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """k-means, with the k that has the best silhouette."""
    sample = rng.permutation(points)[:SAMPLE]
    distances, distinct = cdist(sample, sample), np.unique(sample.round(9), axis=0)
    most = min(MOST_CLUSTERS, len(points) // CLAIMS_PER_CLUSTER, len(distinct))
    found = []
    for count in range(2, most + 1):
        tries = [kmeans(sample, rng.choice(distinct, count, replace=False)) for _ in range(STARTS)]
        centres, _ = min(tries, key=lambda result: result[1])
        if len(centres) > 1:  # an empty cluster is dropped
            found.append((centres, silhouette(distances, vq(sample, centres)[0])))
    return max(found, key=lambda one: one[1], default=(points.mean(axis=0)[None], np.nan))


def _points(survey: Survey) -> np.ndarray:
    """[claims, measures x bands], centred. A missing value sits at the mean, and pulls nowhere."""
    count = len(survey.layers)
    band = np.arange(count) * BANDS // max(count, 1)
    members = (np.arange(BANDS)[:, None] == band).astype(np.float32)
    points = np.vstack([means(members, survey.measures[name].T) for name in MEASURES]).T
    return np.nan_to_num(points - means(np.ones((1, len(points))), points))


def _plane(points: np.ndarray) -> np.ndarray:
    """The first two principal components, each turned so that its largest loading is positive."""
    axes = np.linalg.eigh(points.T @ points).eigenvectors[:, [-1, -2]]
    return points @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))
