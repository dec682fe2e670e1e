"""A run's measures by layer and overall, with intervals."""

import numpy as np
import pandas as pd

from latentgraph.analysis.report.bootstrap import interval, ratio, totals
from latentgraph.analysis.report.measured_run import Survey

MEASURES = {
    "readable": "Readings with at least one fact",
    "related": "Readings that name an entity of the claim",
    "leaking": "Readings that leak an in-context example",
    "identification": "Readings matched to their own claim",
    "identification_new": "The same, with the claim's own words left out",
    "identification_readable": "Readable readings matched to their own claim",
    "chance": "What a blind guess matches",
    "echo": "Facts made only of the claim's words",
    "prior": "Other facts that the controls give too",
    "new": "Other facts about an entity of the claim",
    "unrelated": "The remaining facts",
    "echo_words": "Words of a reading that are the claim's",
    "agreement": "Readings with the same label as the answer",
    "similarity": "Similarity to the previous layer",
    "to_answer": "Similarity to the answer",
}


def curves(survey: Survey, weights: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each measure and layer, and one for each measure over all readings."""
    by_layer, overall = [], []
    for name in MEASURES:
        known = ~np.isnan(survey.measures[name])
        sums, counts = totals(weights, survey.measures[name])
        table = _estimates(ratio(sums, counts), known.sum(axis=0))
        by_layer.append(table.assign(measure=name, layer=survey.layers))
        pooled = ratio(sums.sum(axis=1, keepdims=True), counts.sum(axis=1, keepdims=True))
        table = _estimates(pooled, known.any(axis=1).sum(keepdims=True))
        overall.append(table.assign(measure=name, readings=known.sum()))
    columns = ["value", "low", "high", "claims"]
    return (
        pd.concat(by_layer, ignore_index=True)[["measure", "layer", *columns]],
        pd.concat(overall, ignore_index=True)[["measure", *columns, "readings"]],
    )


def layer_table(curves: pd.DataFrame, phases: pd.DataFrame, depth: int | None) -> pd.DataFrame:
    """One row a layer. Depth is relative: 0 for the embeddings and 1 for the last block."""
    by_measure = {
        name: curves[curves["measure"] == name].reset_index(drop=True) for name in MEASURES
    }
    layers, similarity = by_measure["readable"]["layer"], by_measure["similarity"]
    first = {
        "layer": layers,
        "depth": layers / (depth or np.max(layers.to_numpy(), initial=1)),
        "claims": by_measure["readable"]["claims"],
        "readable": by_measure["readable"]["value"],
        "similarity": similarity["value"],
        "pairs": similarity["claims"],
    }
    return pd.DataFrame(first | dict(phases) | {k: t["value"] for k, t in by_measure.items()})


def matrix_table(survey: Survey) -> pd.DataFrame:
    sums, counts = totals(np.ones((1, len(survey.matrix)), np.float32), survey.matrix)
    index = pd.MultiIndex.from_product([survey.layers] * 2, names=["layer", "other"])
    columns = {"similarity": ratio(sums, counts).ravel(), "claims": counts.ravel().astype(int)}
    return pd.DataFrame(columns, index).reset_index()


def _estimates(estimates: np.ndarray, claims: np.ndarray) -> pd.DataFrame:
    low, high = interval(estimates, claims)
    return pd.DataFrame({"value": estimates[0], "low": low, "high": high, "claims": claims})
