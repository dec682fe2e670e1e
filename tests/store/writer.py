"""A process for tests to race and to kill: writes a run, and prints a line after each claim."""

import sys

from latentgraph.facts.graph import claim_graph
from latentgraph.store import connect
from latentgraph.store.runs import start_run, stored_claims
from latentgraph.store.writes import write_claim
from tests.generated import generated_claims, generated_run

LAYERS = 4


def write(address, claims):
    store, run = connect(address, create=True), generated_run("raced", LAYERS)
    start_run(store, run)
    done = stored_claims(store, run.name)
    for decoded in generated_claims(claims, LAYERS):
        if decoded.claim.id not in done:
            write_claim(store, run.name, claim_graph(run, decoded))
            print(decoded.claim.id, flush=True)


def census(store):
    nodes = store.read("MATCH (n) WHERE NOT n:LatentGraph RETURN labels(n)[0] AS k, count(*) AS n")
    edges = store.read("MATCH ()-[e]->() RETURN type(e) AS k, count(*) AS n")
    return dict(nodes.values.tolist() + edges.values.tolist())


def expected_census(claims):
    run = generated_run("raced", LAYERS)
    graphs = [claim_graph(run, decoded) for decoded in generated_claims(claims, LAYERS)]
    entities = [entity.key for graph in graphs for entity in graph.entities]
    return {
        "Run": 1,
        "Concept": len(set(entities)),
        "Tally": len({fact.key for graph in graphs for fact in graph.facts if not fact.in_claim}),
        "FACT": sum(len(graph.facts) for graph in graphs),
        **dict.fromkeys(["Claim", "HAS_CLAIM"], claims),
        **dict.fromkeys(["Reading", "HAS_READING"], claims * (LAYERS + 1)),
        **dict.fromkeys(["Entity", "MENTIONS", "REFERS_TO"], len(entities)),
    }


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]))
