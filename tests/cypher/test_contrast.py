"""`query contrast` gives the rows of a plain Python computation, on both engines."""

import json
import random
from collections import Counter

import pytest

from latentgraph import LatentGraphError, query
from latentgraph.core import tables
from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.facts.graph import claim_graph
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claims
from tests.generated import generated_run

TORONTO, CHICAGO = "Toronto is in Canada", "Chicago is in Canada."
NAMES = {  # by claim
    TORONTO: ["Toronto", "Canada"],
    CHICAGO: ["Chicago", "Canada"],
    "Toronto is in Peru": ["Toronto", "Peru"],
    "The Hague's in Peru": ["The Hague", "Peru"],
    "Canada has Toronto": ["Canada", "Toronto"],
    "Niger is dry": ["Niger"],
    "Nigeria is dry": ["Nigeria"],
}
DEPTHS = {"deep": 6, "shallow": 4}


def facts_of(run, claim):
    """By layer, with the answer last: sets of (subject, relation, object, negated)."""
    rng = random.Random(run + claim)
    said = [("is", "City"), ("country", "Canada"), ("country", "Peru"), ("near", "Toronto")]
    pool = [
        (subject, *rest, negated)
        for subject in dict.fromkeys([*NAMES[claim], "Chicago"])
        for rest in said
        for negated in (False, True)
    ]
    layers = [set(rng.sample(pool, len(pool) // 2)) for _ in range(DEPTHS[run] + 1)]
    layers[rng.randrange(DEPTHS[run])] = set()
    return layers


def written(facts):
    literals = [
        "¬" * negated + (f"Is{o}({s})" if r == "is" else f"{r.title()}({s}, {o})")
        for s, r, o, negated in sorted(facts)
    ]
    return json.dumps({"label": True, "facts": literals})


@pytest.fixture(scope="module")
def filled(module_store):
    for name, depth in DEPTHS.items():
        run = generated_run(name, depth)
        start_run(module_store, run)
        graphs = []
        for claim in NAMES:
            outputs = tuple(
                Output(layer, written(facts), "answer" if layer == depth else "reading")
                for layer, facts in enumerate(facts_of(name, claim))
            )
            graphs.append(claim_graph(run, Decoded(Claim(claim), outputs)))
        write_claims(module_store, name, graphs)
    return module_store


def expected_rows(a, b, paired):
    def compared(fact):
        return ("either" if fact[0] in paired else fact[0], *fact[1:])

    for side, here, there in (("A", a, b), ("B", b, a)):
        ours, theirs = facts_of(*here), facts_of(*there)
        label = here[1] if a[0] == b[0] else here[0] if a[1] == b[1] else ": ".join(here)
        common = range(min(len(ours), len(theirs)) - 1)
        for layer, faced in [*zip(common, common, strict=True), (len(ours) - 1, -1)]:
            for fact in ours[layer]:
                shared = compared(fact) in map(compared, theirs[faced])
                subject = " / ".join(paired) if fact[0] in paired else fact[0]
                yield side, *here, layer, None if shared else label, *fact, subject


@pytest.mark.parametrize(
    ("first", "second", "other", "paired"),
    [
        (TORONTO, CHICAGO, "deep", ("Toronto", "Chicago")),
        (TORONTO, CHICAGO, "shallow", ("Toronto", "Chicago")),
        (TORONTO, TORONTO, "shallow", ()),
        (TORONTO, "Toronto is in Peru", "deep", ("Canada", "Peru")),
        (TORONTO, "The Hague's in Peru", "deep", ("Toronto", "The Hague")),
        (TORONTO, "Canada has Toronto", "deep", ()),
        ("Niger is dry", "Nigeria is dry", "deep", ("Niger", "Nigeria")),
    ],
)
def test_rows(filled, first, second, other, paired):
    params = {"against": second.upper(), "other": other, "shared": True}
    found = query("contrast", params, store=filled, run="deep", claim=first)
    columns = "side run claim layer only_in subject relation object negated compared_as"
    rows = [tuple(row.values()) for row in tables.rows(found[columns.split()])]
    assert Counter(rows) == Counter(expected_rows(("deep", first), (other, second), paired))


def test_by_default_only_the_differences(filled):
    asked = {"store": filled, "run": "deep", "claim": TORONTO}
    everything = query("contrast", {"against": CHICAGO, "shared": True}, **asked)
    differences = query("contrast", {"against": Claim(CHICAGO).id}, **asked)
    assert 0 < len(differences) < len(everything)
    assert tables.rows(differences) == tables.rows(everything.dropna(subset="only_in"))


def test_two_whole_runs_give_the_rows_of_diff(filled):
    diff, contrast = (
        query(name, {"other": "shallow"}, store=filled, run="deep") for name in ("diff", "contrast")
    )
    assert tables.rows(contrast[diff.columns]) == tables.rows(diff)


@pytest.mark.parametrize(
    ("claim", "params", "message"),
    [
        (TORONTO, {}, "against=CLAIM or --param other=RUN"),
        (None, {"against": CHICAGO}, "first claim too"),
        (TORONTO, {"against": TORONTO.lower()}, "the same one"),
        (TORONTO, {"against": "Chicago is in Canda"}, "Did you mean 'Chicago is in Canada.'"),
        (TORONTO, {"other": "deep"}, "another run"),
        (TORONTO, {"against": CHICAGO, "other": "gone"}, "no run 'gone'"),
    ],
)
def test_refusals(filled, claim, params, message):
    with pytest.raises(LatentGraphError, match=message):
        query("contrast", params, store=filled, run="deep", claim=claim)
