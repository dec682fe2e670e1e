"""What figures and graph files are made from: facts by layer, read from the store once."""

import difflib
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from latentgraph import cypher
from latentgraph.core import names
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.core.records import Claim, Token
from latentgraph.figures.provenance import Provenance, provenance
from latentgraph.store import Address, connect
from latentgraph.store.runs import gone, load_run, resolve_claim

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)

State = Literal["new", "kept", "lost", "plain"]


@dataclass(frozen=True)
class Node:
    claim: str  # its claim's id: entities of different claims are different nodes
    key: str
    name: str = field(compare=False)
    property: bool | None = field(default=None, compare=False)  # a query's result may not say
    in_claim: bool | None = field(default=None, compare=False)
    claim_text: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Edge:
    """Equal to the same fact in another layer."""

    source: Node
    target: Node
    key: str
    relation: str = field(compare=False)
    negated: bool = field(compare=False)
    extra: tuple[str, ...] = field(default=(), compare=False)
    unary: bool | None = field(default=None, compare=False)
    literal: str | None = field(default=None, compare=False)
    prior: bool | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        extra = f" (+{', '.join(self.extra)})" if self.extra else ""
        return f"{'¬ ' * self.negated}{self.relation}{extra}"


@dataclass(frozen=True)
class Frame:
    """A reading or the answer. In a query's result, the facts of one layer, or of none."""

    layer: int | None
    edges: tuple[Edge, ...]
    kind: str | None = None
    readable: bool = True  # it has facts, though a choice may have left none of them here
    status: str | None = None
    label: bool | None = None
    p_true: float | None = None
    probe_p_true: float | None = None
    focus: str | None = None
    text: str = ""

    @property
    def title(self) -> str:
        if self.kind == "answer":
            return "Answer"
        return "Result" if self.layer is None else f"Layer {self.layer}"

    @property
    def nodes(self) -> list[Node]:
        return ends(self.edges)


@dataclass(frozen=True, repr=False)
class View:
    """One claim's graph or, without a claim, the facts in a query's result."""

    frames: tuple[Frame, ...]  # by layer, the answer last
    about: Provenance
    claim: Claim | None = None
    tokens: tuple[Token, ...] = ()

    @property
    def readings(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.kind != "answer"]

    @property
    def answers(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.kind == "answer"]

    @property
    def layers(self) -> list[int]:
        return [frame.layer for frame in self.frames if frame.layer is not None]

    @property
    def title(self) -> str:
        return self.claim.text if self.claim else "Result of a query"

    def select(
        self, layers: LayerChoice | None = None, entity: str | None = None, hops: int = 1
    ) -> "View":
        """Keeps these layers and the answer, and the facts within `hops` of the entity."""
        chosen = self if layers is None else self._at(parse_layers(layers))
        return chosen if entity is None else chosen._around(entity, hops)

    def changes(self, frames: Sequence[Frame]) -> list[dict[Edge, State]]:
        """Each frame's facts against those of the readable frame before it among `frames`.

        The answer is no later layer, and a query's result holds only some facts: both are plain.
        """
        changes: list[dict[Edge, State]] = []
        before: dict[Edge, None] = {}
        for frame in frames:
            if frame.kind == "answer" or not (frame.readable and self.claim):
                changes.append(dict.fromkeys(frame.edges, "plain"))
                continue
            now: dict[Edge, State] = {e: "kept" if e in before else "new" for e in frame.edges}
            changes.append(now | {edge: "lost" for edge in before if edge not in now})
            before = dict.fromkeys(frame.edges)
        return changes

    def networkx(self) -> "nx.MultiDiGraph":
        """One edge for each fact in each layer."""
        from latentgraph.exports.graph_files import network

        return network(self)

    def _repr_html_(self) -> str:
        from latentgraph.figures.web.interactive import framed

        return framed(self)

    def __repr__(self) -> str:
        facts = sum(len(frame.edges) for frame in self.frames)
        return f"<View of {self.title!r}: {facts} facts in {len(self.frames)} frames>"

    def _at(self, layers: tuple[int, ...]) -> "View":
        if self.claim and (absent := sorted(set(layers) - set(self.layers))):
            raise LatentGraphError(
                f"The claim has no layer {spans_text(absent)}. It has {spans_text(self.layers)}."
            )
        if any(frame.layer is None for frame in self.frames):
            raise LatentGraphError("To choose layers, have the query return a layer column.")
        frames = [f for f in self.frames if f.layer in layers or f.kind == "answer"]
        return replace(self, frames=tuple(frames), about=self.about | {"shown_layers": layers})

    def _around(self, entity: str, hops: int) -> "View":
        """Hops are counted over all layers together, so a fact is in every layer or in none."""
        if hops < 1:
            raise LatentGraphError(f"A neighbourhood needs at least 1 hop, not {hops}.")
        edges = {edge for frame in self.frames for edge in frame.edges}
        nodes, wanted = ends(edges), names.key(entity)
        reached = {node for node in nodes if node.key == wanted}
        if not reached:
            close = difflib.get_close_matches(entity, sorted({node.name for node in nodes}), 1)
            hint = f"Did you mean {close[0]!r}?" if close else "`query lifespans` lists them."
            raise LatentGraphError(f"No fact here names {entity!r}. {hint}")
        near: set[Edge] = set()
        for _ in range(min(hops, len(nodes))):
            near = {edge for edge in edges if edge.source in reached or edge.target in reached}
            reached |= {node for node in ends(near) if not node.property}
        frames = [replace(f, edges=tuple(e for e in f.edges if e in near)) for f in self.frames]
        about = self.about | {"entity": entity, "hops": hops}
        return replace(self, frames=tuple(frames), about=about)


def view(
    claim: str,
    *,
    store: Address = None,
    run: str | None = None,
    layers: LayerChoice | None = None,
    entity: str | None = None,
    hops: int = 1,
    hide_prior: bool = False,
) -> View:
    """A claim's graph, layer by layer.

    Args:
        claim: The claim's text or id.
        store: The store's folder or neo4j:// address.
        run: The run's name. Not needed where the store has one run.
        layers: Such as "0-8,16", or a list. Default: all.
        entity, hops: Only the facts within so many steps of this entity.
        hide_prior: Leave out the facts that the controls give too.

    Returns:
        A view, which displays inline in Jupyter and which the figure functions draw.
    """
    store = connect(store)
    settings = load_run(store, run)
    params = {"run": settings.name, "claim": resolve_claim(store, settings.name, claim)}
    found = store.read(cypher.text("figures/claim"), params).to_dict("records")
    if not found:
        raise gone(settings.name)
    stored = found[0]["claim"]
    record = Claim(stored["text"], stored.get("gold"))
    if hide_prior and any(row["fact"].get("prior") is None for row in found[0]["facts"]):
        log.warning("The run %r has no controls, so no fact is hidden.", settings.name)
        hide_prior = False
    edges = _edges(record, found[0]["entities"], found[0]["facts"], hide_prior)
    readings = sorted(found[0]["readings"], key=lambda reading: reading["layer"])
    return View(
        tuple(_frame(reading, edges[reading["layer"]]) for reading in readings),
        provenance(settings, record, probe=stored.get("probe"), hide_prior=hide_prior or None),
        record,
        tuple(map(Token, stored["token_starts"], stored["token_ends"], stored["token_weights"])),
    ).select(layers, entity, hops)


def _edges(
    claim: Claim, entities: list[Any], facts: list[Any], hide_prior: bool
) -> dict[int, list[Edge]]:
    nodes = {entity["key"]: Node(claim.id, claim_text=claim.text, **entity) for entity in entities}
    edges = defaultdict(list)
    for row in sorted(facts, key=lambda row: row["fact"]["position"]):
        if not (hide_prior and row["fact"].get("prior")):
            edge = _edge(nodes[row["source"]], nodes[row["target"]], row["fact"])
            edges[row["fact"]["layer"]].append(edge)
    return edges


def _edge(source: Node, target: Node, fact: dict[str, Any]) -> Edge:
    fields = {name: fact[name] for name in ("key", "relation", "negated", "unary", "literal")}
    return Edge(source, target, extra=tuple(fact["extra"]), prior=fact.get("prior"), **fields)


def _frame(reading: dict[str, Any], edges: list[Edge]) -> Frame:
    fields = ("kind", "status", "label", "p_true", "probe_p_true", "focus", "text")
    known = {name: reading[name] for name in fields if name in reading}
    return Frame(reading["layer"], tuple(edges), readable=reading["facts"] > 0, **known)


def ends(edges: Iterable[Edge]) -> list[Node]:
    return list(dict.fromkeys(node for edge in edges for node in (edge.source, edge.target)))


def node_states(facts: Iterable[tuple[Iterable[Node], State]]) -> dict[Node, State]:
    """From the ends and the state of each fact. A node with facts of several states is kept."""
    states: dict[Node, State] = {}
    for nodes, state in facts:
        for node in nodes:
            states[node] = state if states.get(node, state) == state else "kept"
    return states


def spans(layers: Iterable[int]) -> list[tuple[int, int]]:
    """[0, 1, 2, 16] gives [(0, 2), (16, 16)]."""
    found: list[tuple[int, int]] = []
    for layer in sorted(layers):
        first = found.pop()[0] if found and found[-1][1] == layer - 1 else layer
        found.append((first, layer))
    return found


def spans_text(layers: Iterable[int]) -> str:
    return ", ".join(str(a) if a == b else f"{a}–{b}" for a, b in spans(layers))


def verdict_word(label: bool | None) -> str:
    return "" if label is None else str(label).lower()
