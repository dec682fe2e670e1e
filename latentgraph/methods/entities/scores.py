"""A model's answers against known facts: precision, recall and calibration."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from latentgraph.facts.forms import same_name

BINS = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
MEANINGS = {
    "precision": "Distinct facts that are true",
    "edge_precision": "The same, counted once for each layer",
    "recall": "True facts that are read, of those that the model gives for the typed name",
    "confident_recall": "The same, of those that it gives with enough confidence",
    "calibration_error": "Mean gap between an answer's confidence and how often it is true",
    "invented": "Invented names that get a relation",
}


@dataclass(frozen=True)
class Validation:
    summary: pd.DataFrame  # measure, value, out_of, meaning
    relations: pd.DataFrame  # relation, facts, known, read, precision, recall
    layers: pd.DataFrame  # layer, read, precision, recall
    calibration: pd.DataFrame  # low, high, answers, confidence, precision


def scored(
    facts: pd.DataFrame,
    typed: pd.DataFrame,
    answers: pd.DataFrame,
    strangers: list[str],
    layers: Iterable[int],
) -> Validation:
    """Whole answers are compared. Those for a relation that `facts` lacks are not judged."""
    truth = facts.groupby(["subject", "relation"])["object"].agg(list).to_dict()

    def judged(answers: pd.DataFrame) -> pd.DataFrame:
        answers = answers.assign(pair=[*zip(answers["subject"], answers["relation"], strict=True)])
        answers = answers.loc[[pair in truth for pair in answers["pair"]]]
        found = zip(answers["pair"], answers["object"], strict=True)
        right = [any(same_name(answer, one) for one in truth[pair]) for pair, answer in found]
        return answers.assign(right=pd.Series(right, answers.index, dtype=bool))

    def scores(some: pd.DataFrame, known: set[tuple[str, str]]) -> dict[str, float]:
        distinct = some.drop_duplicates(["subject", "relation", "object"])
        found = set(distinct["pair"][distinct["right"]])
        recall = _share(len(found & known), len(known))
        return {"read": len(distinct), "precision": distinct["right"].mean(), "recall": recall}

    is_edge = answers["is_edge"].astype(bool)
    fooled = answers["subject"][is_edge & answers["subject"].isin(strangers)].nunique()
    edges, answers, typed = judged(answers[is_edge]), judged(answers), judged(typed)
    sure = set(typed["pair"][typed["right"] & typed["is_confident"].astype(bool)])
    known = set(typed["pair"][typed["right"]])
    relations = []
    for relation, count in facts["relation"].value_counts().sort_index().items():
        own = {pair for pair in known if pair[1] == relation}
        found = scores(edges[edges["relation"] == relation], own)
        relations.append({"relation": relation, "facts": count, "known": len(own), **found})
    by_layer = [{"layer": n, **scores(edges[edges["layer"] == n], known)} for n in layers]
    calibration, overall = _calibration(answers), scores(edges, known)
    gaps = (calibration["confidence"] - calibration["precision"]).abs() * calibration["answers"]
    measured = {
        "precision": (overall["precision"], overall["read"]),
        "edge_precision": (edges["right"].mean(), len(edges)),
        "recall": (overall["recall"], len(known)),
        "confident_recall": (scores(edges, sure)["recall"], len(sure)),
        "calibration_error": (_share(gaps.sum(), len(answers)), len(answers)),
        "invented": (_share(fooled, len(strangers)), len(strangers)),
    }
    summary = [(name, *measured[name], meaning) for name, meaning in MEANINGS.items()]
    return Validation(
        pd.DataFrame(summary, columns=["measure", "value", "out_of", "meaning"]),
        pd.DataFrame(relations),
        pd.DataFrame(by_layer),
        calibration,
    )


def _share(part: float, whole: int) -> float:
    return part / whole if whole else float("nan")


def _calibration(answers: pd.DataFrame) -> pd.DataFrame:
    bins = pd.cut(answers["confidence"].astype(float), BINS, include_lowest=True, labels=False)
    rows = [
        (*BINS[number : number + 2], len(some), some["confidence"].mean(), some["right"].mean())
        for number, some in answers.groupby(bins)
    ]
    return pd.DataFrame(rows, columns=["low", "high", "answers", "confidence", "precision"])
