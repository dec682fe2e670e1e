"""Refuses a query that names what the store does not have. Cypher would just find nothing.

This reads the text and not a syntax tree, since a Neo4j store must work without the embedded
engine's parser.
"""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from latentgraph.core import graph_rows, records
from latentgraph.cypher import FOLDER
from latentgraph.store import guard
from latentgraph.store.base import Params, Store

STORED = (
    *(graph_rows.ReadingRow, graph_rows.EntityRow, graph_rows.FactRow),
    *(records.Run, records.Claim, records.Control, records.Attention, records.Curve),
)
FIELDS = [one for record in STORED for one in fields(record)]
BOOLEAN_PROPERTIES = {one.name for one in FIELDS} - {
    one.name for one in FIELDS if one.type not in (bool, bool | None)
}
EDGE_ENDS = {"source", "target"}  # fields of FactRow that are no properties
CLAIM_ID = re.compile(r"[0-9a-f]{12}")

NAME = r"[^\W\d]\w*"
LABELS = re.compile(
    rf"(?P<open>\(|-\s*\[)\s*\w*\s*:(?!:)(?P<names>(?:[\s!(]*{NAME}\s*[|&:]+)*[\s!(]*{NAME})"
)
LABEL_TEST = re.compile(rf"\b(?:WHERE|AND|X?OR|NOT|WHEN)\s+\w+\s*:\s*!?({NAME})", re.IGNORECASE)
LOOKUP = re.compile(rf"(\w*)\s*(?<!\.)\.\s*({NAME})")
BRACKET_OR_KEY = re.compile(rf"[(\[{{}}\])]|(?<=[{{,])\s*({NAME})\s*(?=[,}}]|:(?!:))")
# The map of a node or an edge is told from other maps by a label, an arrow or MATCH beside it.
LABELLED = r":[\s!]*\w+(?:\s*[|&:][\s!:]*\w+)*\s*"
BEFORE_PATTERN_MAP = re.compile(
    rf"(?:\(\s*\w*\s*{LABELLED}|[)<]\s*-\s*\[\s*\w*\s*(?:{LABELLED})?(?:\*[\d.\s]*)?"
    r"|(?:\bMATCH|[-\]]-\s*>?)\s*\(\s*\w*\s*)$",
    re.IGNORECASE,
)
NODE_OPENING, ARROW_AFTER = re.compile(r"\(\s*\w*\s*$"), re.compile(r"\s*\)\s*<?-[-\[]")
ELEMENT = re.compile(rf"(?:(?<!\w)\(|-\[)({NAME})\s*[:)\]{{]")
# The parts of a time or a point are looked up as properties are.
TIME_OR_POINT = re.compile(r"(?:date|time|duration|point)\s*\(", re.IGNORECASE)
PART = re.compile(
    r"(?i)(year|quarter|month|week|day|ordinal|hour|minute|second|milli|micro|nano|epoch|offset).*"
    r"|timezone|[xyz]|longitude|latitude|height|crs|srid"
)
VALUE = r"'+|\$\w+"
HOLDS_AN_ID = re.compile(
    rf"\.\s*(?:claim|id)\s*(?:=|<>|IN\b)\s*(?P<right>{VALUE}|\[[\s,']*\])(?!['\w]|\s*[+.\[|])"
    rf"|(?<![+|'])(?<![+|] )(?P<left>{VALUE})\s*(?:=|<>)\s*\w+\.(?:claim|id)\b",
    re.IGNORECASE,
)
ID_IN_MAP = re.compile(rf"(?:claim|id)\s*:\s*(?P<right>{VALUE})\s*[,}}]")


@dataclass
class Mentions:
    """The names in a query, each with its offset."""

    labels: dict[str, int] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)
    labels_or_types: dict[str, int] = field(default_factory=dict)
    pattern_keys: dict[int, str] = field(default_factory=dict)
    lookups: dict[int, tuple[str, str]] = field(default_factory=dict)  # variable and key
    own_keys: set[str] = field(default_factory=set)  # of the maps that the query builds


def check(store: Store, cypher: str, params: Params) -> None:
    """A name is known if latentgraph can write it, or if the store has it."""
    found, ours = _mentions(cypher), _defined()
    found.own_keys.update(_keys(list(params.values())))
    properties = {key: offset for offset, key in found.pattern_keys.items()}
    has_parts = TIME_OR_POINT.search(guard.masked(cypher))
    for offset, (_, key) in found.lookups.items():
        if key not in found.own_keys and not (has_parts and PART.fullmatch(key)):
            properties.setdefault(key, offset)
    for kinds, named in {
        ("label",): found.labels,
        ("type",): found.types,
        ("label", "type"): found.labels_or_types,
        ("property",): properties,
    }.items():
        known = set[str]().union(*(ours[kind] for kind in kinds))
        if named.keys() - known:
            known = known.union(*map(store.names, kinds))
        for name, offset in named.items():
            if name not in known:
                reason = f"The store has no {' or '.join(kinds)} {name}. {_nearest(name, known)}"
                raise guard.refusal(cypher, offset, reason)
    _check_claim_ids(store, cypher, params, found)


def _nearest(name: str, known: set[str]) -> str:
    def likeness(other: str) -> tuple[bool, float]:
        ratio = difflib.SequenceMatcher(None, name.lower(), other.lower()).ratio()
        return other.lower() in name.lower().split("_"), ratio

    return f"The nearest is {max(sorted(known), key=likeness)}."


def _check_claim_ids(store: Store, cypher: str, params: Params, found: Mentions) -> None:
    code = guard.masked(cypher)
    compared = [ID_IN_MAP.match(code, offset) for offset in found.pattern_keys]
    if not found.own_keys & {"claim", "id"}:
        compared += HOLDS_AN_ID.finditer(code)
    for match in filter(None, compared):
        for value in re.compile(VALUE).finditer(code, *match.span(match.lastindex or 0)):
            written = cypher[slice(*value.span())]
            given = params.get(written[1:]) if written[0] == "$" else written[1:-1]
            for text in given if isinstance(given, list) else [given]:
                if (
                    isinstance(text, str)
                    and not CLAIM_ID.fullmatch(text)
                    and not store.others_use_id(text)
                ):
                    reason = (
                        f"This property holds a claim's id, and {text[:40]!r} is none. "
                        "Use $claim with --claim, or match (:Claim {text: ...})."
                    )
                    raise guard.refusal(cypher, match.start(), reason)


@cache
def _defined() -> dict[str, set[str]]:
    """From the records that are stored field by field, and from the package's own statements."""
    stored = {one.name for one in FIELDS} - EDGE_ENDS
    text = "\n".join(path.read_text(encoding="utf-8") for path in FOLDER.rglob("*.cypher"))
    found, elements = _mentions(text), set(ELEMENT.findall(guard.masked(text)))
    read = {key for variable, key in found.lookups.values() if variable in elements}
    properties = stored | read | set(found.pattern_keys.values())
    return {"label": set(found.labels), "type": set(found.types), "property": properties}


def _mentions(cypher: str) -> Mentions:
    code, found = guard.masked(cypher), Mentions()

    def name(match: re.Match[str], group: int = 0) -> str:
        return cypher[slice(*match.span(group))].strip("`")

    for labels in LABELS.finditer(code):
        into = found.labels if labels["open"] == "(" else found.types
        into |= {name(m): m.start() for m in re.compile(NAME).finditer(code, *labels.span("names"))}
    found.labels_or_types = {name(m, 1): m.start(1) for m in LABEL_TEST.finditer(code)}
    found.lookups = {m.start(2): (m[1], name(m, 2)) for m in LOOKUP.finditer(code)}
    open_brackets: list[tuple[int, dict[int, str]]] = []
    for piece in BRACKET_OR_KEY.finditer(code):
        if piece[0] in "([{":
            open_brackets.append((piece.start(), {}))
        elif open_brackets and piece[1]:
            open_brackets[-1][1][piece.start(1)] = name(piece, 1)
        elif open_brackets:
            start, keys = open_brackets.pop()
            if piece[0] != "}":
                continue
            before = code[max(0, start - 100) : start]
            first_node = NODE_OPENING.search(before) and ARROW_AFTER.match(code, piece.end())
            if first_node or BEFORE_PATTERN_MAP.search(before):
                found.pattern_keys |= keys
            else:
                found.own_keys.update(keys.values())
    return found


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _keys(item)
