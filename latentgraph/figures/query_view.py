"""The facts in a query's result, as a view."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd

from latentgraph.core import names, tables
from latentgraph.core.records import Fact
from latentgraph.facts.literals import parse
from latentgraph.figures.provenance import Provenance
from latentgraph.figures.view import Edge, Frame, Node, View

Fields = dict[str, Any]  # a row of the result, or a node, an edge or a map within one
NodeName = tuple[str, str, str]  # a run, a claim and an entity's key
# Without `negated`, a denial would be drawn as an assertion.
GRAPH_HINT = (
    "To get a graph, return the FACT edges themselves, or paths, "
    "or columns named subject, relation, object and negated."
)


@dataclass(frozen=True)
class OneSidedEdge(Edge):
    """A fact of `diff` or `contrast`, whose label says which run or claim has it."""

    only_in: str = ""

    @property
    def label(self) -> str:
        return f"{super().label} [only in {self.only_in}]"


def result_view(table: pd.DataFrame, about: Provenance) -> View | None:
    """None where the result holds no facts."""
    rows = tables.rows(table)
    facts = [fact for row in rows for fact in _facts(row)]
    if not facts:
        return None
    nodes = _nodes(facts, [part for part in _maps(rows) if "Entity" in part.get("_labels", ())])
    layered = all(isinstance(fact.get("layer"), int) for fact in facts)
    frames: dict[tuple[Any, bool], dict[Edge, None]] = defaultdict(dict)
    for fact in facts:
        edge = _edge(nodes[_name(fact, "subject")], nodes[_name(fact, "object")], fact)
        frames[(fact["layer"], _is_answer(fact, about)) if layered else (None, False)][edge] = None
    return View(
        tuple(
            Frame(layer, tuple(frames[layer, answered]), "answer" if answered else None)
            for layer, answered in sorted(frames)
        ),
        about,
    )


def _is_answer(fact: Fields, about: Provenance) -> bool:
    ours = fact.get("run") in (None, about.get("run"))
    return fact.get("kind") == "answer" or (ours and fact["layer"] - 1 == about.get("depth"))


def _name(fact: Fields, end: str) -> NodeName:
    return str(fact.get("run") or ""), str(fact.get("claim") or ""), names.key(fact[end])


def _nodes(facts: list[Fields], entities: list[Fields]) -> dict[NodeName, Node]:
    """Entity nodes in the result say more than the facts that name them."""
    stored = {(e.get("run"), e.get("claim"), e.get("key")): e for e in entities}
    subjects = {_name(fact, "subject") for fact in facts}
    properties = {_name(fact, "object") for fact in facts if fact.get("unary")} - subjects
    several_runs = len({run for run, _, _ in subjects}) > 1
    nodes: dict[NodeName, Node] = {}
    for fact, end in product(facts, ("subject", "object")):
        if (name := _name(fact, end)) not in nodes:
            (run, claim, key), entity = name, stored.get(name, {})
            nodes[name] = Node(
                f"{run}/{claim}" if several_runs else claim,
                key,
                entity.get("name") or fact[end],
                entity.get("property", name in properties if "unary" in fact else None),
                entity.get("in_claim"),
                fact.get("claim_text"),
            )
    return nodes


def _edge(source: Node, target: Node, fact: Fields) -> Edge:
    extra = tuple(map(str, fact["extra"])) if isinstance(fact.get("extra"), list) else ()
    stated = Fact(source.name, fact["relation"], target.name, fact["negated"], "", extra=extra)
    known = {name: fact.get(name) for name in ("unary", "literal", "prior")}
    if isinstance(fact.get("confidence"), float):
        known["confidence"] = fact["confidence"]
    key = names.fact_key(stated)
    edge = Edge(source, target, key, stated.relation, stated.negated, extra, **known)
    only_in = fact.get("only_in")
    return OneSidedEdge(**vars(edge), only_in=only_in) if isinstance(only_in, str) else edge


def _facts(row: Fields) -> Iterator[Fields]:
    """A row's own columns, as the named queries shape them, or else the edges among its values."""
    owner = {
        "run": row.get("run") or row.get("only_in"),
        "claim": row.get("claim_id") or row.get("claim"),
        "claim_text": row.get("claim") if row.get("claim_id") else None,
    }
    triple = all(isinstance(row.get(name), str) for name in ("subject", "relation", "object"))
    if triple and isinstance(row.get("negated"), bool):
        yield from (row | owner | {"layer": layer} for layer in _layers_with(row))
    elif triple and _lists(row, "asserted", "denied"):
        for negated, layers in ((False, row["asserted"]), (True, row["denied"])):
            yield from (row | owner | {"negated": negated, "layer": layer} for layer in layers)
    elif _lists(row, "entities", "relations", "forward"):
        entities = [str(name) for name in row["entities"]]
        hops = zip(entities, entities[1:], row["relations"], row["forward"], strict=False)
        for here, there, relation, forward in hops:
            ends = (
                {"subject": here, "object": there}
                if forward
                else {"subject": there, "object": here}
            )
            yield owner | ends | {"relation": str(relation), "negated": False}
    else:
        yield from (_stored(part) for part in _maps(row) if _is_fact(part))


def _lists(row: Fields, *columns: str) -> bool:
    return all(isinstance(row.get(name), list) for name in columns)


def _layers_with(row: Fields) -> list[Any]:
    """The layers that hold the fact. One that disappears at a layer was in the layer before."""
    if row.get("change") == "disappears":
        return [row.get("previous")]
    return row["layers"] if _lists(row, "layers") else [row.get("layer")]


def _is_fact(part: Fields) -> bool:
    return part.get("_type") == "FACT" and {"literal", "key", "relation", "negated"} <= part.keys()


def _stored(edge: Fields) -> Fields:
    """An edge comes without its ends. Its literal spells their names, and its key their keys."""
    _, source, _, target, *_ = edge["key"].split(" ")
    spelt = {names.key(n): n for f in parse(edge["literal"]).facts for n in (f.subject, f.object)}
    return edge | {"subject": spelt.get(source, source), "object": spelt.get(target, target)}


def _maps(value: Any) -> Iterator[Fields]:
    """Every map within a value, nodes and edges among them."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _maps(item)
