"""The interactive graph: pyvis on our own template, as one page that loads nothing else."""

from collections import Counter, defaultdict
from dataclasses import asdict, replace
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import pyvis
from markupsafe import Markup
from pyvis.network import Network

from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.drawing.lettering import shown
from latentgraph.figures.drawing.marks import marked_claim
from latentgraph.figures.drawing.panel import ORDER, node_look, pen
from latentgraph.figures.drawing.style import THEMES, Theme, theme_named
from latentgraph.figures.filters import filters_text
from latentgraph.figures.view import (
    Edge,
    Frame,
    Node,
    State,
    View,
    at_their_peaks,
    ends,
    node_states,
    spans_text,
)
from latentgraph.figures.web.node_positions import node_positions

VIS = Path(pyvis.__file__).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"
MOST_FACTS = 1500  # distinct ones
NOTEBOOK_HEIGHT = 560


def interactive(
    view: View,
    *,
    layer: int | None = None,
    theme: str = "auto",
    heading: bool = True,
) -> str:
    """The page fills its window. It opens at `layer`, or at the first readable one.

    It posts `{latentgraph: "layer", layer}` to its parent when its slider moves, and obeys the
    message `{latentgraph: "show", layer}`. A query's result is shown whole, with no slider.
    """
    if theme != "auto":
        theme_named(theme)
    frames = list(view.frames) if view.claim else [_merged(view)]
    changes = view.drawn_changes(frames)
    network, nodes, edges = _network(view, changes)
    page = {
        "frames": [_frame(*pair, nodes, edges) for pair in zip(frames, changes, strict=True)],
        "start": _start(view, frames, layer),
        "theme": theme,
        "threshold": view.threshold,
        "looks": {name: _looks(colours) for name, colours in THEMES.items()},
    }
    network.set_template_dir(Path(__file__).parent, "interactive.html")
    network.templateEnv.autoescape = True
    network.templateEnv.globals.update(
        vis=_library(),
        page=page,
        about=view.about,
        title=view.title,
        filters=filters_text(view.about),
        claim=heading and Markup(marked_claim(view)),
    )
    return network.generate_html()


def framed(view: View) -> str:
    """For a notebook, whose own page the graph's script and style must not touch."""
    style = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    page = escape(interactive(view))
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


@cache
def _library() -> Markup:
    """Without its last line, which would have a browser ask for a source map."""
    return Markup(VIS.read_text(encoding="utf-8").partition("//# sourceMappingURL")[0])


def _merged(view: View) -> Frame:
    return Frame(None, at_their_peaks(view.frames))


def _start(view: View, frames: list[Frame], layer: int | None) -> int:
    if layer is None or not view.claim:
        return next((number for number, frame in enumerate(frames) if frame.edges), 0)
    view.select([layer])
    return view.layers.index(layer)


def _network(
    view: View, changes: list[dict[Edge, State]]
) -> tuple[Network, dict[Node, int], dict[Edge, int]]:
    layers: dict[Edge, list[Frame]] = defaultdict(list)
    for frame in view.frames:
        for edge in frame.edges:
            layers[edge].append(frame)
    if len(layers) > MOST_FACTS:
        raise LatentGraphError(
            f"The interactive graph holds {MOST_FACTS:,} distinct facts, and there are "
            f"{len(layers):,}. Narrow it with --claim, --layers or --entity, or export GEXF."
        )
    network = Network(directed=True)
    nodes = {node: number for number, node in enumerate(ends(layers))}
    at = node_positions([list(change) for change in changes])
    for node, number in nodes.items():
        tip = node.name if view.claim else f"{node.name}\n{node.claim_text or node.claim}"
        x, y = at[node]
        flags = {"property": node.property, "named": node.in_claim}
        network.add_node(number, shown(node.name, 60), "box", x=x, y=y, title=tip, **flags)
    for number, (edge, frames) in enumerate(layers.items()):
        source, target = nodes[edge.source], nodes[edge.target]
        brief = replace(edge, extra=("…",)) if len(", ".join(edge.extra)) > 4 else edge
        words = {"relations": shown(brief.label, 48), "title": _tip(edge, frames)}
        network.add_edge(source, target, id=number, negated=edge.negated, **words)
    return network, nodes, {edge: number for number, edge in enumerate(layers)}


def _tip(edge: Edge, frames: list[Frame]) -> str:
    layers = spans_text(f.layer for f in frames if f.kind != "answer" and f.layer is not None)
    lines = [
        edge.literal or f"{edge.source.name} – {edge.label} → {edge.target.name}",
        layers and f"layers: {layers}",
        frames[-1].kind == "answer" and "in the answer",
        edge.prior and "prior: the decoder writes it whatever the claim",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _frame(
    frame: Frame, change: dict[Edge, State], nodes: dict[Node, int], edges: dict[Edge, int]
) -> dict[str, Any]:
    subjects = {edge.source for edge in change}
    states = node_states([((e.source, e.target), state) for e, state in change.items()])
    return {
        **{name: getattr(frame, name) for name in ("layer", "title", "label", "readable", "text")},
        "cut": frame.status == "truncated",
        "counts": Counter(change.values()),
        "nodes": [(nodes[node], state, node in subjects) for node, state in states.items()],
        "edges": [(edges[edge], state, edge.confidence_text) for edge, state in change.items()],
    }


def _looks(theme: Theme) -> dict[str, Any]:
    def node(state: State, subject: bool) -> dict[str, Any]:
        fill, outline, text = node_look(theme, state, subject)
        return {"fill": fill, "pen": outline and asdict(outline), "text": text}

    return {
        "page": {name: getattr(theme, name) for name in ("paper", "ink", "muted", "faint")}
        | {"blue": theme.colours[0]},
        "nodes": {state: [node(state, subject) for subject in (False, True)] for state in ORDER},
        "edges": {
            state: [asdict(pen(theme, state, no)) for no in (False, True)] for state in ORDER
        },
    }
