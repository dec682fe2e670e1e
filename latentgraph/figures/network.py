"""A view as a networkx graph, and the attributes of its nodes and edges."""

from typing import Any

import networkx as nx

from latentgraph.figures.view import Edge, Node, View

NODE_TYPES = {
    **dict.fromkeys(("name", "claim", "claim_id"), "string"),
    **dict.fromkeys(("property", "in_claim"), "boolean"),
}
EDGE_TYPES = {
    **dict.fromkeys(("relation", "literal", "extra"), "string"),
    **dict.fromkeys(("negated", "unary", "prior"), "boolean"),
}


def network(view: View) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph()
    graph.graph.update(view.about)
    for frame in view.frames:
        graph.add_nodes_from((_id(node), node_attributes(node)) for node in frame.nodes)
        for edge in frame.edges:
            here = {"layer": frame.layer, "kind": frame.kind, "confidence": edge.confidence}
            values = known(edge_attributes(edge) | here)
            graph.add_edge(_id(edge.source), _id(edge.target), **values)
    return graph


def _id(node: Node) -> str:
    return f"{node.claim}/{node.key}"


def node_attributes(node: Node) -> dict[str, Any]:
    claim = {"claim": node.claim_text, "claim_id": node.claim or None}
    flags = {"property": node.property, "in_claim": node.in_claim}
    return known({"label": node.name, "name": node.name, **claim, **flags})


def edge_attributes(edge: Edge) -> dict[str, Any]:
    return {name: getattr(edge, name) for name in ("label", *EDGE_TYPES)}


def known(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
