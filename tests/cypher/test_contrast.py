"""`query contrast`, its figure and `divergence` agree with plain Python, on both engines."""

import json
import random
import shlex
from collections import Counter

import numpy as np
import pytest
from matplotlib.colors import to_hex

from latentgraph import LatentGraphError, divergence, query
from latentgraph.core import tables
from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.facts.graph import claim_graph
from latentgraph.figures.results.contrast import contrast, group_colours
from latentgraph.figures.results.divergence import divergence as divergence_figure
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
    diff, found = (
        query(name, {"other": "shallow"}, store=filled, run="deep") for name in ("diff", "contrast")
    )
    assert tables.rows(found[diff.columns]) == tables.rows(diff)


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


def test_the_figure_marks_each_fact_in_its_layer_and_group(filled):
    params = {"against": CHICAGO, "other": "shallow", "shared": True}
    figure = contrast(query("contrast", params, store=filled, run="deep", claim=TORONTO))
    ax = figure.axes[1]
    labels = {label.get_position()[1]: label.get_text() for label in ax.get_yticklabels()}
    layers = {label.get_position()[0]: label.get_text() for label in ax.get_xticklabels()}
    groups = {colour: group for group, colour in group_colours(figure.theme).items()}

    def nearest(named, place):
        return named[min(named, key=lambda at: abs(at - place))]

    drawn = {
        (nearest(labels, y), nearest(layers, x), groups[to_hex(marks.get_facecolor()[0])])
        for marks in ax.collections
        for x, y in (path.vertices[:4].mean(axis=0) for path in marks.get_paths())
    }
    rows = [*expected_rows(("deep", TORONTO), ("shallow", CHICAGO), ("Toronto", "Chicago"))]

    def named(fact):
        """A fact of only one of the two subjects is not put under both names."""
        subjects = {row[5] for row in rows if row[6:] == fact}
        return subjects.pop() if len(subjects) == 1 else fact[-1]

    assert drawn == {
        (
            f"{named((relation, object, negated, subject))} · "
            f"{'¬ ' * negated}{relation} · {object}",
            "Answer" if layer == DEPTHS[run] else str(layer),
            f"only_{side.lower()}" if only_in else "shared",
        )
        for side, run, _, layer, only_in, _, relation, object, negated, subject in rows
    }
    first, second, *_ = (text.get_text() for text in figure.legends[0].get_texts())
    assert first.endswith(f"{TORONTO} (run deep)") and second.endswith(f"{CHICAGO} (run shallow)")


PAIRS = {
    (TORONTO, CHICAGO): ("Toronto", "Chicago"),
    ("Niger is dry", "Nigeria is dry"): ("Niger", "Nigeria"),
    ("Toronto is in Peru", "Canada has Toronto"): (),
    (TORONTO, "Toronto is in Peru"): ("Canada", "Peru"),
}


def test_divergence(filled):
    found = divergence([*PAIRS, (CHICAGO, TORONTO)], store=filled, run="deep", seed=3)
    assert found["kind"].tolist() == ["reading"] * DEPTHS["deep"] + ["answer"]
    rng = np.random.default_rng(3)
    draws = [rng.integers(len(PAIRS), size=len(PAIRS)) for _ in range(1000)]
    for row in found.itertuples():
        counts = {}
        for number, (pair, paired) in enumerate(PAIRS.items()):
            a, b = (
                {(s in paired or s, *rest) for s, *rest in facts_of("deep", claim)[row.layer]}
                for claim in pair
            )
            if a or b:
                counts[number] = len(a & b), len(a - b), len(b - a)
        distances = {number: 1 - one[0] / sum(one) for number, one in counts.items()}
        drawn = ([distances[n] for n in draw if n in distances] for draw in draws)
        ends = np.percentile([sum(one) / len(one) for one in drawn if one], [2.5, 97.5])
        assert row.pairs == len(counts)
        assert row.divergence == pytest.approx(np.mean([*distances.values()]))
        assert [row.low, row.high] == pytest.approx(ends)
        assert [row.shared, row.only_a, row.only_b] == pytest.approx(np.mean([*counts.values()], 0))
    answer, layers, _ = divergence_figure(found).axes[0].lines
    assert [*layers.get_ydata(), *answer.get_ydata()] == found["divergence"].tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"true,false\n{TORONTO},{TORONTO}", "same claim on both sides"),
        (f"A;B\n{TORONTO};{CHICAGO}\n{TORONTO};", "row 3: The claim is empty"),
        (f"{TORONTO},{CHICAGO}", "the columns true and false, or a and b"),
        ("a,b\n", "holds no pairs"),
    ],
)
def test_bad_files_of_pairs(tmp_path, content, message):
    (file := tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(LatentGraphError, match=message):
        divergence(file, store=tmp_path / "none")


def test_missing_claims_are_named_with_the_command_that_adds_them(filled, cli, tmp_path):
    (file := tmp_path / "my pairs.csv").write_text(f"true,false\n{TORONTO},Lima is in Canada\n")
    ran = cli("divergence", file, "--store", filled, "--run", "deep")
    assert ran.code == 1 and "lacks 'Lima is in Canada'." in ran.stderr
    _, *command = shlex.split(ran.stderr.partition("with: ")[2])
    where = ["--store", filled.address, "--run", "deep"]
    assert command == ["ingest", str(file), *where, "--no-labels", "--text-column", "false"]
