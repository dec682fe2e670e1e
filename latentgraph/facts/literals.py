"""From a model's text to facts. No text makes it raise, and its time is linear in the text."""

import re
from collections.abc import Iterator

from latentgraph.core import names
from latentgraph.core.records import Fact, Parsed, Status
from latentgraph.facts.answers import Answer, find_label, read_answer, unescape, without_thoughts
from latentgraph.facts.formulas import Assertion, assertions, has_literal
from latentgraph.facts.lexer import Token, tokenize

AUXILIARIES = {"is", "are", "was", "were", "has", "have", "had", "do", "does", "did", "can", "will"}
OPENS_WITH_LOGIC = re.compile(r"\W*+\w++\(")


def parse(text: str, cut_off: bool = False) -> Parsed:
    text = without_thoughts(text)
    label, answer = find_label(text), read_answer(text)
    if answer:
        found, unfinished = list(_listed(answer)), not answer.closed
    else:
        tokens = tokenize(unescape(_without(label, text)))
        found = list(assertions(tokens))
        unfinished = cut_off or _ends_midway(tokens) or text.count("{") > text.count("}")
    facts = tuple(filter(None, (to_fact(*assertion) for assertion in found if assertion)))
    status: Status = "truncated" if unfinished else "structured"
    if not (answer or label or facts or (found and OPENS_WITH_LOGIC.match(text))):
        status = "unstructured"
    verdict = label["value"].casefold() == "true" if label else None
    return Parsed(status, verdict, facts, unparsed=len(found) - len(facts))


def label_start(text: str) -> int | None:
    """The offset of the `true` or `false` that `parse` takes as the label."""
    label = find_label(without_thoughts(text))
    return label.start("value") if label else None


def to_fact(literal: Token, negated: bool) -> Fact | None:
    """The paper's Equation 2.

    (¬)Relation(a, b) -> <a, (not) relation, b>
    (¬)isProperty(a)  -> <a, is (not), property>
    """
    written = "¬" * negated + literal.text
    words, says_not = _without_not(names.split(re.sub("['’]", "", literal.predicate)))
    subject, *others = literal.arguments
    if others:
        relation, object = " ".join(words).lower(), others[0]
    else:
        relation, object = "is", " ".join(words[1:] if _first(words) == "is" else words)
    if not all(map(names.key, (subject, relation, object))):
        return None
    return Fact(subject, relation, object, negated != says_not, written, not others, (*others[1:],))


def _without_not(words: list[str]) -> tuple[list[str], bool]:
    """`IsNotReal` is `¬IsReal`, so that it meets `IsReal` as a contradiction."""
    at = int(_first(words) in AUXILIARIES)
    if _first(words[at:]) == "not":
        return words[:at] + words[at + 1 :], True
    return words, False


def _first(words: list[str]) -> str:
    return words[0].lower() if words else ""


def _listed(answer: Answer) -> Iterator[Assertion]:
    """Each item was meant as logic, so prose in one is counted. So is logic outside the list."""
    for tokens in _formulas(answer.items):
        yield from list(assertions(tokens)) or [None]
    if has_literal(tokenize(unescape(answer.rest))):
        yield None


def _formulas(items: list[str]) -> list[list[Token]]:
    """Items are joined where a connective runs from one into the next: `"A(x) ∨", "B(x)"`."""
    formulas: list[list[Token]] = []
    for item in items:
        tokens = tokenize(unescape(item.strip(", \t\r\n")))
        if tokens and formulas and (formulas[-1][-1].kind in "|¬" or tokens[0].kind == "|"):
            formulas[-1] += tokens
        elif tokens:
            formulas.append(tokens)
    return formulas


def _without(label: re.Match[str] | None, text: str) -> str:
    return f"{text[: label.start()]}\n{text[label.end() :]}" if label else text


def _ends_midway(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[-1].kind in "X&|¬" and not tokens[-1].arguments
