"""Which literals a text asserts, and with which sign. In doubt, none."""

import re
from collections.abc import Iterable, Iterator

from latentgraph.facts.lexer import Token

# A literal and whether it is negated, or None for a piece of logic that asserts no literal.
Assertion = tuple[Token, bool] | None

# The patterns match a row of token kinds, as listed in lexer.py.
SIGNED = re.compile(r"¬*[LG][TF]?")
HARMLESS = re.compile(r"[w¬]*+[LX]?")  # says nothing of its neighbours: `Born In(a, b)`, `IsCi`
SENTENCE_END = re.compile(r"(?<![|&¬.])\.++(?![|&TF])")
HEADING = re.compile(r"[^LXG:]*+:")
# Prose that runs into a literal, or `A, B, or C`, may govern the whole sentence.
GOVERNED = re.compile(r"\?|,\||\A[w¬]*w¬*[LG]")


def assertions(tokens: list[Token]) -> Iterator[Assertion]:
    denied = False  # under a heading such as "These are wrong:"
    for sentence in _split(tokens, SENTENCE_END):
        sentence = [token for token in sentence if token.kind != "."]
        if heading := HEADING.match(kinds(sentence)):
            denied = denied or "?" in heading[0] or "¬" in heading[0]
            sentence = sentence[heading.end() :]
        if not has_literal(sentence):
            continue
        if denied or GOVERNED.search(kinds(sentence)):
            yield None
            continue
        for formula in filter(has_literal, _split(sentence, ",")):
            yield from _conjunction(formula)


def has_literal(tokens: Iterable[Token]) -> bool:
    return any(
        token.kind in "LX" or (token.inside and has_literal(token.inside)) for token in tokens
    )


def kinds(tokens: list[Token]) -> str:
    return "".join(token.kind for token in tokens)


def _conjunction(formula: list[Token]) -> Iterator[Assertion]:
    conjuncts = [conjunct for conjunct in _split(formula, "&") if conjunct]
    shapes = [kinds(conjunct) for conjunct in conjuncts]
    known = all(SIGNED.fullmatch(shape) or HARMLESS.fullmatch(shape) for shape in shapes)
    # In `A ∧ B = false`, it may be the whole that is false.
    ambiguous = shapes[-1].endswith("F") and not all(shape[-1] in "TF" for shape in shapes)
    if ambiguous or not known:
        yield None
        return
    for conjunct, shape in zip(conjuncts, shapes, strict=True):
        yield from _signed(conjunct, shape) if SIGNED.fullmatch(shape) else [None]


def _signed(conjunct: list[Token], shape: str) -> list[Assertion]:
    token = conjunct[shape.count("¬")]
    negated = (shape.count("¬") + shape.count("F")) % 2 == 1
    if token.kind == "L":
        return [(token, negated)]
    if token.text == "{":  # an object's other keys may deny it: {"fact": "A(x)", "value": 0}
        return [None]
    inner = list(assertions(token.inside)) or [None]
    if not negated:
        return inner
    only = (
        inner[0] if len(inner) == 1 and SIGNED.fullmatch(kinds(token.inside).strip(".")) else None
    )
    return [only and (only[0], not only[1])]


def _split(tokens: list[Token], separator: str | re.Pattern[str]) -> Iterator[list[Token]]:
    start = 0
    for found in re.finditer(separator, kinds(tokens)):
        yield tokens[start : found.start()]
        start = found.end()
    yield tokens[start:]
