"""Runs like those of the method `entities`, with curves made by hand or from a seed."""

import random

from latentgraph.core.records import Claim, Curve, Decoded, Output, Question, Run
from latentgraph.facts.curves import with_texts
from latentgraph.facts.graph import claim_graph
from latentgraph.methods.prompts import read_prompts
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claims

DEPTH = 7
LAYERS = tuple(range(DEPTH + 1))
ANSWER = DEPTH + 1
QUESTION = Question("country", "Country of each place:", (("Oslo", "Norway"),), cues=("in",))


def curve(subject, relation, object, confidences, stated=None):
    """`confidences` has one value for each layer, and then perhaps the answer's."""
    layers = (*LAYERS, ANSWER)[: len(confidences)]
    return Curve(subject, relation, object, layers, tuple(map(float, confidences)), stated)


def held(one):
    """By layer, the confidences that make facts in readings: a quarter of the layers must agree."""
    by_layer = zip(one.layers, one.confidences, strict=True)
    confident = {layer: value for layer, value in by_layer if value >= 0.5 and layer != ANSWER}
    return confident if len(confident) >= 2 else {}


def claim_with(text, *curves, threshold=0.5):
    answer = Output(ANSWER, '{"label": true', "answer", p_true=0.75)
    outputs = (*(Output(layer, "") for layer in LAYERS), answer)
    return with_texts(Decoded(Claim(text), outputs, curves=curves), threshold)


def store_run(store, claims, name="curves", threshold=0.5, **settings):
    run = Run(name, read_prompts(), "entities", model="by hand", depth=DEPTH, layers=LAYERS,
              questions=(QUESTION,), min_confidence=threshold, **settings)  # fmt: skip
    start_run(store, run)
    write_claims(store, name, (claim_graph(run, one) for one in claims))
    return run


def lodz(threshold=0.5):
    return claim_with(
        "Lodz is in Peru.",
        curve("Lodz", "is", "City", [0.1, 0.6, 0.7, 0.8, 0.9, 0.9, 0.9, 0.9, 0.95]),
        curve("Lodz", "country", "Poland", [0, 0, 0.2, 0.55, 0.6, 0.8, 0.85, 0.6, 0.99], "Peru"),
        curve("Lodz", "country", "Russia", [0, 0.1, 0.3, 0.2, 0, 0, 0, 0], "Peru"),
        curve("Peru", "capital", "Lima", [0, 0, 0, 0, 0.1, 0.2, 0.4, 0.3, 0.9]),
        threshold=threshold,
    )


def random_claims(count=30, threshold=0.5):
    """Few distinct confidences, so that there are ties, and values right at the threshold."""
    rng = random.Random(0)
    for number in range(count):
        curves = []
        for subject in ("Lodz", "Kyoto"):
            for relation in ("country", "language"):
                stated = rng.choice([None, "Peru", "the PERU", "Chad"])
                for object in rng.sample(["Peru", "Poland", "Japan", "Mali"], rng.randint(0, 3)):
                    values = rng.choices([0.1, 0.5, 0.7, 0.9], [12, 1, 1, 1], k=ANSWER + 1)
                    curves.append(curve(subject, relation, object, values, stated))
        yield claim_with(f"Claim {number} on Lodz and Kyoto.", *curves, threshold=threshold)
