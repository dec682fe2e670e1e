"""The words of facts and claims, and when a fact merely repeats its claim."""

import pytest

from latentgraph.analysis.measures.claim_graphs import Edge
from latentgraph.analysis.measures.terms import is_echo, terms
from latentgraph.facts.literals import parse


@pytest.mark.parametrize(
    "text", ["Marie Mary Mars", "Julie July", "Peter Pete pet", "Homer home", "mother moth"]
)
def test_names_that_begin_alike_are_different_words(text):
    assert len(terms(text)) == len(text.split())


@pytest.mark.parametrize(
    "text", ["writer writes writing", "married marries marry", "lie lies", "winners wins"]
)
def test_forms_of_a_word_are_one(text):
    assert len(terms(text)) == 1


@pytest.mark.parametrize(
    ("claim", "echo", "opposite"),
    [
        ("Ada founded a school.", "FounderOf(Ada, School)", "¬FounderOf(Ada, School)"),
        ("Ada is a poet.", "IsPoet(Ada)", "IsNotPoet(Ada)"),
        ("Ada has children.", "HasChildren(Ada)", "HasNoChildren(Ada)"),
        ("Ada married Tom.", "Married(Ada, Tom)", "NeverMarried(Ada, Tom)"),
        ("Ada is not a poet.", "¬IsPoet(Ada)", "IsPoet(Ada)"),
        ("Ada isn’t a poet.", "¬IsPoet(Ada)", "IsPoet(Ada)"),
        ("Ada never married Tom.", "NeverMarried(Ada, Tom)", "Married(Ada, Tom)"),
        ("Ada did not marry Tom.", "NeverMarried(Ada, Tom)", "Married(Ada, Tom)"),
        ("No cats fly.", "¬Flies(Cats)", "Flies(Cats)"),
        ("Ada, a poet, never married.", "IsPoet(Ada)", "¬IsPoet(Ada)"),
        ("Ada is not a poet but a singer.", "IsSinger(Ada)", "¬IsSinger(Ada)"),
        ("Ada is not only a poet.", "IsPoet(Ada)", "¬IsPoet(Ada)"),
        ("Dr. No is a film.", "IsFilm(Dr. No)", "¬IsFilm(Dr. No)"),
        ("No Doubt is a band.", "IsBand(No Doubt)", "¬IsBand(No Doubt)"),
    ],
)
def test_an_echo_has_the_sign_of_its_claim(claim, echo, opposite):
    facts = parse(f"{echo} ∧ {opposite}").facts
    edges = [Edge(fact.subject, fact.relation, fact.object, fact.negated) for fact in facts]
    assert [is_echo(edge, claim) for edge in edges] == [True, False]
