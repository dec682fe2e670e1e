"""Which facts are the decoder's prior: those that it writes whatever the claim.

A fact about an entity of the claim never is. Any other is, on one of three kinds of evidence:

1. It comes from the prompts. One claim's text shows that, so it is decided here.
2. It recurs in claims that do not name it. The store counts those (cypher/fragments/tally.cypher).
3. A control gives it.
"""

from collections.abc import Iterable
from functools import lru_cache

from latentgraph.core.graph_rows import EntityRow, FactRow
from latentgraph.core.names import FUNCTION_WORDS, fact_key, key, split
from latentgraph.core.records import Control, Prompts
from latentgraph.facts.literals import parse

# A fact recurs once this many claims have it, if no name is common to them all. Claims about one
# thing may well bring up the same fact, so it takes more of those.
UNRELATED_CLAIMS = 3
RELATED_CLAIMS = 10
TOO_FEW_CLAIMS = (
    "The run has too few claims to show which facts recur, so an unmarked fact that the claim does "
    "not name may still be the decoder's prior."
)


def from_prompts(fact: FactRow, entities: dict[str, EntityRow], prompts: Prompts) -> bool:
    """Whether an example states it, or it is about an example's subject or the placeholder."""
    ends = [fact.source] if fact.unary else [fact.source, fact.target]
    return fact.key in _example_keys(prompts) or any(
        end == key(prompts.placeholder) or (entities[end].example and not entities[end].common)
        for end in ends
    )


def names_in(claim: str) -> list[str]:
    """Its capitalised words, by which claims about one thing are recognised."""
    return sorted({word.casefold() for word in split(claim) if word[0].isupper()} - FUNCTION_WORDS)


def control_keys(controls: Iterable[Control]) -> set[str]:
    """The keys of the facts that the controls give."""
    return {fact_key(fact) for one in controls for fact in parse(one.text, one.cut_off).facts}


@lru_cache(maxsize=8)
def _example_keys(prompts: Prompts) -> frozenset[str]:
    examples = prompts.source.examples + prompts.target.examples
    return frozenset(fact_key(fact) for one in examples for fact in parse(one.answer).facts)
