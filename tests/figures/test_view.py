from collections import Counter

import pytest

from latentgraph import LatentGraphError, query, view
from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.exports.readings_latex import readings_latex
from latentgraph.facts.graph import claim_graph
from latentgraph.figures.drawing.marks import marked_claim
from latentgraph.figures.query_view import result_view
from latentgraph.figures.strip import strip_scene, typical
from latentgraph.figures.timeline import timeline
from latentgraph.figures.view import node_states
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claim
from tests.figures import cases as c
from tests.generated import generate, generated_claims, generated_run


def states(change):
    return {c.as_fact(edge): state for edge, state in change.items()}


def test_both_engines_give_the_facts_that_were_written(store):
    c.fill(store)
    found = view(c.ADA.text, store=store)
    assert c.facts_in(found) == c.by_layer(c.ADA_FACTS)
    assert [f.label for f in found.frames] == [None, True, True, None, False, True, True]
    assert found.about.items() >= {"model": "tiny/model", "revision": "abc123"}.items()
    edges = query("MATCH p = ()-[:FACT {claim: $claim}]->() RETURN p", store=store, claim=c.ADA.id)
    assert c.facts_in(result_view(edges, {})) == c.by_layer(c.ADA_FACTS)


def test_changes_pass_over_unreadable_layers_and_leave_the_answer_plain(ada):
    changes = list(map(states, ada.changes(ada.frames)))
    assert changes[2] == {c.PERSON: "new", c.BORN: "new", c.BYRON: "lost"}
    assert changes[3] == {}
    new = dict.fromkeys([c.NOT_BORN, c.DIED, c.CAPITAL, c.ISLAND], "new")
    assert changes[4] == {c.PERSON: "kept", c.BORN: "lost", **new}
    assert changes[6] == {c.BORN: "plain", c.CAPITAL: "plain"}


def test_changes_and_hidden_priors_agree_with_the_evolution_query(embedded):
    generate(embedded, claims=2, layers=20)
    for decoded in generated_claims(2, 20):
        for hide in (False, True):
            found = view(decoded.claim.id, store=embedded, hide_prior=hide)
            table = query("evolution", {"hide_prior": hide}, store=embedded, claim=decoded.claim.id)
            assert Counter(
                (frame.layer, state == "lost", *c.as_fact(edge)[:4])
                for frame, change in zip(found.frames, found.changes(found.frames), strict=True)
                for edge, state in change.items()
                if state in ("new", "lost")
            ) == Counter(
                (r.layer, r.change == "disappears", r.subject, r.relation, r.object, r.negated)
                for r in table.itertuples()
            )


def test_the_prior_is_drawn_apart_without_controls(embedded):
    run, band = generated_run("run", 3), "IsBand(The Beatles)"
    texts = [band, f"{band} ∧ IsPoet(Ada) ∧ IsBand(Abba)", "IsPoet(Ada)"]
    decoded = Decoded(Claim("Ada wrote"), tuple(Output(*one) for one in enumerate(texts)))
    start_run(embedded, run)
    write_claim(embedded, "run", claim_graph(run, decoded))
    found = view("Ada wrote", store=embedded)

    changes = found.drawn_changes(found.frames)
    assert [{e.source.name: state for e, state in one.items()} for one in changes] == [
        {"The Beatles": "prior"},
        {"The Beatles": "prior", "Ada": "new", "Abba": "new"},
        {"Ada": "kept", "Abba": "lost"},
    ]
    nodes = node_states([((e.source, e.target), state) for e, state in changes[1].items()])
    assert [node.name for node in nodes if nodes[node] != "new"] == ["The Beatles"]
    assert any("prior" in getattr(shape, "text", "") for shape in strip_scene(found).shapes)
    marks = {line.get_label(): list(line.get_xdata()) for line in timeline(found).axes[0].lines}
    assert marks["prior"] == [0, 1]
    assert f"prior: {band}" in readings_latex(found, "two")
    assert not view("Ada wrote", store=embedded, hide_prior=True).frames[0].edges


@pytest.mark.parametrize(
    ("entity", "hops", "expected"),
    [
        ("britain", 1, {c.ISLAND}),
        ("Britain", 2, {c.ISLAND, c.CAPITAL}),
        ("LordByron", 9, {c.BYRON}),  # a property leads nowhere
        ("Person", 1, {c.BYRON, c.PERSON}),
    ],
)
def test_a_neighbourhood(ada, entity, hops, expected):
    assert {fact[1:] for fact in c.facts_in(ada.select(entity=entity, hops=hops))} == expected


def test_a_choice_of_layers_keeps_the_answer(ada):
    assert ada.select("1,4-5").layers == [1, 4, 5, 6]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"layers": "5-9"}, "no layer 7–9. It has 0–6"),
        ({"entity": "Londn"}, "Did you mean 'London'"),
        ({"entity": "London", "hops": 0}, "at least 1 hop"),
    ],
)
def test_bad_choices(ada, choice, message):
    with pytest.raises(LatentGraphError, match=message):
        ada.select(**choice)


def test_the_strip_picks_readable_layers_that_are_typical(ada):
    assert [frame.layer for frame in typical(ada.readings, 9)] == [1, 2, 4, 5]
    assert [frame.layer for frame in typical(ada.readings, 1)] == [5]


@pytest.mark.parametrize("name", ["facts", "evolution", "lost", "contradictions"])
def test_a_result_puts_no_fact_in_a_layer_that_lacks_it(cases, name):
    params = {"min_layers": 1} if name == "lost" else {}
    found = c.facts_in(result_view(query(name, params, store=cases, claim=c.ADA.id), {}))
    assert found and found <= c.by_layer(c.ADA_FACTS)
    if name == "contradictions":
        assert found == c.by_layer(
            {2: [c.BORN], 4: [c.NOT_BORN], 5: [c.BORN, c.NOT_BORN], 6: [c.BORN]}
        )


def test_paths_keep_the_direction_of_their_facts(cases):
    paths = query("paths", {"start": "Britain", "end": "London"}, store=cases, claim=c.ADA.id)
    assert c.facts_in(result_view(paths, {})) == c.by_layer({None: [c.CAPITAL, c.ISLAND]})


def test_bare_edges_get_their_names_and_claims_stay_apart(cases):
    found = result_view(query("MATCH ()-[f:FACT]->() RETURN collect(f) AS all", store=cases), {})
    assert c.facts_in(found) == c.by_layer(c.ADA_FACTS) + c.by_layer(c.AWKWARD_FACTS)
    assert {n.claim for f in found.frames for n in f.nodes} == {c.ADA.id, c.AWKWARD.id}


def test_triples_that_do_not_say_whether_they_are_negated_make_no_graph(cases):
    cypher = (
        "MATCH (s)-[f:FACT]->(o) RETURN s.name AS subject, f.relation AS relation, o.name AS object"
    )
    assert result_view(query(cypher, store=cases), {}) is None


def test_only_weighted_tokens_are_marked(ada, awkward):
    marks = [part.split(">")[-1] for part in marked_claim(ada).split("</mark>")[:-1]]
    assert marks == ["Lovelace", "London"]
    assert "<img" not in marked_claim(awkward)
    assert "&lt;/script&gt;&lt;img</mark>" in marked_claim(awkward)
