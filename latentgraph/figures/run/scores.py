"""Tables for a paper, of one run or several."""

import pandas as pd

from latentgraph.analysis.report.report import Report, side_by_side
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.run.reports import Reports, has, listed

BY_CLASS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
VERDICT_COLUMNS = {
    (metric, label): (title, heading)
    for metric, title in BY_CLASS.items()
    for label, heading in {"true": "true", "false": "false", "weighted": "avg"}.items()
} | {
    ("roc_auc", "labels"): ("ROC AUC", "label"),
    ("roc_auc", "probability"): ("ROC AUC", "prob."),
    ("accuracy", "all"): ("", "Acc."),
}
TRUST_COLUMNS = {
    "readable": ("Readings", "readable"),
    "related": ("Readings", "related"),
    "leaking": ("Readings", "leaking"),
    "identification": ("Identification", "all words"),
    "identification_new": ("Identification", "no echo"),
    "chance": ("Identification", "chance"),
    "echo": ("Facts", "echo"),
    "prior": ("Facts", "prior"),
    "new": ("Facts", "new"),
}


def metrics(reports: Reports) -> pd.DataFrame:
    """The paper's Table 1, with each run's baseline under it."""
    return _table([row for report in listed(reports) for row in _verdicts(report)])


def trust(reports: Reports) -> pd.DataFrame:
    return _table([_trust(report) for report in listed(reports)])


def onsets(reports: Reports) -> pd.DataFrame:
    each = listed(reports)
    return each[0].onsets if len(each) == 1 else side_by_side(each)["onsets"]


def _verdicts(report: Report) -> list[dict]:
    found = report.metrics.set_index(["metric", "label"])
    row, baseline = (
        {("", "Run"): title}
        | {
            heading: found[column].get(name, float("nan"))
            for name, heading in VERDICT_COLUMNS.items()
        }
        for title, column in [(report.run.name, "value"), ("(baseline)", "baseline")]
    )
    for label in ("true", "false"):
        mean, sd = (found[column].get(("self_consistency", label)) for column in ("value", "sd"))
        parts = [f"{value:.2f}" for value in (mean, sd) if pd.notna(value)]
        row["Self-consistency", label] = " ± ".join(parts) or None
    return [row, baseline] if found["baseline"].count() else [row]


def _trust(report: Report) -> dict:
    found = report.summary.set_index("measure")["value"]
    row = {("", "Run"): report.run.name, ("", "Claims"): len(report.claims)}
    return row | {heading: found[name] for name, heading in TRUST_COLUMNS.items()}


def _table(rows: list[dict]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.set_axis(pd.MultiIndex.from_tuples(table.columns), axis=1)


METRICS = Exhibit(
    "Verdicts",
    "The unpatched answers against the gold labels. Self-consistency is the share of a claim's "
    "layers with the answer's label, as mean ± standard deviation, by that label. The "
    "baseline always answers the commoner gold label.",
    table=metrics,
    applies=has("metrics", "claims"),
    needs="answers with labels",
    section="Verdicts",
)
TRUST = Exhibit(
    "Faithfulness",
    "Shares of all readings, and of the facts of readable readings, over all layers.",
    table=trust,
    applies=has("layers", "claims"),
    needs="readings",
    section="Faithfulness",
)
ONSETS = Exhibit(
    "Onsets",
    "Where each relation's facts arrive. Onset is the median of their first layers, and half of "
    "them arrive between early and late. Confidence is the median of their peaks. The relation "
    "“is” gives a mention's kind.",
    table=onsets,
    applies=has("onsets", "facts"),
    needs="facts of the method `entities`",
)
