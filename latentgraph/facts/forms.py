"""Other forms of a name, and whether a text has it."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile

from latentgraph.core.names import ARTICLES, FUNCTION_WORDS, key, split, words
from latentgraph.facts.dates import DATE, MONTH_AND_YEAR

LINKS = {"of", "the", "in", "on", "at", "for", "from", "to", "with", "by", "and"}
LONGEST = 12  # words; anything longer is a phrase, and has no other form
# Before a name, each of these makes the name of another place: New Mexico, South Africa.
_MODIFIERS = "new north south east west northern southern eastern western central"
MODIFIERS = frozenset(_MODIFIERS.split())
# These say what kind of thing a name is, and alone they name none. Common surnames are left out.
_KIND_WORDS = """
    academy agency airport army association award awards band bank cathedral centre center city
    club college committee company corporation council country county desert empire festival film
    foundation group hospital hotel institute island islands kingdom league library mount mountain
    mountains museum ocean orchestra palace party prize province records republic river school sea
    series society stadium state states station studio studios team theater theatre tower union
    university valley war
"""
KIND_WORDS = frozenset(_KIND_WORDS.split())
_COUNTRY_NAMES = """
    unitedstates/unitedstatesofamerica/america/usa/us unitedkingdom/greatbritain/britain/uk
    netherlands/holland czechrepublic/czechia turkey/turkiye myanmar/burma southkorea/korea
    russia/russianfederation china/peoplesrepublicofchina ireland/republicofireland
"""
COUNTRY_NAMES = [frozenset(names.split("/")) for names in _COUNTRY_NAMES.split()]

_SIGN = re.compile(r"[\u0300-\u036f]|(?<!\d)[.,:;/!?()-]|[.,:;/!?()-](?!\d)")
_QUALIFIER = re.compile(r"(?:\(|[,:]\s).*", re.DOTALL)
_COMPOUND = re.compile(r"&|\band\b|\w['’]s\s", re.IGNORECASE)
_NUMERAL = re.compile(r"\d+|[ivx]+|.")
_DATE = re.compile(f"{DATE}|{MONTH_AND_YEAR}")
_AFTER_ARTICLE = re.compile(rf"\b(?i:{'|'.join(ARTICLES)}) ([\w-]*\w)")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][\w.-]*(?: (?:of (?:the )?)?[A-ZÀ-Þ][\w.-]*| \d\w*)*")


@lru_cache(maxsize=2**14)
def plain(name: str) -> str:
    """Its key without accents and punctuation. Every form of a name is written this way."""
    return _unmarked(key(name))


@lru_cache(maxsize=2**14)
def short_forms(name: str) -> tuple[str, ...]:
    """Such as Ada, Lovelace, Ada Lovelace and Ada Lovelace of Kent, for Lady Ada Lovelace of Kent.

    Never Kent, Academy for Athena Academy or Mexico for New Mexico, and no part of a date, of
    `Tom and Jerry` or of `Ada's Father`: those name something else.
    """
    if _DATE.match(name):
        return ()
    bare = _QUALIFIER.sub("", name)
    parts = _name_words(bare)
    spans = [parts]
    if len(parts) <= LONGEST and not _COMPOUND.search(bare):
        head = tuple(takewhile(lambda word: word not in LINKS, parts))
        spans.append(head[:1] + head[1:][-1:])
        for cut in range(len(head)):
            if not (cut == 1 and head[0] in MODIFIERS):
                spans += [head[:cut], head[cut:], parts[cut:]]
        spans[1:] = [span for span in spans[1:] if not KIND_WORDS.issuperset(span)]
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


def same_name(one: str, other: str) -> bool:
    """Whether they are spelt alike, or are a name and its acronym, or two names of one country."""
    short, long = sorted((one, other), key=len)
    both = {plain(one), plain(other)}
    if len(both) == 1 or any(both <= names for names in COUNTRY_NAMES):
        return True
    return short.isupper() and plain(short) in acronyms(long)


def occurs(name: str, text: list[str]) -> bool:
    """Whether the name is a run of the text's words, however either is spaced.

    An article is never joined to the next word: "the rapist" does not have Therapist.
    """
    parts = _name_words(name)
    wanted = "".join(parts)
    for start, word in enumerate(text):
        if word in ARTICLES and word != parts[0]:
            continue
        end = start + 1
        while len(word) < len(wanted) and end < len(text) and wanted.startswith(word):
            word, end = word + text[end], end + 1
        if word == wanted:
            return True
    return False


@lru_cache(maxsize=2**12)
def in_claim(name: str, claim: str) -> bool:
    """Whether the claim has the name, or calls it by a short form or an acronym."""
    if FUNCTION_WORDS.issuperset(_name_words(name)):  # The Who is not any claim's "who"
        capitalised = [word.casefold() for word in split(claim) if word[0].isupper()]
        return occurs(name, capitalised)
    claim_words, proper_names, after_article = _read_claim(claim)

    def stands_for_name(proper: str) -> bool:
        short = plain(proper)
        if proper.isupper():
            return short in forms(name)
        # "The Temple" is some temple, and not Shirley Temple. "The Nile" is the Nile River.
        if short in after_article and short in short_forms(name):
            return KIND_WORDS.issuperset(set(_name_words(name)) - {short})
        return short in short_forms(name)

    return occurs(name, claim_words) or any(map(stands_for_name, proper_names))


def names_the_claim(subject: str, object: str, unary: bool, claim: str) -> bool:
    """Whether a fact is about an entity of the claim. A property, such as Actor, is no entity."""
    return in_claim(subject, claim) or (not unary and in_claim(object, claim))


def plain_words(text: str) -> list[str]:
    return [word if word.isascii() else _unmarked(word) for word in words(text)]


@lru_cache(maxsize=2**14)
def _name_words(name: str) -> tuple[str, ...]:
    first, *rest = plain_words(name) or [name]
    return tuple(rest) if rest and first in ARTICLES else (first, *rest)


@lru_cache(maxsize=64)
def _read_claim(claim: str) -> tuple[list[str], list[str], set[str]]:
    """Its words, its capitalised phrases, and its singular words that follow an article."""
    singular = {plain(word) for word in _AFTER_ARTICLE.findall(claim) if not word.endswith("s")}
    return plain_words(claim), _CAPITALISED.findall(claim), singular


def _unmarked(text: str) -> str:
    return _SIGN.sub("", unicodedata.normalize("NFD", text))
