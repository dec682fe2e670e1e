"""One pass over a run, which turns its graphs into numbers. The tables are means of these."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentgraph.analysis.measures.claim_graphs import History, pools
from latentgraph.analysis.measures.faithfulness import faithfulness
from latentgraph.analysis.measures.similarity import similarities
from latentgraph.analysis.queries import query
from latentgraph.analysis.report.controls import control_rows
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Control, Run
from latentgraph.store import Store

MOST_LAYERS = 256
Shares = dict[tuple[str, int, str], list[float]]  # of attention, by prompt, layer and part


@dataclass(frozen=True)
class Survey:
    """Arrays have a row for each claim, and are missing where a claim has no such value."""

    layers: np.ndarray
    measures: dict[str, np.ndarray]  # [claims, layers]
    matrix: np.ndarray  # [claims, layers, layers]: Equation 3
    answers: pd.DataFrame  # answered, answer, p_true
    controls: pd.DataFrame  # one row for each control and claim
    attention: pd.DataFrame  # prompt, layer, part, share, claims


def survey(
    store: Store, run: Run, ids: list[str], controls: list[Control], hide_prior: bool
) -> Survey:
    readings, control_tables, answers, matrices = [], [], [], []
    attention: Shares = defaultdict(list)
    for pool in pools(store, run.name, ids, hide_prior):
        readings.append(_reading_rows(pool))
        control_tables.append(control_rows(pool, controls))
        for history in pool:
            answers.append((history.answer is not None, history.label, history.p_true))
            matrices.append((list(history.graphs), _similarities(history)))
            _add_attention(attention, history)
    rows = pd.concat(readings, ignore_index=True)
    layers = np.unique(rows["layer"]).astype(int)
    _check_layers(len(layers))
    leaks = query("leakage", {"hide_prior": hide_prior}, store=store, run=run.name)
    leaking = set(zip(leaks["claim_id"], leaks["layer"], strict=True))
    rows["leaking"] = [cell in leaking for cell in zip(rows.claim_id, rows.layer, strict=True)]
    measures = _spread(rows, ids, layers)
    matrix, measures["to_answer"] = _stack(matrices, layers)
    measures["similarity"] = np.full((len(ids), len(layers)), np.nan)
    measures["similarity"][:, 1:] = np.diagonal(matrix, -1, 1, 2).astype(float).round(5)
    answer_types = {"answered": bool, "answer": "boolean", "p_true": float}
    return Survey(
        layers,
        measures,
        matrix,
        pd.DataFrame(answers, columns=list(answer_types)).astype(answer_types),
        pd.concat(control_tables, ignore_index=True),
        _attention_table(attention),
    )


def _check_layers(count: int) -> None:
    if count > MOST_LAYERS:
        raise LatentGraphError(
            f"The run has {count:,} layers, and a report takes {MOST_LAYERS}. Make a run of fewer."
        )


def _reading_rows(pool: list[History]) -> pd.DataFrame:
    cells = [(owner, h, layer) for owner, h in enumerate(pool) for layer in h.graphs]
    graphs = [history.graphs[layer] for _, history, layer in cells]
    return faithfulness(pool, graphs, [owner for owner, _, _ in cells]).assign(
        claim_id=[history.id for _, history, _ in cells],
        layer=[layer for _, _, layer in cells],
        agreement=[
            np.nan if history.label is None else float(history.labels[layer] == history.label)
            for _, history, layer in cells
        ],
    )


def _similarities(history: History) -> np.ndarray:
    """[layers, layers + 1]: the last column is the answer."""
    _check_layers(len(history.graphs))
    return similarities([*history.graphs.values(), history.answer or []])[:-1].astype(np.float32)


def _spread(rows: pd.DataFrame, ids: list[str], layers: np.ndarray) -> dict[str, np.ndarray]:
    cells = pd.Index(ids).get_indexer(rows["claim_id"]), np.searchsorted(layers, rows["layer"])
    measures = {}
    for name, values in rows.drop(columns=["claim_id", "layer"]).items():
        measures[name] = np.full((len(ids), len(layers)), np.nan)
        measures[name][cells] = values
    return measures


def _stack(
    matrices: list[tuple[list[int], np.ndarray]], layers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Imported claims need not have the same layers."""
    stacked = np.full((len(matrices), len(layers), len(layers) + 1), np.nan, np.float32)
    for whole, (own, matrix) in zip(stacked, matrices, strict=True):
        places = np.searchsorted(layers, own)
        whole[np.ix_(places, np.append(places, len(layers)))] = matrix
    return stacked[:, :, :-1], stacked[:, :, -1]


def _add_attention(shares: Shares, history: History) -> None:
    for record in history.attention:
        for part, share in zip(record.parts, record.shares, strict=True):
            shares[record.prompt, record.layer, part].append(share)


def _attention_table(shares: Shares) -> pd.DataFrame:
    rows = [(*cell, np.mean(values), len(values)) for cell, values in shares.items()]
    table = pd.DataFrame(rows, columns=["prompt", "layer", "part", "share", "claims"])
    return table.sort_values(["prompt", "layer"], kind="stable", ignore_index=True)
