"""The parts of the method `entities` that need no model."""

import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentgraph import LatentGraphError, preview_claims
from latentgraph.core.names import key
from latentgraph.core.records import Claim, Curve, Decoded, Output
from latentgraph.facts.curves import read_curves, with_texts
from latentgraph.methods.entities.mentions import find_mentions
from latentgraph.methods.entities.questions import (
    KINDS,
    KNOWN_FACTS,
    calibration_names,
    example_sets,
    read_questions,
)
from latentgraph.methods.entities.scores import scored
from latentgraph.methods.entities.statements import states
from latentgraph.methods.tagger import Tagger

QUESTIONS = {question.relation: question for question in read_questions()}
BUILT_IN_NAMES = {name for about in KINDS.values() for name in about["names"]} | {
    name for question in QUESTIONS.values() for name, _ in question.examples
}
VALID = """[[question]]
relation = "Habitat"
heading = "Habitat of each animal:"
kinds = ["Animal"]
examples = { Camel = "desert", Fennec = "Desert", Trout = "river", Yak = "hills", Cod = "sea" }
"""


@pytest.mark.parametrize(
    ("claim", "mentions"),
    [
        ("Marie Curie discovered radium in Paris", ["Marie Curie", "Paris"]),
        ("Yesterday Aston Villa F.C. won in May.", ["Aston Villa F.C."]),
        ("Finding Nemo is an Australian film from 2003.", ["Finding Nemo"]),
        (
            "In Peru, Ludwig van Beethoven met Apollo 11.",
            ["Peru", "Ludwig van Beethoven", "Apollo 11"],
        ),
        ('He sang "Born to Run" in Rome, and Rome cheered.', ["Born to Run", "Rome"]),
        ("The city of Lodz is in the Czech Republic.", ["Lodz", "Czech Republic"]),
        ("Carbon dioxide harms polar bears", ["Carbon dioxide", "polar bears"]),
        ("Alice in Wonderland is a film.", ["Alice in Wonderland"]),
        ("France and Spain are in Europe.", ["France", "Spain", "Europe"]),
        ("In Germany the Nazis met Ivan.", ["Germany", "Nazis", "Ivan"]),
        ("In March 2010 Apple grew.", ["Apple"]),
        ("Ivan the Terrible ruled.", ["Ivan the Terrible"]),
        ("it is so", []),
    ],
)
def test_mentions(claim, mentions):
    assert preview_claims([claim], method="entities")["weighted"].tolist() == [mentions]


@given(
    st.lists(st.sampled_from(["The", "of", "Ada", "-", " ", " ", '"', "é", "7", "(", "cats", "."]))
)
def test_mentions_lie_apart_and_within_any_text(pieces):
    text = "".join(pieces)
    spans = find_mentions(Tagger().tagged(text))
    ends = [0, *(end for span in spans for end in span), len(text)]
    assert ends == sorted(ends)
    assert all(key(text[a:b]) for a, b in spans)


@pytest.mark.parametrize(
    ("claim", "relation", "expected"),
    [
        ("The city of Aa is in the Bb.", "country", True),
        ("Aa is a town located in Bb", "country", True),
        ("The capital of Aa is Bb", "capital", True),
        ("Bb is the capital of Aa", "capital", True),
        ("Bb directed Aa", "director", True),
        ("Aa is not in Bb", "country", False),
        ("It isn't true that Aa is in Bb", "country", False),
        ("She lived in Aa and in Bb", "country", False),
        ("Aa has a building in Bb", "headquarters", False),
        ("Aa is far from Bb", "country", False),
        ("Aa opened an office in Bb", "headquarters", False),
        ("Aa is in Bb", "headquarters", True),
        ("Bb starred in Aa", "director", False),
    ],
)
def test_what_a_claim_states(claim, relation, expected):
    subject, answer = ((claim.index(name), claim.index(name) + 2) for name in ("Aa", "Bb"))
    assert states(claim, QUESTIONS[relation], subject, answer) == expected


def test_built_in_questions_keep_their_examples_names_and_facts_apart():
    assert len(QUESTIONS) >= 25
    for question in QUESTIONS.values():
        one, other = ({key(answer) for _, answer in some} for some in example_sets(question))
        assert not one & other
        assert len(calibration_names(question)) >= 8, question.relation
        assert not set(calibration_names(question)) & dict(question.examples).keys()
    facts = list(csv.DictReader(KNOWN_FACTS.read_text("utf-8").splitlines()))
    assert not {fact["subject"] for fact in facts} & BUILT_IN_NAMES
    assert {fact["relation"] for fact in facts} <= QUESTIONS.keys()


@pytest.mark.shared_data
def test_no_built_in_name_is_in_the_public_test_sets(shared):
    subjects = pd.read_csv(shared / "relations/facts.csv")["subject"]
    assert not BUILT_IN_NAMES & {*subjects, *pd.read_csv(shared / "truth/cities.csv")["city"]}


def test_a_users_question_is_read_and_split(tmp_path):
    (tmp_path / "q.toml").write_text("\ufeff" + VALID.replace("\n", "\r\n"), "utf-8", newline="")
    [question] = read_questions(tmp_path / "q.toml")
    assert (question.relation, question.kinds) == ("habitat", ("animal",))
    names = [[name for name, _ in some] for some in example_sets(question)]
    assert names == [["Camel", "Fennec", "Yak"], ["Trout", "Cod"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[[question]]", "[[questions]]", r"tables headed \[\[question\]\]"),
        ("[[question]]", "[question]", r"tables headed \[\[question\]\]"),
        ("heading", "headline", "question 1: there is no key 'headline'. Did you mean 'heading'"),
        ('relation = "Habitat"', "", "needs the key relation"),
        ('["Animal"]', '"animal"', "kinds must be a list"),
        ('"Animal"', '"animals"', "Did you mean 'animal'"),
        ('"sea"', "3", "3 must be text"),
        ('"sea"', '" "', "must be text"),
        (', Cod = "sea"', "", "two sets"),
        ('"Habitat"', '"is"', "kept for kinds"),
        ("Camel =", "Camel", "Cannot read questions"),
        (VALID, VALID * 2, "question 2: an earlier one"),
    ],
)
def test_a_faulty_question_is_named(tmp_path, old, new, message):
    (tmp_path / "q.toml").write_text(VALID.replace(old, new))
    with pytest.raises(LatentGraphError, match=message):
        read_questions(tmp_path / "q.toml")


def test_only_an_answer_that_lasts_is_a_fact_and_names_stay_whole():
    layers, title = tuple(range(17)), "Oh, Mr (Porter) ∨ ¬"
    curves = (
        Curve(title, "home country", "Peru", layers, (0.1,) * 12 + (0.6, 0.6, 0.5, 0.9, 0.4)),
        Curve(title, "is", "Film", layers, (0.9,) * 3 + (0.0,) * 13 + (0.8,)),
    )
    outputs = (*(Output(n, "") for n in range(16)), Output(16, '{"label": false, "fa', "answer"))
    decoded = with_texts(Decoded(Claim("A b"), outputs, curves=curves), 0.5)
    found = read_curves(decoded, 0.5)
    facts = [(n, f.subject, f.object, f.confidence) for n in layers for f in found[n].facts]
    peru = [(n, title, "Peru", c) for n, c in zip(range(12, 16), (0.6, 0.6, 0.5, 0.9), strict=True)]
    assert facts == [*peru, (16, title, "Film", 0.8)]
    assert decoded.outputs[15].text == f'HomeCountry("{title}", Peru)'
    assert found[16].label is False


def test_validation_counts_whole_answers():
    columns = ["subject", "relation", "object"]
    facts = [("A", "r", "United States"), ("B", "r", "Peru"), ("C", "r", "Chad"), ("D", "s", "x")]
    typed = [("A", "r", "United States", True), ("B", "r", "Peru", False), ("C", "r", "Mali", True)]
    answers = [
        ("A", "r", "US", 1, 0.95, True),
        ("A", "r", "US", 2, 0.95, True),
        ("A", "r", "United Kingdom", 2, 0.75, True),
        ("C", "r", "chad", 2, 0.75, True),
        ("B", "r", "Peru", 2, 0.4, False),
        ("A", "unjudged", "y", 2, 0.7, True),
        ("Zog", "r", "Peru", 1, 0.8, True),
        ("Zig", "r", "Peru", 1, 0.4, False),
    ]
    facts = pd.DataFrame(facts, columns=columns)
    typed = pd.DataFrame(typed, columns=[*columns, "is_confident"])
    answers = pd.DataFrame(answers, columns=[*columns, "layer", "confidence", "is_edge"])
    found = scored(facts, typed, answers, ["Zog", "Zig"], [0, 1, 2])
    error = (2 * 0.05 + 2 * 0.25 + 0.6) / 5
    assert found.summary["value"].tolist() == pytest.approx([2 / 3, 3 / 4, 1 / 2, 1, error, 1 / 2])
    assert found.layers["read"].tolist() == [0, 1, 3]
    nothing = scored(facts, typed, answers[:0], [], [0]).summary["value"]
    assert nothing.fillna(-1).tolist() == [-1, -1, 0, 0, -1, -1]
