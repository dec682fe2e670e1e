"""How much of what recurs across a run's claims is left unmarked, and what marking costs.

    python -m benchmarks.prior STORE [--run RUN] [--against OTHER_STORE]

Recurrence is counted again here, from the rows of `query facts` and by plain string matching. The
marks rest on the same run's recurrence, so `--against` also counts it in a run of other claims.
"""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from dataclasses import replace

import latentgraph
from latentgraph.facts.graph import claim_graph
from latentgraph.store import connect
from latentgraph.store.runs import load_decoded, load_run, start_run
from latentgraph.store.writes import write_claim

CLAIMS = 3  # in which a fact recurs
MARKED_IN_CLAIM = """MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->()-[:MENTIONS]->()-[f:FACT]->()
                     WHERE f.prior AND f.in_claim RETURN count(f) AS edges"""


def words(text):
    return " ".join(re.findall(r"\w+", text.lower())).removeprefix("the ")


def names(claim, name):
    return f" {words(name)} " in f" {words(claim)} "


def identity(edge):
    return edge.negated, *map(words, (edge.subject, edge.relation, edge.object, *edge.extra))


def edges_of(store, run=None):
    return list(latentgraph.query("facts", store=store, run=run).itertuples())


def recurring(edges):
    claims = defaultdict(set)
    for edge in edges:
        if not names(edge.claim, edge.subject):
            claims[identity(edge)].add(edge.claim)
    return {fact for fact, having in claims.items() if len(having) >= CLAIMS}


def print_share(what, edges, holds):
    count = sum(map(bool, map(holds, edges)))
    print(f"{what}: {count:,} of {len(edges):,} ({count / max(len(edges), 1):.1%})")


def print_cost(run, graphs):
    """Writes each claim twice, taking turns: as an ingest does, and with no fact to count."""
    seconds = {"marked": 0.0, "unmarked": 0.0}
    with tempfile.TemporaryDirectory() as folder:
        store = connect(folder, create=True)
        for name in ("warm-up", *seconds):
            start_run(store, replace(run, name=name))
        write_claim(store, "warm-up", graphs[0])
        for graph in graphs:
            plain = replace(graph, facts=tuple(replace(f, prior=False) for f in graph.facts))
            for name, rows in (("marked", graph), ("unmarked", plain)):
                start = time.perf_counter()
                write_claim(store, name, rows)
                seconds[name] += time.perf_counter() - start
    for name, total in seconds.items():
        print(f"Writing a claim, {name}: {1000 * total / len(graphs):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--run")
    parser.add_argument("--against", help="A store with one run, of other claims.")
    args = parser.parse_args()

    store = connect(args.store)
    run = load_run(store, args.run)
    edges = edges_of(store, run.name)
    unmarked, recurs = [edge for edge in edges if not edge.prior], recurring(edges)
    print(f"Claims: {len({edge.claim for edge in edges})}")
    print_share("Edges that recur", edges, lambda e: identity(e) in recurs)
    print_share("Edges that are marked", edges, lambda e: e.prior)
    print_share("Unmarked edges that recur", unmarked, lambda e: identity(e) in recurs)
    named = [edge for edge in edges if names(edge.claim, edge.subject)]
    print_share("Marked, of edges whose subject the claim spells out", named, lambda e: e.prior)
    print(*{f"  {e.literal} for: {e.claim}\n" for e in named if e.prior}, sep="", end="")
    print("Marked, with in_claim:", store.read(MARKED_IN_CLAIM, {"run": run.name})["edges"][0])
    if args.against:
        theirs = recurring(edges_of(args.against))
        print_share("Edges that recur there", edges, lambda e: identity(e) in theirs)
        print_share("Unmarked edges that recur there", unmarked, lambda e: identity(e) in theirs)

    graphs = [claim_graph(run, decoded) for decoded in load_decoded(store, run.name)]
    alone = sum(bool(fact.prior) for graph in graphs for fact in graph.facts)
    print(f"Marked in runs of one claim each: {alone:,} of {len(edges) - len(unmarked):,}")
    print_cost(run, graphs)


if __name__ == "__main__":
    main()
