import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentgraph.core.names import fact_key, key, words
from latentgraph.facts.lexer import MOST_NESTING
from latentgraph.facts.literals import label_start, parse


def signs(text):
    return " ".join("+-"[fact.negated] + fact.subject for fact in parse(text).facts)


def answer(*items, **options):
    return json.dumps({"label": True, "facts": items}, **options)


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ("AuthorOf(Hamlet, William Shakespeare)", "Hamlet|author of|William Shakespeare|False"),
        ("¬IsDaughterOf(Matilda, Henry I)", "Matilda|is daughter of|Henry I|True"),
        ("IsFormerUSPresident(George W. Bush)", "George W. Bush|is|Former US President|False"),
        ("is_city(Berlin)", "Berlin|is|city|False"),
        ("PopulationOf(Bonn, 330,000)", "Bonn|population of|330,000|False"),
        ("Island(Malta)", "Malta|is|Island|False"),
        ("IsCity (Bonn)", "Bonn|is|City|False"),
        ("IsFilm(Savages (2012, US))", "Savages (2012, US)|is|Film|False"),
        ('Sang(Paul, "Hello, Goodbye")', "Paul|sang|Hello, Goodbye|False"),
        ("Wrote(King's son, 'It, Again')", "King's son|wrote|It, Again|False"),
        ("IsPerson(Martin Luther King, Jr.)", "Martin Luther King, Jr.|is|Person|False"),
        (
            "In(Apple, Inc., Washington, D.C., Sri Lanka)",
            "Apple, Inc.|in|Washington, D.C.|False|Sri Lanka",
        ),
        ("Met(Tom and Jerry, Not I, Rome,1990)", "Tom and Jerry|met|Not I|False|Rome|1990"),
        ("IsNotReal(Joker)", "Joker|is|Real|True"),
        ("DidNotKill(Joker, Robin)", "Joker|did kill|Robin|True"),
        ("isAda's_album(Notes)", "Notes|is|Adas album|False"),
        ("IsNotable(Ada)", "Ada|is|Notable|False"),
        ("ÉtéÀ(Beyoncé, 東京)", "Beyoncé|été à|東京|False"),
    ],
)
def test_equation_2(literal, expected):
    for text in (literal, answer(literal), answer(literal, ensure_ascii=False, indent=2)):
        parsed = parse(text)
        [fact] = parsed.facts
        found = (fact.subject, fact.relation, fact.object, str(fact.negated), *fact.extra)
        assert ("|".join(found), fact.literal) == (expected, literal)
        assert (parsed.status, parsed.unparsed) == ("structured", 0)


NEGATIVE = r"""¬P(a); not P(a); NOT P(a); !P(a); ~P(a); Not(P(a)); ¬(P(a)); ¬[P(a)]; ¬¬¬P(a);
isNotP(a); not_p(a); P(a) = false; P(a): False; P(a) is false; ¬P(a) = true; $\neg P(a)$; - ¬P(a)"""
POSITIVE = "¬¬P(a); not not P(a); ¬(¬P(a)); ¬IsNotP(a); ¬P(a) = false; P(a) == true; 1. **P(a)**"
NEITHER = """P(a) ∨ Q(b); P(a) or Q(b); P(a) -> Q(b); P(a) ∧ Q(b) → R(c); ¬(P(a) ∧ Q(b)); P(a) ∨;
¬(P(a), Q(b)); Or(P(a), Q(b)); Implies(P(a), Q(b)); P(a), Q(b), or R(c); If P(a), Q(b); -P(a);
P(a) ∧ Q(b) = false; P(a) != true; P(a)?; It is false that P(a) ∧ Q(b); ¬(P(a); ∀x. P(x);
IsFalse(IsP(a)); P(a, ¬b); P(a) (false); ~~P(a)~~; These are wrong: P(a); P(a) is not true; P();
¬(P(a) ∧ Q(; P(a) = fa; IsNot(a); P(a) v Q(b)"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (text.strip(), sign)
        for texts, sign in ((NEGATIVE, "-a"), (POSITIVE, "+a"), (NEITHER, ""))
        for text in texts.split(";")
    ],
)
def test_a_literal_has_the_right_sign_or_is_counted(text, expected):
    for form in (text, answer(text)):
        assert (signs(form), parse(form).unparsed) == (expected, 0 if expected else 1)


@pytest.mark.parametrize(
    ("text", "expected", "unparsed"),
    [
        ("P(a) ∧ (Q(b) ∨ R(c)), ¬S(d)", "+a -d", 1),
        ("P(a)\n∨ Q(b)\nR(c)", "+c", 1),
        ("Here are the facts:\n- P(a)\n- not Q(b)", "+a -b", 0),
        ("Label: false\nFacts: P(a), Q(b)", "+a +b", 0),
        ('```json\n{"label": true, "facts": ["P(a)", "Q(b)",]}\n```', "+a +b", 0),
        ("{'label': False, 'facts': ['P(a)', 'Q(b)']}", "+a +b", 0),
        ('{"facts": ["P("a", "z")" "Q(b)"]}', "+a +b", 0),
        ('{"facts": ["P(a), "Q(b)"]}', "+a +b", 0),
        ('{"facts": "P(a) ∧ Q(b)"}', "+a +b", 0),
        ('{"facts": ["P(a", "Q(b) ∧ IsAmerican", "It rains."]}', "+b", 3),
        ('{"facts": ["P(a) ∨", "Q(b)", "R(c)"]}', "+c", 1),
        ('{"facts": ["P(a)": false]}', "-a", 0),
        ('{"facts": [{"fact": "P(a)", "value": 0}]}', "", 1),
        ('{"facts": ["P(a)"], "refuted": ["Q(b)"]}', "+a", 1),
        ('{"facts": ["P(a)", "Q(b) \ufffd', "+a +b", 0),
        (r'{"facts": ["P(a\ud83d)"]}', "+a?", 0),
    ],
)
def test_mixed_and_damaged_answers(text, expected, unparsed):
    assert (signs(text), parse(text).unparsed) == (expected, unparsed)


@pytest.mark.parametrize(
    "text", ["", "]}", "Paris (France) is big.", "Author(s)", "He was in Savages(2012) too."]
)
def test_prose_is_no_fact(text):
    parsed = parse(text, cut_off=True)
    assert (parsed.status, parsed.facts) == ("unstructured", ())


@pytest.mark.parametrize("escaped", [True, False])
def test_a_cut_anywhere_keeps_the_complete_literals(escaped):
    text = answer("IsP(a) ∧ ¬Q(b, c)", "R(d) ∧ S(e)", ensure_ascii=escaped)
    whole = parse(text).facts
    for end in range(text.index("true") + 4, len(text) - 1):
        parsed = parse(text[:end], cut_off=True)
        assert parsed.facts == whole[: text[:end].count(")")]
        assert (parsed.status, parsed.label) == ("truncated", True)


def test_labels():
    text = '{"label": "False", "facts": []} {"label": true}'
    assert (parse(text).label, label_start(text)) == (False, text.index("False"))
    for text in ("It is true.", '{"label": tru', '{"label": "true or false"}'):
        assert (parse(text).label, label_start(text)) == (None, None)


def test_nesting_limit():
    assert signs("(" * MOST_NESTING + "P(a)" + ")" * MOST_NESTING) == "+a"
    parsed = parse("Q(b), " + "¬(" * 5000 + "P(a)" + ")" * 5000)
    assert ([fact.subject for fact in parsed.facts], parsed.unparsed) == (["b"], 1)


# Each formula is its text and a Python expression for its truth.
FORMULAS = st.recursive(
    st.sampled_from([(f"P({name})", name) for name in "abc"]),
    lambda inner: (
        inner.map(lambda f: (f"¬{f[0]}", f"(not {f[1]})"))
        | st.builds(
            lambda f, op, g: (f"({f[0]} {op[0]} {g[0]})", f"({f[1]} {op[1]} {g[1]})"),
            inner,
            st.sampled_from([("∧", "and"), ("∧", "and"), ("∨", "or"), ("→", "<=")]),
            inner,
        )
    ),
    max_leaves=8,
)


@given(FORMULAS)
def test_every_fact_follows_from_its_formula(formula):
    text, truth = formula
    parsed = parse(text)
    assert parsed.facts or parsed.unparsed
    for bits in range(8):
        world = {name: bool(bits >> at & 1) for at, name in enumerate("abc")}
        if eval(truth, dict(world)):
            assert all(world[fact.subject] != fact.negated for fact in parsed.facts)


@given(st.lists(st.sampled_from([*"()[]{}\"',\n\\∧∨¬:. ", "P(a)", "Is", '"facts": [', "\\u"])))
def test_no_text_raises(pieces):
    parsed = parse("".join(pieces))
    assert all(key(fact.subject) and key(fact.object) for fact in parsed.facts)


def test_spellings_of_one_name():
    same = ["The Joker", "joker", "TheJoker", " 'JOKER' ", "the_joker", "“The  Joker”"]
    assert {key(name) for name in same} == {"joker"}
    assert key("EmpressTheodora") == key("empress theodora")
    apart = ["C", "C++", "3.5", "35", "-35", "Theodora", "odora", "A. Lincoln", "Lincoln", "The"]
    assert len({key(name) for name in apart}) == len(apart)
    assert words("FormerUSPresident has_DVDs") == ["former", "us", "president", "has", "dvds"]
    facts = parse("P(a, b), ¬P(a, b), P(b, a), P(a, b, c), p(A, The B)").facts
    assert [fact_key(fact) == fact_key(facts[0]) for fact in facts] == [1, 0, 0, 0, 1]


@pytest.mark.shared_data
def test_every_cell_of_the_paper(shared):
    literal = re.compile(r"(¬?)(\w+)\(((?:[^()]|\([^()]*\))*)\)")
    files = sorted((shared / "paper").glob("*.jsonl"))
    texts = [json.loads(line)["text"] for f in files for line in f.read_text().splitlines()]
    assert sum(bool(literal.search(text)) for text in texts) > 100
    for text in texts:
        expected = [
            (bool(sign) != ("Not" in name), [part.strip("’") for part in inside.split(", ")])
            for sign, name, inside in literal.findall(text)
        ]
        parsed = parse(text)
        found = [
            (f.negated, [f.subject] if f.unary else [f.subject, f.object, *f.extra])
            for f in parsed.facts
        ]
        assert (found, parsed.unparsed) == (expected, 0)
        assert parsed.status == ("structured" if expected else "unstructured")
