"""One ingest, and what a store must hold after it was disturbed."""

import json
import os
from collections import Counter
from contextlib import contextmanager
from itertools import count

from latentgraph import LatentGraphError, ingest_claims
from latentgraph.core import tables
from latentgraph.store import connect
from tests.knocks.processes import Command

KNOCKS = int(os.environ.get("LATENTGRAPH_TEST_KNOCKS", 2))
CLAIMS = [
    f"{who} visited {place}" for who in ("Ada", "Mozart") for place in ("Rome", "Peru", "Oslo")
]
SETTINGS = {"max_new_tokens": 5, "batch": 5, "controls": 1}  # a batch of one claim's rows
NODES = """MATCH (n) WHERE NOT n:LatentGraph
           RETURN labels(n)[0] AS kind, n.lg_id AS owner, properties(n) AS properties"""
EDGES = """MATCH (a)-[e]->(b)
           RETURN type(e) AS kind, a.lg_id AS source, b.lg_id AS target,
                  properties(e) AS properties"""
# Both engines answer these from counters of their own, which a crash could leave stale.
COUNTED = {"Claim": "(n:Claim)", "Entity": "(n:Entity)", "FACT": "()-[n:FACT]->()"}


class Ingest:
    """Runs it once undisturbed, to learn its stages and the rows that it gives."""

    def __init__(self, model, fresh):
        self.model, self.fresh = model, fresh
        with fresh() as address:
            undisturbed = self.start(address).finish()
            assert undisturbed.code == 0, undisturbed.output
            self.stages, self.rows = undisturbed.stages, rows(address)
        assert Counter(row["kind"] for row in self.rows)["FACT"] > 10 * len(CLAIMS)

    def start(self, address):
        claims = [f"--claim={claim}" for claim in CLAIMS]
        settings = [f"--{key.replace('_', '-')}={value}" for key, value in SETTINGS.items()]
        return Command("ingest", "--store", address, "--model", self.model, *claims, *settings)

    def places(self, kind):
        return [place for place, stage in enumerate(self.stages) if stage.kind == kind]

    def check(self, address, at_least=0):
        """The store has whole claims only, and running again completes it. Gives their number."""
        found = rows(address)
        kept = {row["owner"] for row in found if row["kind"] == "Claim"}
        assert len(kept) >= at_least
        whole = [row for row in self.rows if _claim(row) in kept]
        assert _lines([row for row in found if _claim(row)], "prior") == _lines(whole, "prior")
        again = ingest_claims(CLAIMS, store=address, model=self.model, progress=False, **SETTINGS)
        assert again["kept"].tolist() == [len(kept)]
        assert _lines(rows(address)) == _lines(self.rows)
        return len(kept)


def acknowledged(command):
    """How many claims the store said it had written. The first write is the run's."""
    return min(len(CLAIMS), sum(stage.kind == "write" for stage in command.stages) - 1)


def folders(parent):
    numbers = count()

    @contextmanager
    def fresh():
        yield str(parent / f"store-{next(numbers)}")

    return fresh


def blank(server):
    """Without the constraints too, so that each ingest makes the store from nothing."""

    @contextmanager
    def fresh():
        with server.emptied() as address:
            for row in server.run("SHOW CONSTRAINTS YIELD name"):
                server.run("DROP CONSTRAINT $name", **row)
            yield address

    return fresh


def rows(address):
    """Every node and edge. An ingest that is stopped early has made no store yet."""
    try:
        store = connect(address)
    except LatentGraphError as error:
        assert "There is no store" in str(error)
        return []
    found = tables.rows(store.read(NODES)) + tables.rows(store.read(EDGES))
    for kind, pattern in COUNTED.items():
        [counted] = store.read(f"MATCH {pattern} RETURN count(n) AS n")["n"]
        assert counted == sum(row["kind"] == kind for row in found)
    return found


def _claim(row):
    """The id of the claim that a node or an edge is part of, if any."""
    if row["kind"] in ("Run", "Concept", "Tally", "Control", "HAS_CONTROL"):
        return None
    owner = row.get("owner") or row["target" if row["kind"] == "HAS_CLAIM" else "source"]
    return "/".join(owner.split("/")[:2])


def _lines(rows, *ignored):
    """A fact may be marked as `prior` only by later claims, or by the controls."""
    kept = [
        row | {"properties": {k: v for k, v in row["properties"].items() if k not in ignored}}
        for row in rows
    ]
    return sorted(json.dumps(row, sort_keys=True) for row in kept)
