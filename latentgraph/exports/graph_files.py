"""A view as GraphML, and as GEXF that Gephi plays layer by layer."""

import io
import json
import re
from collections import defaultdict
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import networkx as nx

from latentgraph.figures.network import (
    EDGE_TYPES,
    NODE_TYPES,
    edge_attributes,
    known,
    network,
    node_attributes,
)
from latentgraph.figures.provenance import as_text
from latentgraph.figures.view import Edge, Node, View, ends, spans

NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def graphml(view: View) -> bytes:
    source, graph = network(view), nx.MultiDiGraph()
    graph.graph.update(_flat(source.graph))
    ids = {node: f"n{number}" for number, node in enumerate(source)}
    graph.add_nodes_from((ids[node], _flat(values)) for node, values in source.nodes(data=True))
    for number, (start, end, values) in enumerate(source.edges(data=True)):
        graph.add_edge(ids[start], ids[end], f"e{number}", **_flat(values))
    nx.write_graphml_xml(graph, file := io.BytesIO())
    return file.getvalue()


def gexf(view: View) -> bytes:
    """One edge a fact, with a spell for each stretch of layers that holds it.

    Its `confidence` is a dynamic attribute, with a value for each layer.

    Gephi merges edges between the same nodes unless their `kind` differs, which networkx's writer
    cannot say.
    """
    layers: dict[Node | Edge, list[int]] = defaultdict(list)
    confidences: dict[Edge, dict[int | None, float]] = defaultdict(dict)
    for frame in view.frames:
        for edge in frame.edges:
            if edge.confidence is not None:
                confidences[edge][frame.layer] = edge.confidence
        parts: list[Node | Edge] = [*frame.nodes, *frame.edges]
        for part in parts:
            layers[part] += [] if frame.layer is None else [frame.layer]
    edges = [part for part in layers if isinstance(part, Edge)]
    ids = {node: f"n{number}" for number, node in enumerate(ends(edges))}
    root = Element("gexf", xmlns="http://gexf.net/1.3", version="1.3")
    meta = SubElement(root, "meta")
    SubElement(meta, "creator").text = "latentgraph"
    answer = {"answer_layers": [frame.layer for frame in view.answers]}
    SubElement(meta, "description").text = as_text(view.about | answer)
    timed = {"mode": "dynamic", "timeformat": "integer"} if view.layers else {"mode": "static"}
    graph = SubElement(root, "graph", timed, defaultedgetype="directed")
    for kind, types in (("node", NODE_TYPES), ("edge", EDGE_TYPES)):
        declared = SubElement(graph, "attributes", {"class": kind, "mode": "static"})
        for name, type_name in types.items():
            SubElement(declared, "attribute", id=name, title=name, type=type_name)
    if confidences:
        declared = SubElement(graph, "attributes", {"class": "edge", "mode": timed["mode"]})
        SubElement(declared, "attribute", id="confidence", title="confidence", type="double")
    nodes = SubElement(graph, "nodes")
    for node, node_id in ids.items():
        _fill(SubElement(nodes, "node", id=node_id), node_attributes(node), layers[node])
    links = SubElement(graph, "edges")
    for number, edge in enumerate(edges):
        joins = {"source": ids[edge.source], "target": ids[edge.target]}
        link = SubElement(links, "edge", joins, id=f"e{number}", kind=_xml(edge.label))
        listed = _fill(link, edge_attributes(edge), layers[edge])
        for layer, confidence in confidences[edge].items():
            when = {} if layer is None else {"start": str(layer), "end": str(layer)}
            SubElement(listed, "attvalue", {"for": "confidence", "value": str(confidence), **when})
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _fill(element: Element, values: dict[str, Any], layers: list[int]) -> Element:
    """Returns the element that lists the values."""
    values = _flat(known(values))
    element.set("label", values.pop("label"))
    listed = SubElement(element, "attvalues")
    for name, value in values.items():
        text = value if isinstance(value, str) else json.dumps(value)
        SubElement(listed, "attvalue", {"for": name, "value": text})
    if layers:
        spells = SubElement(element, "spells")
        for first, last in spans(layers):
            SubElement(spells, "spell", start=str(first), end=str(last))
    return listed


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    """XML formats hold no lists or maps, so those go in as JSON."""

    def flat(value: Any) -> Any:
        if isinstance(value, bool | int | float):
            return value
        return _xml(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    return {name: flat(value) for name, value in values.items()}


def _xml(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
