"""When two spellings are one name, and two facts one fact."""

import re
import unicodedata
from functools import cache, lru_cache

from latentgraph.core.records import Fact

ARTICLES = ("the", "a", "an")
_FUNCTION_WORDS = """
    a about an and are as at be been being but by did do does for from had has have he her his in
    into is it its no not of on or s she that the their they this to was were which who with
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
# Matched against a text's shape: A is a capital, 0 a digit, s itself and a any other letter. A
# word is a plural acronym (DVDs), a plain word, an acronym (US, CO2) or a number (49ers).
WORD = re.compile(r"(?<!A)AA++s(?![as])|A?[as]+|A(?:0|A(?![as]))*|0+[as]*")
SPACING = re.compile(r"""[\s_"'`‘’“”«»]+|(?<=[^\W\d])[-‐‑](?=[^\W\d])""")
OPENING = re.compile(r"""[\s_"'`‘’“”«»]*""")


def split(text: str) -> list[str]:
    """`IsFormerUSPresident` gives Is, Former, US, President."""
    return [text[start:end] for start, end in _spans(text)]


def words(text: str) -> list[str]:
    return [word.casefold() for word in split(unicodedata.normalize("NFC", text))]


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """Drops case, spacing, quotes and a leading article. Other signs stay: C++ is not C."""
    name = unicodedata.normalize("NFC", name)
    return SPACING.sub("", _without_article(name)).casefold()


def fact_key(fact: Fact) -> str:
    """No key holds a space, so the parts cannot run into each other."""
    names = (fact.subject, fact.relation, fact.object, *fact.extra)
    return " ".join(("-" if fact.negated else "+", *map(key, names)))


def _without_article(name: str) -> str:
    spans = _spans(name)
    if len(spans) < 2:
        return name
    (start, end), (following, _) = spans[:2]
    # The A of "A. Lincoln" or "A-Team" is no article.
    alone = OPENING.fullmatch(name[:start] + name[end:following])
    return name[end:] if alone and name[start:end].casefold() in ARTICLES else name


def _spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in WORD.finditer("".join(map(_shape, text)))]


@cache
def _shape(character: str) -> str:
    if character.isupper():
        return "A"
    if character == "s":
        return "s"
    return {"L": "a", "M": "a", "N": "0"}.get(unicodedata.category(character)[0], " ")
