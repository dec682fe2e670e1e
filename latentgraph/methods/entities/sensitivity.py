"""A quick trial of whether a model can be read at all. `latentgraph validate` is the long one."""

import csv

import torch
from torch import Tensor

from latentgraph.core.names import key
from latentgraph.core.records import DEFAULT_CONFIDENCE
from latentgraph.methods.entities.asking import Asker
from latentgraph.methods.entities.prompts import mention_states
from latentgraph.methods.entities.questions import KNOWN_FACTS, read_questions

RELATIONS, FACTS_OF_EACH = ("country", "nationality"), 8
DEPTHS = (0.35, 0.5, 0.65, 0.8)


def sensitivity(asker: Asker) -> float:
    """The share of a few very well-known facts that are read from the model's states."""

    def measure(_: str) -> dict[str, Tensor]:
        read = [found for relation in RELATIONS for found in _are_read(asker, relation)]
        return {"share": torch.tensor(read).float().mean()}

    return asker.calibrations.kept("sensitivity", measure)["share"].item()


def _are_read(asker: Asker, relation: str) -> list[bool]:
    [question] = [one for one in read_questions() if one.relation == relation]
    rows = csv.reader(KNOWN_FACTS.read_text(encoding="utf-8").splitlines())
    facts = [(subject, answer) for subject, of, answer in rows if of == relation][:FACTS_OF_EACH]
    layers = sorted({round(depth * asker.model.depth) for depth in DEPTHS})
    states = mention_states(asker.source, [(name, [(0, len(name))]) for name, _ in facts])
    standardised = asker.calibrations[question].standardised
    all_asked = [
        asker.pinned(question, name, standardised(of_name[layers], layers))
        for (name, _), [of_name] in zip(facts, states, strict=True)
    ]
    return [
        any(key(one) == key(answer) and max(found[one]) >= DEFAULT_CONFIDENCE for one in found)
        for (_, answer), found in zip(facts, asker.answers(all_asked), strict=True)
    ]
