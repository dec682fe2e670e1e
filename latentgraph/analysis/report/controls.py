"""The same measures for what the decoder writes with no claim in its prompt."""

from collections import Counter
from functools import lru_cache

import pandas as pd

from latentgraph.analysis.measures.catalogue import MEASURES
from latentgraph.analysis.measures.claim_graphs import Edge, Graph, Pool, Reading
from latentgraph.core.names import fact_key
from latentgraph.core.records import Control, Fact
from latentgraph.facts.forms import names_the_claim
from latentgraph.facts.literals import parse

CONTROL_MEASURES = ["readable", "related", "identification", "identification_new", "chance"]


def control_rows(pool: Pool, controls: list[Control]) -> pd.DataFrame:
    """A random vector is scored against the claim that gave its norm; the rest against all."""
    claims = {claim.id: claim for claim in pool.claims}
    pairs = [(c, claims[c.claim]) for c in controls if c.claim in claims]
    pairs += [(c, claim) for c in controls if c.claim is None for claim in pool.claims]
    readings = [Reading(claim, c.layer or 0, _graph(c, claim.text)) for c, claim in pairs]
    scored = Pool(pool.run, pool.claims, readings)
    table = pd.DataFrame({n: scored.values(MEASURES[n]) for n in CONTROL_MEASURES}, dtype=float)
    return table.assign(kind=[control.kind for control, _ in pairs])


def controls_table(rows: pd.DataFrame, controls: list[Control]) -> pd.DataFrame:
    table = rows.groupby("kind", as_index=False)[CONTROL_MEASURES].mean()
    table.insert(1, "controls", table["kind"].map(Counter(c.kind for c in controls)))
    return table


def prior_table(controls: list[Control]) -> pd.DataFrame:
    """The facts that the controls give, the most frequent first."""
    given = [_facts(control) for control in controls]
    spelt = {key: fact for facts in reversed(given) for key, fact in facts.items()}
    counts = Counter(key for facts in given for key in facts).most_common()
    names = ["subject", "relation", "object", "negated", "literal"]
    rows = [[*(getattr(spelt[key], name) for name in names), count] for key, count in counts]
    return pd.DataFrame(rows, columns=[*names, "controls"])


def _graph(control: Control, claim: str) -> Graph:
    def edge(fact: Fact) -> Edge:
        named = names_the_claim(fact.subject, fact.object, fact.unary, claim)
        return Edge(fact.subject, fact.relation, fact.object, fact.negated, fact.extra, named)

    return [edge(fact) for fact in _facts(control).values()]


@lru_cache(maxsize=1024)
def _facts(control: Control) -> dict[str, Fact]:
    return {fact_key(fact): fact for fact in parse(control.text, control.cut_off).facts}
