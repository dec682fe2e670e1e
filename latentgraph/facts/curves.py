"""From the confidence of each answer by layer, to the facts and the text of each reading."""

import json
import re
from dataclasses import replace

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import LEAST_CONFIDENCE, Curve, Decoded, Fact, Output, Parsed
from latentgraph.facts.literals import parse

NEEDS_NO_QUOTES = re.compile(r"[\w .'’&-]+")


def check_threshold(threshold: float) -> None:
    if not LEAST_CONFIDENCE <= threshold <= 1:
        raise LatentGraphError(f"--min-confidence must be from {LEAST_CONFIDENCE} to 1.")


def read_curves(curves: tuple[Curve, ...], output: Output, threshold: float) -> Parsed:
    """The answers that reach the threshold in this output's layer, and the label in its text."""
    facts = []
    for curve in curves:
        confidence = dict(zip(curve.layers, curve.confidences, strict=True)).get(output.layer, 0)
        if confidence >= threshold:
            facts.append(_fact(curve, confidence))
    return Parsed("structured", parse(output.text).label, tuple(facts), unparsed=0)


def with_texts(decoded: Decoded, threshold: float) -> Decoded:
    """Writes each output's facts as its text, which is there for people to read."""
    outputs = []
    for output in decoded.outputs:
        parsed = read_curves(decoded.curves, output, threshold)
        literals = [fact.literal for fact in parsed.facts]
        text = " ∧ ".join(literals)
        if output.kind == "answer":
            text = json.dumps({"label": parsed.label, "facts": literals}, ensure_ascii=False)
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
