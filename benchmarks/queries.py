"""Times the named queries through the API: python -m benchmarks.queries --folder DIR"""

import argparse
import sys
from statistics import median
from time import perf_counter

from benchmarks.stores import LAYERS, OTHER_CLAIMS, OTHER_RUN, RUN, generated_store
from latentgraph import cypher, query
from tests.generated import generated_claims

BASE = 1400  # claims: the size at which the absolute targets hold
ONE_CLAIM_MS, WHOLE_RUN_MS = 100, 2000
ONE_CLAIM_GROWTH = 1.5
WHOLE_RUN_GROWTH = 1.2  # times the growth in claims, so 12x for ten times as many
WHOLE_RUN = ["swaps", "leakage"]
PARAMS = {name: {"other": OTHER_RUN} for name in ("diff", "contrast")}


def milliseconds(store, name, claims):
    """The median over these claims, after a pass over them to warm up."""
    times = []
    for claim in claims * 2:
        start = perf_counter()
        query(name, PARAMS.get(name), store=store, run=RUN, claim=claim)
        times.append(1000 * (perf_counter() - start))
    return median(times[len(claims) :])


def measure(store):
    claims = [one.claim.id for one in generated_claims(OTHER_CLAIMS, LAYERS)]
    one_claim = {(name, "one claim"): milliseconds(store, name, claims) for name in cypher.names()}
    whole = {(name, "whole run"): milliseconds(store, name, [None] * 3) for name in WHOLE_RUN}
    return one_claim | whole


def target(scope, size, base):
    """The limit in milliseconds. `base` is the same query's time at the base size, if measured."""
    if size <= BASE:
        return ONE_CLAIM_MS if scope == "one claim" else WHOLE_RUN_MS
    return base * (ONE_CLAIM_GROWTH if scope == "one claim" else WHOLE_RUN_GROWTH * size / BASE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", required=True, help="where the generated stores are kept")
    parser.add_argument("--sizes", type=int, nargs="+", default=[BASE, 10 * BASE])
    parser.add_argument("--engine", choices=["embedded", "neo4j"], help="default: both")
    options = parser.parse_args()
    sizes = sorted({*options.sizes, min(BASE, max(options.sizes))})
    missed = False
    for engine in [options.engine] if options.engine else ["embedded", "neo4j"]:
        times = {}
        for size in sizes:
            with generated_store(options.folder, engine, size) as store:
                times[size] = measure(store)
            for (name, scope), took in times[size].items():
                limit = target(scope, size, times.get(BASE, {}).get((name, scope)))
                missed |= took > limit
                print(
                    f"{engine:8} {size:6,} claims  {name:14} {scope:9} {took:8.1f} ms  "
                    f"target {limit:8.1f} ms  {'MISSED' if took > limit else 'met'}",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
