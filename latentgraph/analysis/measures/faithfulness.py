"""What each reading says of its claim, measured with no ground truth."""

from collections import Counter

from latentgraph.analysis.measures.claim_graphs import Edge, Pool, Values
from latentgraph.analysis.measures.identification import reading_terms
from latentgraph.analysis.measures.terms import is_echo, terms

KINDS = ("echo", "prior", "new", "unrelated")  # each fact is of the first kind that fits


def readable(pool: Pool) -> Values:
    return [bool(reading.facts) for reading in pool.readings]


def related(pool: Pool) -> Values:
    return [any(fact.in_claim for fact in reading.facts) for reading in pool.readings]


def leaking(pool: Pool) -> Values:
    leaks = pool.run.found_by("leakage")
    return [(reading.claim.id, reading.layer) in leaks for reading in pool.readings]


def agreement(pool: Pool) -> Values:
    return [None if c.label is None else c.labels[at] == c.label for c, at, _ in pool.readings]


def echo_words(pool: Pool) -> Values:
    pairs = zip(pool.once(reading_terms), pool.readings, strict=True)
    return [len(said & terms(r.claim.text)) / len(said) if said else None for said, r in pairs]


def echo(pool: Pool) -> Values:
    return _share(pool, "echo")


def prior(pool: Pool) -> Values:
    return _share(pool, "prior")


def new(pool: Pool) -> Values:
    return _share(pool, "new")


def unrelated(pool: Pool) -> Values:
    return _share(pool, "unrelated")


def _share(pool: Pool, kind: str) -> Values:
    return [kinds[kind] / kinds.total() if kinds else None for kinds in pool.once(_kinds)]


def _kinds(pool: Pool) -> list[Counter[str]]:
    return [Counter(_kind(fact, r.claim.text) for fact in r.facts) for r in pool.readings]


def _kind(edge: Edge, claim: str) -> str:
    if is_echo(edge, claim):
        return "echo"
    if edge.prior:
        return "prior"
    return "new" if edge.in_claim else "unrelated"
