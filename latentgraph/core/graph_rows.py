"""One claim's graph as flat rows. Each field is stored as the property of the same name."""

from dataclasses import dataclass
from typing import Literal

from latentgraph.core.records import Decoded, Status

Origin = Literal["claim", "example", "placeholder", "model"]


@dataclass(frozen=True)
class ReadingRow:
    layer: int
    kind: Literal["reading", "answer"]
    status: Status
    label: bool | None
    p_true: float | None
    probability: float | None  # of the label that it wrote
    text: str
    cut_off: bool
    unparsed: int
    facts: int  # distinct ones
    prose_examples: tuple[str, ...]  # example names that the text has and its facts do not
    # The focus is described here, so that comparing two layers reads two nodes and no edge.
    focus: str | None = None
    focus_origin: Origin | None = None
    focus_forms: tuple[str, ...] = ()  # its plain name, then its short forms and acronyms
    focus_types: tuple[str, ...] = ()
    focus_relations: tuple[str, ...] = ()
    focus_facts: tuple[str, ...] = ()  # each as `relation:object`, with the object's plain name
    subjects: tuple[str, ...] = ()  # the plain names of all its subjects


@dataclass(frozen=True)
class EntityRow:
    key: str
    name: str  # its most frequent spelling
    property: bool  # the object of a unary fact, and the subject of none
    in_claim: bool
    plain: str  # the key without accents and punctuation
    short_forms: tuple[str, ...]  # plain names that would name it too
    acronyms: tuple[str, ...]
    example: str | None  # the name from a prompt's example that it repeats
    example_prompts: tuple[str, ...]  # those that show that name: source, target or both
    common: bool  # that name is an everyday object of facts, as a country's is


@dataclass(frozen=True)
class FactRow:
    source: str  # the keys of its entities, which become the ends of the edge
    target: str
    layer: int
    relation: str
    negated: bool
    literal: str
    key: str
    atom: str  # the key without the negation
    unary: bool
    in_claim: bool  # the claim names its subject, or an object that is no property
    extra: tuple[str, ...]
    position: int  # among the reading's distinct facts, from 0
    confidence: float | None = None  # of the question's answer, under the method `entities`
    stated: str | None = None  # the object that the claim itself gives, if it gives one
    # False if it can never be prior, True if the prompts show it to be, else left to the store.
    prior: bool | None = False


@dataclass(frozen=True)
class ClaimGraph:
    decoded: Decoded
    readings: tuple[ReadingRow, ...]
    entities: tuple[EntityRow, ...]
    facts: tuple[FactRow, ...]
