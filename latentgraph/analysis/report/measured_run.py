"""One pass over a run, which turns its graphs into numbers. The tables are means of these."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentgraph import cypher
from latentgraph.analysis.measures.catalogue import MEASURES
from latentgraph.analysis.measures.claim_graphs import ClaimGraphs, StoredRun, pools
from latentgraph.analysis.measures.similarity import layer_matrices
from latentgraph.analysis.report.controls import control_rows
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Control, Run
from latentgraph.store import Store

MOST_LAYERS = 256
Shares = dict[tuple[str, int, str], list[float]]  # of attention, by prompt, layer and part


@dataclass(frozen=True)
class MeasuredRun:
    """Arrays have a row for each claim, and are missing where a claim has no such value."""

    layers: np.ndarray
    measures: dict[str, np.ndarray]  # [claims, layers]
    matrix: np.ndarray  # [claims, layers, layers]: Equation 3
    answers: pd.DataFrame  # answered, answer, p_true
    controls: pd.DataFrame  # one row for each control and claim
    attention: pd.DataFrame  # prompt, layer, part, share, claims


def measure_run(
    store: Store, run: Run, ids: list[str], controls: list[Control], hide_prior: bool
) -> MeasuredRun:
    layers = _layers(store, run.name, ids)
    measures = {name: np.full((len(ids), len(layers)), np.nan) for name in MEASURES}
    matrix = np.full((len(ids), len(layers), len(layers)), np.nan, np.float32)
    rows = {claim_id: row for row, claim_id in enumerate(ids)}
    control_tables, answers = [], []
    attention: Shares = defaultdict(list)
    from_curves = run.min_confidence is not None
    stored = StoredRun(store, run.name, layers, hide_prior, from_curves)
    for pool in pools(stored, ids):
        cells = [rows[r.claim.id] * len(layers) + layers.index(r.layer) for r in pool.readings]
        for name, measure in MEASURES.items():
            values = np.array(pool.values(measure), float)
            if values.shape != (len(cells),):
                raise ValueError(f"The measure {name} must give one value for each reading.")
            measures[name].flat[cells] = values
        control_tables.append(control_rows(pool, controls))
        for claim in pool.claims:
            answers.append((claim.answer is not None, claim.label, claim.p_true))
            matrix[rows[claim.id]] = pool.once(layer_matrices)[claim.id][:, :-1]
            _add_attention(attention, claim)
    answer_types = {"answered": bool, "answer": "boolean", "p_true": float}
    return MeasuredRun(
        np.array(layers, int),
        measures,
        matrix,
        pd.DataFrame(answers, columns=list(answer_types)).astype(answer_types),
        pd.concat(control_tables, ignore_index=True),
        _attention_table(attention),
    )


def _layers(store: Store, run: str, ids: list[str]) -> list[int]:
    layers = store.read(cypher.text("report/layers"), {"run": run, "ids": ids})["layer"].tolist()
    if len(layers) > MOST_LAYERS:
        raise LatentGraphError(
            f"The run has {len(layers):,} layers, and a report takes {MOST_LAYERS}. "
            "Make a run of fewer."
        )
    return sorted(layers)


def _add_attention(shares: Shares, claim: ClaimGraphs) -> None:
    for record in claim.attention:
        for part, share in zip(record.parts, record.shares, strict=True):
            shares[record.prompt, record.layer, part].append(share)


def _attention_table(shares: Shares) -> pd.DataFrame:
    rows = [(*cell, np.mean(values), len(values)) for cell, values in shares.items()]
    table = pd.DataFrame(rows, columns=["prompt", "layer", "part", "share", "claims"])
    return table.sort_values(["prompt", "layer"], kind="stable", ignore_index=True)
