"""The rows and helpers that ingest derives for a claim."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.facts import forms
from latentgraph.facts.graph import claim_graph
from tests.generated import generated_claims, generated_run

RUN = generated_run()


def graph_of(*texts, claim="A claim", **fields):
    outputs = tuple(Output(layer, text, **fields) for layer, text in enumerate(texts))
    return claim_graph(RUN, Decoded(Claim(claim), outputs))


def test_spellings_merge_and_repeats_are_one_fact():
    graph = graph_of("IsBad(Joker) ∧ IsBad(The Joker) ∧ ¬IsBad(the joker)", "IsOld(The Joker)")
    assert [entity.name for entity in graph.entities if not entity.property] == ["The Joker"]
    facts = [(fact.layer, fact.position, fact.negated) for fact in graph.facts]
    assert facts == [(0, 0, False), (0, 1, True), (1, 0, False)]
    assert [reading.facts for reading in graph.readings] == [2, 1]


@pytest.mark.parametrize(
    ("text", "focus"),
    [
        ("IsCat(Tom) ∧ IsMouse(Jerry) ∧ IsSmall(Jerry)", "Jerry"),
        ("IsCat(Tom) ∧ IsMouse(Jerry) ∧ IsMouse(Jerry)", "Tom"),
        ("Chases(Tom, Jerry) ∧ Feeds(Sue, Jerry)", "Tom"),
        ("No facts here.", None),
    ],
)
def test_focus(text, focus):
    assert graph_of(text).readings[0].focus == focus


def test_a_name_that_is_ever_a_subject_is_no_property():
    graph = graph_of("IsBatman(Bruce) ∧ IsRich(Bruce)", "LivesIn(Batman, Gotham)")
    assert [entity.name for entity in graph.entities if entity.property] == ["Rich"]


def test_a_fact_names_the_claim_by_an_entity_and_not_by_a_property():
    text = "IsPoet(Ada) ∧ Met(Tom, Ada) ∧ IsPoet(Tom) ∧ Met(Tom, Sue)"
    facts = graph_of(text, claim="Ada is a poet").facts
    assert [fact.in_claim for fact in facts] == [True, True, False, False]


@pytest.mark.parametrize(
    "arguments",
    [
        ("Ada", "July 4, 1776"),
        ("Ada", "july 4th,1776", "Boston"),
        ("Ada", "Thursday, 4th of July, 1776"),
        ("Ada", "Sept. 3, 742"),
        ("Ada", "March 15, 44 BC"),
        ("Ada", "July, 1776"),
        ("Ada", "July 4, 1776 to May 5, 1821"),
        ("July 4, 1776", "Boston"),
        ("May", "1956"),
        ("Theresa May", "1956"),
        ("Ada", "Brian May", "1970"),
        ("Apollo 11", "1969"),
        ("Ada", "May 4", "330,000"),
        ("Ada", "May 4", "12"),
    ],
    ids=str,
)
def test_a_date_is_one_argument(arguments):
    graph = graph_of(f"On({', '.join(arguments)})")
    assert (*(entity.name for entity in graph.entities), *graph.facts[0].extra) == arguments


def test_the_probability_is_that_of_the_label_written():
    graph = graph_of('{"label": true}', '{"label": false}', "Perhaps.", p_true=0.25)
    assert [reading.probability for reading in graph.readings] == [0.25, 0.75, None]


def test_the_order_of_outputs_changes_nothing():
    for decoded in generated_claims(3):
        a = claim_graph(RUN, decoded)
        b = claim_graph(RUN, Decoded(decoded.claim, decoded.outputs[::-1]))
        assert (a.readings, a.entities, a.facts) == (b.readings, b.entities, b.facts)


@pytest.mark.parametrize(
    ("name", "claim", "expected"),
    [
        ("YouTube", "Youtube is a website", True),
        ("Beyonce", "Beyoncé's album sold well", True),
        ("Barack Obama", "Obama was elected", True),
        ("United States", "It is in the U.S. today", True),
        ("Ian Thorpe", "It is wet", False),
        ("The Who", "It was found by a man who swam", False),
        ("The Who", "Keith Moon drummed for the Who", True),
        ("April 1914", "She wed on April 15, 1894", False),
        ("San Francisco Giants", "He left the San Francisco 49ers", False),
        ("Rob", "Robin is a bird", False),
        ("Henry I of England", "England is wet", False),
        ("Republic of India", "The Republic of Chad is dry", False),
        ("Queen Anne", "Queen Mary was crowned", False),
        ("Athena Academy", "Aristotle taught at the Academy", False),
        ("Academy", "Aristotle taught at the Academy", True),
        ("University of Oxford", "University is hard", False),
        ("Shirley Temple", "The Temple was burnt", False),
        ("Shirley Temple", "Temple was an actress", True),
        ("Nile River", "Cairo is on the Nile", True),
        ("New York Yankees", "He left the Yankees", True),
        ("United States of America", "He left the United States", True),
        ("South Africa", "Thebes lies in Africa", False),
        ("New Mexico", "Mexico is dry", False),
        ("Kanye West", "West is a rapper", True),
        ("Thebes", "He carved the Bes", False),
        ("ABC", "It aired on A.B.C. once", True),
        ("July 4, 1776", "It began on July 4, 1776.", True),
        ("July 4, 1776", "He died on July 4, 1826.", False),
    ],
)
def test_in_claim(name, claim, expected):
    assert forms.in_claim(name, claim) is expected


@pytest.mark.parametrize(
    ("short", "long", "expected"),
    [
        ("John Kennedy", "John F. Kennedy", True),
        ("John F. Kennedy", "President John F. Kennedy", True),
        ("Mercury", "Mercury (planet)", True),
        ("polar bear", "Polar bears", True),
        ("USA", "United States of America", True),
        ("John Q. Adams", "John P. Q. Adams", False),
        ("Tom", "Tom and Jerry", False),
        ("Ada", "Ada's father", False),
        ("Louis X", "Louis XIV", False),
        ("11", "Apollo 11", False),
        ("15", "1.5", False),
    ],
)
def test_forms_of_a_name(short, long, expected):
    assert (forms.plain(short) in forms.forms(long)) is expected


NAMES = st.text(st.sampled_from("aAbB sé北.,:&'(-1\u0301"), max_size=12) | st.text(max_size=8)


@given(st.lists(st.tuples(NAMES, NAMES), max_size=5), st.text(max_size=20))
def test_any_names_give_a_graph_whose_facts_join_its_entities(pairs, claim):
    graph = graph_of(" ∧ ".join(f"Near({a}, {b}) ∧ IsBig({b})" for a, b in pairs), claim=claim)
    keys = [entity.key for entity in graph.entities]
    assert sorted(keys) == sorted({end for f in graph.facts for end in (f.source, f.target)})
    assert (graph.readings[0].focus is None) == (not graph.facts)
    assert all(e.plain not in e.short_forms + e.acronyms for e in graph.entities)
