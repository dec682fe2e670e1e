"""Other forms of a name, and whether a text has it."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile

from latentgraph.core.names import ARTICLES, FUNCTION_WORDS, key, split, words

LINKS = {"of", "the", "in", "on", "at", "for", "from", "to", "with", "by", "and"}
LONGEST = 12  # words; anything longer is a phrase, and has no other form

_SIGN = re.compile(r"[\u0300-\u036f]|(?<!\d)[.,:;/!?()-]|[.,:;/!?()-](?!\d)")
_QUALIFIER = re.compile(r"(?:\(|[,:]\s).*", re.DOTALL)
_COMPOUND = re.compile(r"&|\band\b|\w['’]s\s", re.IGNORECASE)
_NUMERAL = re.compile(r"\d+|[ivx]+|.")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][\w.-]*(?: (?:of (?:the )?)?[A-ZÀ-Þ][\w.-]*| \d\w*)*")


@lru_cache(maxsize=2**14)
def plain(name: str) -> str:
    """Its key without accents and punctuation. Every form of a name is written this way."""
    return _unmarked(key(name))


@lru_cache(maxsize=2**14)
def short_forms(name: str) -> tuple[str, ...]:
    """Such as Ada, Lovelace, Ada Lovelace and Ada Lovelace of Kent, for Lady Ada Lovelace of Kent.

    Never Kent, and no part of `Tom and Jerry` or `Ada's Father`: those name something else.
    """
    bare = _QUALIFIER.sub("", name)
    parts = _name_words(bare)
    spans = [parts]
    if len(parts) <= LONGEST and not _COMPOUND.search(bare):
        head = tuple(takewhile(lambda word: word not in LINKS, parts))
        spans.append(head[:1] + head[1:][-1:])
        for cut in range(len(head)):
            spans += [head[:cut], head[cut:], parts[cut:]]
    found = {"".join(span) for span in spans if not all(map(_NUMERAL.fullmatch, span))}
    if len(parts[-1]) > 3:
        found.add(plain(name).removesuffix("s"))
    return tuple(sorted(found - {plain(name)}))


@lru_cache(maxsize=2**14)
def acronyms(name: str) -> tuple[str, ...]:
    """Its initials, with and without the linking words."""
    parts = _name_words(_QUALIFIER.sub("", name))
    spans = [parts, [word for word in parts if word not in LINKS]]
    initials = {"".join(word[:1] for word in span) for span in spans if 2 <= len(span) <= LONGEST}
    return tuple(sorted(filter(str.isalpha, initials - {plain(name)})))


def forms(name: str) -> tuple[str, ...]:
    return (plain(name), *short_forms(name), *acronyms(name))


def occurs(name: str, text: list[str]) -> bool:
    """Whether the name is a run of the text's words, however either is spaced."""
    wanted = "".join(_name_words(name))
    for start, word in enumerate(text):
        end = start + 1
        while len(word) < len(wanted) and end < len(text) and wanted.startswith(word):
            word, end = word + text[end], end + 1
        if word == wanted:
            return True
    return False


def in_claim(name: str, claim: str) -> bool:
    """Whether the claim has the name, or calls it by a short form or an acronym."""
    if FUNCTION_WORDS.issuperset(_name_words(name)):  # The Who is not any claim's "who"
        capitalised = [word.casefold() for word in split(claim) if word[0].isupper()]
        return occurs(name, capitalised)
    claim_words, proper_names = _read_claim(claim)
    return occurs(name, claim_words) or any(
        plain(proper) in (forms(name) if proper.isupper() else short_forms(name))
        for proper in proper_names
    )


def plain_words(text: str) -> list[str]:
    return [word if word.isascii() else _unmarked(word) for word in words(text)]


@lru_cache(maxsize=2**14)
def _name_words(name: str) -> tuple[str, ...]:
    first, *rest = plain_words(name) or [name]
    return tuple(rest) if rest and first in ARTICLES else (first, *rest)


@lru_cache(maxsize=64)
def _read_claim(claim: str) -> tuple[list[str], list[str]]:
    return plain_words(claim), _CAPITALISED.findall(claim)


def _unmarked(text: str) -> str:
    return _SIGN.sub("", unicodedata.normalize("NFD", text))
