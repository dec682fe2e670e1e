"""How well a model can be read by the method `entities`, measured against known facts."""

import logging
import random
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd
from tqdm import tqdm

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.names import key
from latentgraph.core.records import Claim, Decoded, Run
from latentgraph.facts.curves import read_curves
from latentgraph.facts.forms import same_name
from latentgraph.files.known_facts import read_known_facts
from latentgraph.ingest.settings import Settings, checked_settings, open_method
from latentgraph.methods.entities.questions import KNOWN_FACTS, read_questions

if TYPE_CHECKING:
    from latentgraph.methods.entities.method import Entities

log = logging.getLogger(__name__)

# They say nothing about their subject, so that no answer can come from the sentence.
SENTENCES = (
    "{} is mentioned in the report.",
    "Yesterday we read about {}.",
    "Few people have heard of {}.",
    "The article on {} was short.",
    "It is said that {} is well known.",
    "Nobody asked about {} last year.",
)
BINS = [0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]


@dataclass(frozen=True)
class Validation:
    summary: pd.DataFrame  # measure, value, out_of, meaning
    relations: pd.DataFrame  # relation, facts, known, read, precision, recall
    layers: pd.DataFrame  # layer, read, precision, recall
    calibration: pd.DataFrame  # low, high, edges, confidence, precision


def validate(
    path: str | Path | None = None,
    *,
    sample: int = 200,
    invented: int = 40,
    seed: int = 0,
    progress: bool = True,
    **settings: Unpack[Settings],
) -> Validation:
    """Measures how well the method `entities` reads a model. It needs no store.

    Each fact's subject is set in a neutral sentence and read as a claim would be.

    Args:
        path: A table of true facts, with the columns subject, relation and object. Default: a
            built-in set of well-known ones.
        sample: The most subjects to read. A larger file is sampled at random.
        invented: How many invented names to read too. They should get no relation.
        seed: For the sample and the invented names.
        progress: Show a progress bar.
        **settings: As for `ingest_claims`, such as `model`, `questions` and `min_confidence`.

    Returns:
        The tables `summary`, `relations`, `layers` and `calibration`.
    """
    chosen = checked_settings(settings)
    if chosen.setdefault("method", "entities") != "entities":
        raise LatentGraphError("Only the method entities can be validated.")
    if sample < 1 or invented < 0:
        raise LatentGraphError("--sample must be at least 1, and --invented at least 0.")
    facts = _asked_about(read_known_facts(path or KNOWN_FACTS), chosen)
    subjects = facts["subject"].drop_duplicates().sample(frac=1, random_state=seed).head(sample)
    facts = facts[facts["subject"].isin(subjects)]
    method: Entities = open_method(chosen, "validation")  # type: ignore[assignment]
    strangers = invented_names(invented, seed)
    claims = [in_a_sentence(name) for name in [*subjects, *strangers]]
    read = tqdm(method.read(claims), total=len(claims), unit="name", disable=not progress)
    edges = relation_edges(method.run, zip([*subjects, *strangers], read, strict=True))
    return scored(facts, typed_answers(method, facts), edges, strangers, method.layers)


def _asked_about(facts: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    relations = [one.relation for one in read_questions(settings.get("questions"))]
    asked = facts["relation"].isin(relations)
    if not asked.any():
        raise LatentGraphError(
            f"No fact has a relation that the questions ask for: {', '.join(relations)}. "
            "Give a file of such facts, or other --questions."
        )
    if others := sorted(set(facts["relation"][~asked])):
        log.warning("No question asks for these relations: %s.", ", ".join(others))
    return facts[asked]


def in_a_sentence(name: str) -> Claim:
    return Claim(SENTENCES[zlib.crc32(name.encode()) % len(SENTENCES)].format(name))


def invented_names(count: int, seed: int) -> list[str]:
    """Of one word, like a place's, and of two, like a person's."""
    draw = random.Random(seed)
    onsets = [
        "b",
        "br",
        "d",
        "dr",
        "f",
        "g",
        "k",
        "l",
        "m",
        "n",
        "p",
        "r",
        "s",
        "t",
        "th",
        "v",
        "z",
    ]

    def word() -> str:
        syllables = (draw.choice(onsets) + draw.choice("aeiou") for _ in range(draw.randint(2, 3)))
        return "".join(syllables).title() + draw.choice(["n", "l", "r", "th", "x", "sk", "m", "nd"])

    return [" ".join(word() for _ in range(1 + number % 2)) for number in range(count)]


def relation_edges(run: Run, read: Iterable[tuple[str, Decoded]]) -> pd.DataFrame:
    """What each layer's reading says of each name, kinds aside."""
    assert run.min_confidence and run.layers
    edges = [
        (name, fact.relation, fact.object, layer, fact.confidence)
        for name, decoded in read
        for layer, parsed in read_curves(decoded, run.min_confidence).items()
        for fact in parsed.facts
        if layer in run.layers and not fact.unary and key(fact.subject) == key(name)
    ]
    return pd.DataFrame(edges, columns=["subject", "relation", "object", "layer", "confidence"])


def typed_answers(method: "Entities", facts: pd.DataFrame) -> pd.DataFrame:
    """The model's best answer to each fact's question with the name typed in, however unsure."""
    questions = {question.relation: question for question in method.questions}
    pairs = sorted(set(zip(facts["relation"], facts["subject"], strict=True)))
    asked = [method.asker.typed(questions[relation], subject) for relation, subject in pairs]
    rows = [
        (subject, relation, answer)
        for (relation, subject), answers in zip(pairs, method.asker.answers(asked), strict=True)
        for answer in answers
    ]
    return pd.DataFrame(rows, columns=["subject", "relation", "object"])


def scored(
    facts: pd.DataFrame,
    typed: pd.DataFrame,
    edges: pd.DataFrame,
    strangers: list[str],
    layers: Iterable[int],
) -> Validation:
    """Whole answers are compared. Edges of a relation that `facts` lacks are not judged."""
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
        recall = len(found & known) / len(known) if known else float("nan")
        return {"read": len(distinct), "precision": distinct["right"].mean(), "recall": recall}

    fooled = edges["subject"][edges["subject"].isin(strangers)].nunique()
    edges, typed = judged(edges), judged(typed)
    known = set(typed["pair"][typed["right"]])
    relations = []
    for relation, count in facts["relation"].value_counts().sort_index().items():
        own = {pair for pair in known if pair[1] == relation}
        found = scores(edges[edges["relation"] == relation], own)
        relations.append({"relation": relation, "facts": count, "known": len(own), **found})
    by_layer = [{"layer": n, **scores(edges[edges["layer"] == n], known)} for n in layers]
    calibration, overall = _calibration(edges), scores(edges, known)
    gaps = (calibration["confidence"] - calibration["precision"]).abs()
    error = (gaps * calibration["edges"]).sum() / len(edges) if len(edges) else None
    summary = [
        ("precision", overall["precision"], overall["read"], "Distinct facts read that are true"),
        ("recall", overall["recall"], len(known), "Facts given for the typed name that are read"),
        (
            "edge_precision",
            edges["right"].mean(),
            len(edges),
            "Facts that are true, layer by layer",
        ),
        ("calibration_error", error, len(edges), "Mean gap between confidence and precision"),
        (
            "invented",
            fooled / len(strangers) if strangers else None,
            len(strangers),
            "Invented names that get a relation",
        ),
    ]
    return Validation(
        pd.DataFrame(summary, columns=["measure", "value", "out_of", "meaning"]),
        pd.DataFrame(relations),
        pd.DataFrame(by_layer),
        calibration,
    )


def _calibration(edges: pd.DataFrame) -> pd.DataFrame:
    bins = edges.groupby(pd.cut(edges["confidence"].astype(float), BINS), observed=True)
    rows = [
        (bin.left, bin.right, len(some), some["confidence"].mean(), some["right"].mean())
        for bin, some in bins
    ]
    return pd.DataFrame(rows, columns=["low", "high", "edges", "confidence", "precision"])
