"""From what a model wrote for a claim to the rows of that claim's graph."""

from collections import Counter, defaultdict
from dataclasses import replace

from latentgraph.core.graph_rows import ClaimGraph, EntityRow, FactRow, Origin, ReadingRow
from latentgraph.core.names import fact_key, key
from latentgraph.core.records import Decoded, Fact, Output, Parsed, Prompts, Run
from latentgraph.facts import forms
from latentgraph.facts.curves import read_curves
from latentgraph.facts.examples import Topic, foreign_topics, topic_of, topics_in
from latentgraph.facts.literals import parse
from latentgraph.facts.prior import from_prompts

WRITTEN_UNDER = {"reading": "target", "answer": "source"}  # the prompt, by kind of output


def claim_graph(run: Run, decoded: Decoded) -> ClaimGraph:
    outputs = sorted(decoded.outputs, key=lambda output: output.layer)
    if run.min_confidence is None:
        parsed = [parse(output.text, output.cut_off) for output in outputs]
        answer = "".join(output.text for output in outputs if output.kind == "answer")
        topics = foreign_topics(run.prompts, decoded.claim.text, answer)
    else:  # no reading was written under the prompts, so none can leak their examples
        by_layer = read_curves(decoded, run.min_confidence)
        parsed = [by_layer[output.layer] for output in outputs]
        topics = []
    entities = _entities([f for one in parsed for f in one.facts], decoded.claim.text, topics)
    readings: list[ReadingRow] = []
    edges: list[FactRow] = []
    for output, found in zip(outputs, parsed, strict=True):
        seen = [topic for topic in topics if _within_reach(topic.prompts, output.kind)]
        facts = _facts(output.layer, found.facts, entities, decoded.claim.text)
        reading = _reading(output, found, facts, _prose_examples(output, facts, entities, seen))
        if facts:
            focus = entities[_focus(facts)]
            ends = [(entities[fact.source], entities[fact.target]) for fact in facts]
            origin = _origin(focus, ends, output.kind, run.prompts.placeholder)
            reading = _with_focus(reading, focus, origin, facts, entities)
        readings.append(reading)
        edges += facts
    if run.min_confidence is None:  # else every fact is about a mention
        edges = [_with_prior(fact, entities, run.prompts) for fact in edges]
    return ClaimGraph(decoded, tuple(readings), tuple(entities.values()), tuple(edges))


def _with_prior(fact: FactRow, entities: dict[str, EntityRow], prompts: Prompts) -> FactRow:
    if fact.in_claim:
        return fact
    return replace(fact, prior=from_prompts(fact, entities, prompts) or None)


def _entities(facts: list[Fact], claim: str, topics: list[Topic]) -> dict[str, EntityRow]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for fact in facts:
        for name in (fact.subject, fact.object):
            spellings[key(name)][name] += 1
    properties = {key(f.object) for f in facts if f.unary} - {key(f.subject) for f in facts}
    entities = {}
    for name_key, counts in spellings.items():
        [(name, _)] = counts.most_common(1)
        topic = topic_of(name, topics)
        entities[name_key] = EntityRow(
            key=name_key,
            name=name,
            property=name_key in properties,
            in_claim=forms.in_claim(name, claim),
            plain=forms.plain(name),
            short_forms=forms.short_forms(name),
            acronyms=forms.acronyms(name),
            example=topic.name if topic else None,
            example_prompts=topic.prompts if topic else (),
            common=topic.common if topic else False,
        )
    return entities


def _facts(
    layer: int, written: tuple[Fact, ...], entities: dict[str, EntityRow], claim: str
) -> list[FactRow]:
    distinct: dict[str, Fact] = {}
    for fact in written:
        distinct.setdefault(fact_key(fact), fact)
    rows = []
    for position, (identity, fact) in enumerate(distinct.items()):
        subject, object = entities[key(fact.subject)], entities[key(fact.object)]
        stated = entities.get(key(fact.stated)) if fact.stated else None
        row = FactRow(
            source=subject.key,
            target=object.key,
            layer=layer,
            relation=fact.relation,
            negated=fact.negated,
            literal=fact.literal,
            key=identity,
            atom=fact_key(replace(fact, negated=False)) if fact.negated else identity,
            unary=fact.unary,
            in_claim=forms.names_the_claim(subject.name, object.name, fact.unary, claim),
            extra=fact.extra,
            position=position,
            confidence=fact.confidence,
            stated=stated.name if stated else fact.stated,  # so that queries can compare names
        )
        rows.append(row)
    return rows


def _reading(
    output: Output, parsed: Parsed, facts: list[FactRow], prose_examples: tuple[str, ...]
) -> ReadingRow:
    probability = None
    if output.p_true is not None and parsed.label is not None:
        probability = output.p_true if parsed.label else 1 - output.p_true
    return ReadingRow(
        layer=output.layer,
        kind=output.kind,
        status=parsed.status,
        label=parsed.label,
        p_true=output.p_true,
        probability=probability,
        text=output.text,
        cut_off=output.cut_off,
        unparsed=parsed.unparsed,
        facts=len(facts),
        prose_examples=prose_examples,
    )


def _prose_examples(
    output: Output, facts: list[FactRow], entities: dict[str, EntityRow], seen: list[Topic]
) -> tuple[str, ...]:
    stated = {entities[end].example for fact in facts for end in (fact.source, fact.target)}
    return tuple(sorted({topic.name for topic in topics_in(output.text, seen)} - stated))


def _focus(facts: list[FactRow]) -> str:
    said = Counter(fact.source for fact in facts)
    mentions = [end for fact in facts for end in (fact.source, fact.target)]
    return max(mentions, key=lambda end: said[end])


def _origin(
    focus: EntityRow, ends: list[tuple[EntityRow, EntityRow]], kind: str, placeholder: str
) -> Origin:
    """A focus that stands beside an example's own subject came with it, as a band's member does.

    A common name alone, such as a country's, may as well be the model's own choice.
    """
    if focus.in_claim:
        return "claim"
    beside = any(WRITTEN_UNDER[kind] in s.example_prompts and not s.common for s, _ in ends)
    alone = all(end.example in (None, focus.example) for pair in ends for end in pair)
    if beside or (_within_reach(focus.example_prompts, kind) and not (focus.common and alone)):
        return "example"
    return "placeholder" if focus.key == key(placeholder) else "model"


def _within_reach(prompts: tuple[str, ...], kind: str) -> bool:
    """The source prompt reaches a reading too, through the states that are patched in."""
    return "source" in prompts or WRITTEN_UNDER[kind] in prompts


def _with_focus(
    reading: ReadingRow,
    focus: EntityRow,
    origin: Origin,
    facts: list[FactRow],
    entities: dict[str, EntityRow],
) -> ReadingRow:
    """What the reading says under a longer or shorter name of the focus is said of the focus."""
    own, subjects = forms.forms(focus.name), {entities[fact.source] for fact in facts}
    aliases = {s.key for s in subjects if s.plain in own or focus.plain in forms.forms(s.name)}
    about = [fact for fact in facts if fact.source in aliases and not fact.negated]
    linked = {f"{f.relation}:{entities[f.target].plain}" for f in about if not f.unary}
    return replace(
        reading,
        focus=focus.name,
        focus_origin=origin,
        focus_forms=own,
        focus_types=tuple(sorted({entities[f.target].name for f in about if f.unary})),
        focus_relations=tuple(sorted({f.relation for f in about if not f.unary})),
        focus_facts=tuple(sorted(linked)),
        subjects=tuple(sorted({subject.plain for subject in subjects})),
    )
