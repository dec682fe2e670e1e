"""The names by which a run's in-context examples can be recognised in what the model writes."""

from dataclasses import dataclass
from functools import lru_cache

from latentgraph.core.names import key, words
from latentgraph.core.records import Example, Prompts
from latentgraph.facts.forms import in_claim, occurs, plain_words
from latentgraph.facts.literals import parse


@dataclass(frozen=True)
class Topic:
    """A subject of an example's facts that the example's claim names."""

    name: str
    examples: frozenset[Example]
    prompts: tuple[str, ...]  # source, target or both
    common: bool  # one word, and the object of an example's fact: any reading may need it


def foreign_topics(prompts: Prompts, claim: str, answer: str) -> list[Topic]:
    """The topics of the examples that the claim is not itself about.

    The answer never saw the target prompt, so a topic of it that the answer names comes from the
    claim, as a band does from a claim about its drummer.
    """
    topics, answered = _topics(prompts), plain_words(answer)
    related = {
        example
        for topic in topics
        if _is_about(claim, topic)
        or ("source" not in topic.prompts and occurs(topic.name, answered))
        for example in topic.examples
    }
    return [topic for topic in topics if topic.examples.isdisjoint(related)]


def _is_about(claim: str, topic: Topic) -> bool:
    """A first and a last name are enough: middle names are often misspelt."""
    parts = plain_words(topic.name)
    return in_claim(topic.name, claim) or {*parts[:1], *parts[-1:]} <= {*plain_words(claim)}


def topic_of(name: str, topics: list[Topic]) -> Topic | None:
    """A common name must be the whole name. Any other is recognised inside a longer one too."""
    name_key, parts = key(name), plain_words(name)
    for topic in topics:
        if key(topic.name) == name_key or (not topic.common and occurs(topic.name, parts)):
            return topic
    return None


def topics_in(text: str, topics: list[Topic]) -> list[Topic]:
    """A common name counts only beside another topic."""
    parts = plain_words(text)
    found = [topic for topic in topics if occurs(topic.name, parts)]
    return [topic for topic in found if not topic.common or len(found) > 1]


@lru_cache(maxsize=8)
def _topics(prompts: Prompts) -> tuple[Topic, ...]:
    shown = {"source": prompts.source.examples, "target": prompts.target.examples}
    facts = {one: parse(one.answer).facts for one in shown["source"] + shown["target"]}
    objects = {key(fact.object) for stated in facts.values() for fact in stated}
    homes: dict[str, tuple[str, set[Example]]] = {}
    for example, stated in facts.items():
        for name in (fact.subject for fact in stated if in_claim(fact.subject, example.claim)):
            homes.setdefault(key(name), (name, set()))[1].add(example)
    return tuple(
        Topic(
            name,
            frozenset(examples),
            prompts=tuple(prompt for prompt in shown if examples.intersection(shown[prompt])),
            common=len(words(name)) == 1 and name_key in objects,
        )
        for name_key, (name, examples) in homes.items()
    )
