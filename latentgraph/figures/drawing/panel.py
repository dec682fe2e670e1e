"""One layer's graph, drawn at its places. New, kept, lost and negated differ in shape as well as
in colour."""

from dataclasses import replace

from matplotlib.colors import to_hex, to_rgb

from latentgraph.figures.drawing.layout import (
    CROSS,
    HOOK,
    INDENT,
    PAD_Y,
    Layout,
    NodeBox,
    RelationLabel,
    drawn_target,
)
from latentgraph.figures.drawing.scene import Box, Line, Pen, Point, Scene
from latentgraph.figures.drawing.style import Theme, theme_named
from latentgraph.figures.view import Edge, Node, State

ORDER: tuple[State, ...] = ("lost", "prior", "kept", "plain", "new")  # later ones are drawn on top
FADED: tuple[State, ...] = ("lost", "prior")  # not among what the layer says of the claim
CLEARANCE = 1.3  # between a relation and its line


def blend(colour: str, other: str, share: float) -> str:
    """A mix of two colours, of which `share` is the first."""
    pairs = zip(to_rgb(colour), to_rgb(other), strict=True)
    red, green, blue = (share * a + (1 - share) * b for a, b in pairs)
    return to_hex((red, green, blue))


def pen(theme: Theme, state: State, negated: bool = False) -> Pen:
    drawn = {
        "new": Pen(theme.colours[0], 1.15),
        "kept": Pen(theme.muted, 0.55),
        "lost": Pen(blend(theme.muted, theme.paper, 0.75), 0.55, dotted=True),
        "plain": Pen(theme.ink, 0.55),
        "prior": Pen(blend(theme.colours[4], theme.paper, 0.5), 1.5),
    }[state]
    return replace(drawn, colour=theme.colours[3]) if negated and state not in FADED else drawn


def node_look(theme: Theme, state: State, subject: bool) -> tuple[str, Pen | None, str]:
    """Its fill, outline and text colour."""
    line = pen(theme, state)
    if state in FADED:
        return theme.paper, replace(line, width=min(line.width, 0.9)), theme.muted
    if state == "plain":
        return theme.paper, replace(line, width=0.9 if subject else 0.55), theme.ink
    if subject and state == "new":
        return line.colour, None, theme.paper
    if state == "new":
        return blend(line.colour, theme.paper, 0.14), replace(line, width=0.75), theme.ink
    if subject:
        return blend(line.colour, theme.paper, 0.3), None, theme.ink
    return blend(line.colour, theme.paper, 0.13), None, theme.ink


def cross(scene: Scene, x: float, y: float, line: Pen) -> None:
    """The mark of a negated fact, on its line."""
    solid = Pen(line.colour, 0.8)
    scene.add(*(Line(((x - 1.6, y - rise), (x + 1.6, y + rise)), solid) for rise in (1.9, -1.9)))


def draw_panel(
    scene: Scene,
    layout: Layout,
    panel: int,
    origin: Point,
    edges: dict[Edge, State],
    nodes: dict[Node, State],
) -> None:
    theme, (left, top) = theme_named(scene.theme), origin
    spots = {node: layout.spots[node] for node in nodes}
    spots = {node: replace(s, x=s.x + left, y=s.y + top) for node, s in spots.items()}
    start = left + layout.gutter + INDENT
    ports = layout.ports[panel]
    hooks: dict[Node, float] = {}
    for edge, port in ports.items():
        if not port.beside:
            node = drawn_target(edge)
            hooks[node] = max(
                hooks.get(node, 0), start + port.label.width + CROSS * edge.negated + HOOK
            )
    # Lines from the outer lanes come last, so that they bridge the lines which they cross.
    lanes = layout.lanes[panel]
    for edge in sorted(edges, key=lambda edge: (lanes[edge.source], ORDER.index(edges[edge]))):
        port, target = ports[edge], spots[drawn_target(edge)]
        line, y = pen(theme, edges[edge], edge.negated), port.middle(target)
        lane, before = left + layout.lane_x(panel, edge.source), (start - CLEARANCE, y)
        if lanes[edge.source]:
            source, bridge = spots[edge.source], Pen(theme.paper, 3.2)
            scene.add(Line(((lane + 1.5, source.middle), (source.x, source.middle)), bridge))
            scene.add(Line(((lane + 1.5, y), before), bridge))
        scene.add(Line((*_leaving(spots[edge.source], lane, y), before), pen(theme, edges[edge])))
        after = (start + port.label.width + CLEARANCE, y)
        scene.arrow([after, *_entering(target, port, hooks.get(drawn_target(edge), 0))], line)
        if edge.negated:
            cross(scene, after[0] + CROSS / 2, y, line)
        plain = edges[edge] != "lost" and not edge.negated
        colour = theme.ink if plain else blend(line.colour, theme.ink, 0.82)
        colour = theme.muted if edges[edge] == "prior" else colour
        scene.write(port.label, start, target.y + port.offset, colour)
    for node, state in nodes.items():
        spot = spots[node]
        fill, outline, colour = node_look(theme, state, spot.subject)
        radius = min(spot.height / 2, 5.5) if node.property else 1.8
        scene.add(Box(spot.x, spot.y, spot.width, spot.height, fill, outline, radius))
        scene.write(spot.name, spot.x + spot.width / 2, spot.y + PAD_Y, colour, "center")


def _leaving(source: NodeBox, lane: float, y: float) -> list[Point]:
    if lane < source.x:
        return [(source.x, source.middle), (lane, source.middle), (lane, y)]
    return [(lane, source.y if y < source.y else source.y + source.height), (lane, y)]


def _entering(target: NodeBox, port: RelationLabel, hook: float) -> list[Point]:
    """From the left, else from above or, where the relation reaches past it, from the right."""
    y = port.middle(target)
    if port.beside:
        return [(target.x, y)]
    if hook <= target.right - 2 or not target.subject:
        x = max(hook, target.x + target.width / 2)
        return [(x, y), (x, target.y)]
    x = max(hook, target.right + 6.5)
    return [(x, y), (x, target.middle), (target.right, target.middle)]
