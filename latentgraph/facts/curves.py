"""From the confidence of each answer by layer, to the facts and the text of each reading."""

import json
import re
from dataclasses import replace

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import LEAST_CONFIDENCE, Curve, Decoded, Fact, Parsed
from latentgraph.facts.literals import parse

# An answer must be confident in this share of the layers. One that flickers is mostly wrong.
LASTING = 1 / 4
NEEDS_NO_QUOTES = re.compile(r"[\w .'’&-]+")


def check_threshold(threshold: float, called: str = "--min-confidence") -> None:
    if not LEAST_CONFIDENCE <= threshold <= 1:
        raise LatentGraphError(f"{called} must be from {LEAST_CONFIDENCE} to 1.")


def read_curves(decoded: Decoded, threshold: float) -> dict[int, Parsed]:
    """For each output's layer, the answers that are facts there, and the label in its text."""
    facts: dict[int, list[Fact]] = {output.layer: [] for output in decoded.outputs}
    readings = {output.layer for output in decoded.outputs if output.kind == "reading"}
    for curve in decoded.curves:
        by_layer = zip(curve.layers, curve.confidences, strict=True)
        confident = {n: value for n, value in by_layer if value >= threshold and n in facts}
        lasts = len(confident.keys() & readings) >= LASTING * len(readings)
        for layer, confidence in confident.items():
            if lasts or layer not in readings:
                facts[layer].append(_fact(curve, confidence))
    labels = {one.layer: parse(one.text).label for one in decoded.outputs if one.kind == "answer"}
    return {n: Parsed("structured", labels.get(n), tuple(found), 0) for n, found in facts.items()}


def with_texts(decoded: Decoded, threshold: float) -> Decoded:
    """Writes each output's facts as its text, which is there for people to read."""
    parsed, outputs = read_curves(decoded, threshold), []
    for output in decoded.outputs:
        label, facts = parsed[output.layer].label, parsed[output.layer].facts
        literals = [fact.literal for fact in facts]
        text = " ∧ ".join(literals)
        if output.kind == "answer":
            text = json.dumps({"label": label, "facts": literals}, ensure_ascii=False)
        outputs.append(replace(output, text=text))
    return replace(decoded, outputs=tuple(outputs))


def _fact(curve: Curve, confidence: float) -> Fact:
    unary = curve.relation == "is"
    predicate = f"is {curve.object}" if unary else curve.relation
    names = [curve.subject] if unary else [curve.subject, curve.object]
    arguments = ", ".join(
        name if NEEDS_NO_QUOTES.fullmatch(name) else f'"{name}"' for name in names
    )
    literal = f"{predicate.title().replace(' ', '')}({arguments})"
    triple = curve.subject, curve.relation, curve.object
    return Fact(*triple, False, literal, unary, confidence=confidence, stated=curve.stated)
