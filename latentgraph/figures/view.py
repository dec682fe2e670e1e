"""What figures and graph files are made from: facts by layer."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from latentgraph.core import names
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.core.records import Claim, Curve, Token
from latentgraph.figures.provenance import Provenance

State = Literal["new", "kept", "lost", "plain", "prior"]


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
    confidence: float | None = field(default=None, compare=False)  # in its own layer

    @property
    def label(self) -> str:
        extra = f" (+{', '.join(self.extra)})" if self.extra else ""
        return f"{'¬ ' * self.negated}{self.relation}{extra}"

    @property
    def confidence_text(self) -> str:
        return "" if self.confidence is None else f"({self.confidence:.2f})"

    @property
    def drawn_label(self) -> str:
        return f"{self.label} {self.confidence_text}".rstrip()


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
    curves: tuple[Curve, ...] = ()  # all of the claim's, whatever was selected

    @property
    def threshold(self) -> float | None:
        """The confidence that a fact needs. None where facts come from text that a model wrote."""
        return self.about.get("min_confidence")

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
    ) -> Self:
        """Keeps these layers and the answer, and the facts within `hops` of the entity."""
        chosen = self if layers is None else self._at(parse_layers(layers))
        return chosen if entity is None else chosen._around(entity, hops)

    def changes(self, frames: Sequence[Frame]) -> list[dict[Edge, State]]:
        """Each frame's facts against those of the readable frame before it among `frames`.

        The answer is no later layer, and a query's result holds only some facts: both are plain.
        Where facts come from curves, a frame with none is no failure to read: it has lost them.
        """
        changes: list[dict[Edge, State]] = []
        before: dict[Edge, None] = {}
        for frame in frames:
            if frame.kind == "answer" or not (self.claim and (frame.readable or self.threshold)):
                changes.append(dict.fromkeys(frame.edges, "plain"))
                continue
            now: dict[Edge, State] = {e: "kept" if e in before else "new" for e in frame.edges}
            changes.append(now | {edge: "lost" for edge in before if edge not in now})
            before = dict.fromkeys(replace(edge, confidence=None) for edge in frame.edges)
        return changes

    def drawn_changes(self, frames: Sequence[Frame]) -> list[dict[Edge, State]]:
        """As `changes`, but the decoder's prior is set apart: it is never new, kept or lost."""
        return [
            {
                edge: "prior" if edge.prior else state
                for edge, state in change.items()
                if not (edge.prior and state == "lost")
            }
            for change in self.changes(frames)
        ]

    def __repr__(self) -> str:
        facts = sum(len(frame.edges) for frame in self.frames)
        return f"<View of {self.title!r}: {facts} facts in {len(self.frames)} frames>"

    def _at(self, layers: tuple[int, ...]) -> Self:
        if self.claim and (absent := sorted(set(layers) - set(self.layers))):
            raise LatentGraphError(
                f"The claim has no layer {spans_text(absent)}. It has {spans_text(self.layers)}."
            )
        if any(frame.layer is None for frame in self.frames):
            raise LatentGraphError("To choose layers, have the query return a layer column.")
        frames = [f for f in self.frames if f.layer in layers or f.kind == "answer"]
        return replace(self, frames=tuple(frames), about=self.about | {"shown_layers": layers})

    def _around(self, entity: str, hops: int) -> Self:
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


def ends(edges: Iterable[Edge]) -> list[Node]:
    return list(dict.fromkeys(node for edge in edges for node in (edge.source, edge.target)))


def at_their_peaks(frames: Iterable[Frame]) -> tuple[Edge, ...]:
    """Each fact of these frames once, with the highest confidence that it has in them."""
    best: dict[Edge, Edge] = {}
    for edge in (edge for frame in frames for edge in frame.edges):
        best[edge] = max(best.get(edge, edge), edge, key=lambda one: one.confidence or 0)
    return tuple(best.values())


def node_states(facts: Iterable[tuple[Iterable[Node], State]]) -> dict[Node, State]:
    """From the ends and the state of each fact. A node with facts of several states is kept.

    Prior facts count only for a node that the frame names in no other fact.
    """
    states: dict[Node, State] = {}
    for nodes, state in sorted(facts, key=lambda fact: fact[1] == "prior"):
        for node in nodes:
            if state != "prior":
                states[node] = state if states.get(node, state) == state else "kept"
            elif states.get(node, "lost") == "lost":
                states[node] = state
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
