"""Places for the nodes of several panels, the same in each, with room for every label.

A panel reads like an outline. Subjects stand at the left with their objects below them at the
right, and a fact is a line from one to the other that carries its relation. Every node and every
relation has a band of the panel to itself, so no two labels can meet. Nodes that never share a
panel may share a place, which shows one entity taking over from another.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from latentgraph.figures.drawing.lettering import Font, Paragraph, measure, shown, wrap
from latentgraph.figures.view import Edge, Node

PAD_X, PAD_Y = 2.6, 1.5  # between a name and its box
TRUNK = 4.0  # from a subject's left edge to the line that drops from it
INDENT = TRUNK + 5.5  # and to the relations on that line
LANE = 3.0  # between lines that pass subjects on the left
ARROW = 7.5  # between a relation and its object
CROSS = 6.0  # after a negated relation, for its mark
HOOK = 4.5  # between an object and a relation above it
GAP, GROUP_GAP = 2.6, 6.0
RELATION = Font(italic=True)

Span = tuple[float, float]


@dataclass
class NodeBox:
    name: Paragraph
    subject: bool
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return self.name.width + 2 * PAD_X

    @property
    def height(self) -> float:
        return self.name.height + 2 * PAD_Y

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


@dataclass(frozen=True)
class RelationLabel:
    """A relation's place: beside its object, or above it. `offset` is from the object's top."""

    label: Paragraph
    offset: float
    beside: bool

    def middle(self, target: NodeBox) -> float:
        return target.y + self.offset + self.label.height / 2


@dataclass
class Layout:
    gutter: float
    spots: dict[Node, NodeBox] = field(default_factory=dict)
    ports: list[dict[Edge, RelationLabel]] = field(default_factory=list)  # for each panel
    lanes: list[dict[Node, int]] = field(default_factory=list)  # 0 is under the subject
    extents: list[dict[Node, Span]] = field(default_factory=list)  # from each node's top

    def span(self, panel: int) -> Span | None:
        spans = [_moved(span, self.spots[node].y) for node, span in self.extents[panel].items()]
        return _hull(spans) if spans else None

    @property
    def most_lanes(self) -> int:
        return max((lane for panel in self.lanes for lane in panel.values()), default=0)

    def lane_x(self, panel: int, subject: Node) -> float:
        lane, lanes = self.lanes[panel][subject], max(self.lanes[panel].values())
        step = min(LANE, self.gutter / max(lanes, 1))
        return self.gutter + TRUNK if lane == 0 else self.gutter - lane * step


def drawn_target(edge: Edge) -> Node:
    """A property links no entities, so it is drawn once for each subject that has it."""
    key = f"{edge.target.key} {edge.source.key}" if edge.unary else edge.target.key
    return replace(edge.target, key=key, property=bool(edge.unary))


def lay_out(panels: Sequence[Sequence[Edge]], width: float) -> Layout:
    """A first try shows how many lanes the lines need, so that a second can make room for them."""
    layout = _lay_out(panels, width, gutter=0)
    lanes = layout.most_lanes
    return _lay_out(panels, width, min(lanes * LANE, width / 7)) if lanes else layout


def _lay_out(panels: Sequence[Sequence[Edge]], width: float, gutter: float) -> Layout:
    layout = Layout(gutter)
    edges = [edge for panel in panels for edge in panel]
    relations = defaultdict(list)
    for edge in edges:
        relations[drawn_target(edge)].append(edge.drawn_label)
    groups = _groups(panels)
    room = width - gutter
    for subject, objects in groups.items():
        name = wrap(subject.name, room - 2 * PAD_X - ARROW, _font(subject))
        layout.spots[subject] = NodeBox(name, subject=True, x=gutter)
        for node in objects:
            spot = layout.spots[node] = NodeBox(_object_name(node, relations[node], room), False)
            spot.x = width - spot.width
    for panel in panels:
        _add_ports(layout, panel, width)
    _stack(layout, groups)
    layout.lanes = [_lanes(layout, ports) for ports in layout.ports]
    return layout


def _font(node: Node) -> Font:
    return Font(bold=bool(node.in_claim))


def _groups(panels: Sequence[Sequence[Edge]]) -> dict[Node, list[Node]]:
    """Each subject with the objects that stand below it. What lasts longest comes first."""
    pairs = Counter(
        pair
        for panel in panels
        for pair in dict.fromkeys((e.source, drawn_target(e)) for e in panel)
    )
    subjects = Counter(node for panel in panels for node in dict.fromkeys(e.source for e in panel))
    groups: dict[Node, list[Node]] = {node: [] for node, _ in subjects.most_common()}
    placed = set(groups)
    for (subject, target), _ in pairs.most_common():
        if target not in placed:
            groups[subject].append(target)
            placed.add(target)
    return groups


def _object_name(node: Node, relations: list[str], room: float) -> Paragraph:
    """Wrapped, if that lets the relations stand beside it and takes no more lines in all."""
    room -= INDENT + 2 * PAD_X
    wide = wrap(node.name, room, _font(node))
    relation = Counter(relations).most_common(1)[0][0]
    best, fewest = wide, len(wide.lines) + len(wrap(relation, room, RELATION).lines) + 0.5
    for share in (1.0, 0.8, 0.65, 0.5):
        if room * share < _widest_word(node.name, _font(node)):
            break
        name = wrap(node.name, room * share, _font(node))
        label = _fitted(relation, room - name.width - ARROW)
        if label and (lines := max(len(name.lines), len(label.lines))) < fewest:
            best, fewest = name, lines
    return best


def _widest_word(text: str, font: Font) -> float:
    return max((measure(word, font) for word in shown(text).split()), default=0)


def _fitted(relation: str, room: float) -> Paragraph | None:
    if _widest_word(relation, RELATION) > room:
        return None
    label = wrap(relation, room, RELATION)
    return label if len(label.lines) <= 2 else None


def _add_ports(layout: Layout, panel: Sequence[Edge], width: float) -> None:
    ports: dict[Edge, RelationLabel] = {}
    extents = {edge.source: (0.0, layout.spots[edge.source].height) for edge in panel}
    entered: set[Node] = set()
    for edge in panel:
        node, left = drawn_target(edge), layout.gutter + INDENT + CROSS * edge.negated
        spot = layout.spots[node]
        top, bottom = extents.get(node, (0.0, spot.height))
        free = not spot.subject and node not in entered
        if label := _fitted(edge.drawn_label, spot.x - left - ARROW) if free else None:
            port = RelationLabel(label, (spot.height - label.height) / 2, beside=True)
        else:
            label = wrap(edge.drawn_label, width - left - 2 * HOOK, RELATION)
            port = RelationLabel(label, min(top - 1, -HOOK / 2) - label.height, beside=False)
        entered.add(node)
        ports[edge] = port
        extents[node] = min(top, port.offset), max(bottom, port.offset + label.height)
    layout.ports.append(ports)
    layout.extents.append(extents)


def _stack(layout: Layout, groups: dict[Node, list[Node]]) -> None:
    """Stacks each subject's objects below it, and then the groups, each as high as it fits."""
    taken: dict[int, list[Span]] = defaultdict(list)
    for subject, objects in groups.items():
        own: dict[int, list[Span]] = defaultdict(list)
        for node in (subject, *objects):
            needs = {n: [spans[node]] for n, spans in enumerate(layout.extents) if node in spans}
            floor = 0 if node == subject else layout.spots[subject].height + GAP
            layout.spots[node].y = _take(own, needs, floor, GAP)
        for panel, spans in own.items():
            if subject in layout.extents[panel]:
                own[panel] = [_hull(spans)]
        shift = _take(taken, own, 0, GROUP_GAP)
        for node in (subject, *objects):
            layout.spots[node].y += shift


def _take(
    taken: dict[int, list[Span]], needs: dict[int, list[Span]], floor: float, gap: float
) -> float:
    """Reserves each panel's spans, all moved down by the least distance that avoids an overlap."""
    shift = floor - min(top for spans in needs.values() for top, _ in spans)
    blocked = [
        (start - bottom - gap, end - top + gap)
        for panel, spans in needs.items()
        for top, bottom in spans
        for start, end in taken[panel]
    ]
    for start, end in sorted(blocked):
        if start + 1e-6 < shift < end:
            shift = end
    for panel, spans in needs.items():
        taken[panel] += [_moved(span, shift) for span in spans]
    return shift


def _lanes(layout: Layout, ports: dict[Edge, RelationLabel]) -> dict[Node, int]:
    """A line drops straight from its subject, unless another subject or line is in its way."""
    heights: dict[Node, list[float]] = defaultdict(list)
    for edge, port in ports.items():
        heights[edge.source] += [
            layout.spots[edge.source].middle,
            port.middle(layout.spots[drawn_target(edge)]),
        ]
    present = {node for edge in ports for node in (edge.source, drawn_target(edge))}
    boxes = {node: layout.spots[node].middle for node in present if layout.spots[node].subject}
    used: dict[int, list[Span]] = defaultdict(list)
    lanes = {}
    for subject in sorted(heights, key=lambda node: max(heights[node]) - min(heights[node])):
        top, bottom = min(heights[subject]), max(heights[subject])
        lane = int(any(top < y < bottom for node, y in boxes.items() if node != subject))
        while any(start <= bottom and top <= end for start, end in used[lane]):
            lane += 1
        used[lane].append((top, bottom))
        lanes[subject] = lane
    return lanes


def _moved(span: Span, shift: float) -> Span:
    return span[0] + shift, span[1] + shift


def _hull(spans: Iterable[Span]) -> Span:
    tops, bottoms = zip(*spans, strict=True)
    return min(tops), max(bottoms)
