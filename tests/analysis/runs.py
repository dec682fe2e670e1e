"""Small runs whose readings a test writes out."""

import json
from dataclasses import replace

from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.facts.graph import claim_graph
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claims
from tests.generated import generated_run

PROSE = "I cannot say."


def word(number):
    """A different made-up word for each number, with no ending that a stemmer would cut."""
    return "Z" + "".join("bcfghjklmn"[int(digit)] + "a" for digit in str(number))


def said(*literals, label=True):
    return json.dumps({"label": label, "facts": list(literals)}, ensure_ascii=False)


def decoded(text, readings, answer=None, gold=None, p_true=None, attention=()):
    by_layer = readings if isinstance(readings, dict) else dict(enumerate(readings))
    outputs = [Output(layer, reading) for layer, reading in by_layer.items()]
    if answer is not None:
        outputs.append(Output(max(by_layer, default=0) + 1, answer, "answer", p_true=p_true))
    return Decoded(Claim(text, gold), tuple(outputs), attention=attention)


def write(store, claims, name="run", depth=None):
    run = replace(generated_run(name), depth=depth)
    start_run(store, run)
    write_claims(store, name, [claim_graph(run, one) for one in claims])
