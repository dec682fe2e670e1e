"""The outline of a query: its subqueries, their clauses, and the variables in scope at each.

Not a parser. It reads masked text, and has to be right only for queries that an engine accepts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

KEYWORD = re.compile(
    r"(?<![\w.$:])(OPTIONAL\s+MATCH|MATCH|WITH|UNWIND|CALL|RETURN|WHERE|ORDER\s+BY|SKIP|OFFSET"
    r"|LIMIT|UNION)\b",
    re.IGNORECASE,
)
SUBQUERY = re.compile(r"\b(?:EXISTS|COUNT|COLLECT|CALL\s*(\([^()]*\))?)\s*\{", re.IGNORECASE)
NODE = re.compile(r"(?:(?<!\w)|(?<=MATCH))\(\s*([^\W\d]\w*)\s*(?=[:){]|WHERE\b)", re.IGNORECASE)
EDGE = re.compile(r"-\s*\[\s*([^\W\d]\w*)")
AGGREGATE = re.compile(
    r"\b(?:count|sum|avg|min|max|collect|stDevP?|percentile(?:Cont|Disc))\s*\(",
    re.IGNORECASE,
)
LOOP = re.compile(r"(?:\[|\b(?:any|all|none|single)\s*\(|,)\s*(\w+)\s+IN\b", re.IGNORECASE)
PROJECTIONS = ("WITH", "RETURN")
MODIFIERS = ("WHERE", "ORDER BY", "SKIP", "OFFSET", "LIMIT")


@dataclass
class Clause:
    keyword: str
    start: int  # of its body, in the query
    body: str  # with its subqueries blanked
    full: str
    scope: frozenset[str]  # the variables bound before it
    owner: "Clause | None" = None  # the clause that a WHERE, ORDER BY, SKIP or LIMIT belongs to


@dataclass
class Block:
    """A query, a subquery, or one side of a UNION."""

    clauses: list[Clause]
    outer: frozenset[str]  # the variables from outside that stay in scope throughout
    context: list[Clause]  # the clauses that lead up to it, in the queries around it


def blocks(code: str) -> Iterator[Block]:
    return _blocks(code, 0, frozenset(), [])


def _blocks(code: str, start: int, outer: frozenset[str], context: list[Clause]) -> Iterator[Block]:
    block, scope = Block([], outer, context), outer
    for keyword, offset, full in _split(code):
        if keyword == "UNION":
            yield block
            block, scope = Block([], outer, context), outer
            continue
        owners = [clause for clause in block.clauses[-5:] if not clause.owner]
        owner = owners[-1] if owners and keyword in MODIFIERS else None
        clause = Clause(keyword, start + offset, full, full, scope, owner)
        yield from _inner_blocks(clause, context + block.clauses)
        block.clauses.append(clause)
        scope = _scope_after(clause)
    yield block


def _split(code: str) -> Iterator[tuple[str, int, str]]:
    """A subquery may start with a bare pattern, which stands for a MATCH."""
    flat = re.sub(r"(?i)\b(?:(?:STARTS|ENDS)\s+WITH|AS\s+\w+)", _filler, top_level(code))
    found = list(KEYWORD.finditer(flat))
    ends = [keyword.start() for keyword in found] + [len(code)]
    if "(" in code[: ends[0]]:
        yield "MATCH", 0, code[: ends[0]]
    for keyword, end in zip(found, ends[1:], strict=True):
        yield " ".join(keyword[1].upper().split()), keyword.end(), code[keyword.end() : end]


def _filler(found: re.Match[str]) -> str:
    return "_" * len(found[0])


def _inner_blocks(clause: Clause, context: list[Clause]) -> Iterator[Block]:
    prefix = "CALL" if clause.keyword == "CALL" else ""
    position = 0
    while found := SUBQUERY.search(prefix + clause.full, position):
        opening = found.end() - len(prefix)
        end = closing(clause.full, opening - 1)
        outer = clause.scope | set(LOOP.findall(clause.full[:opening]))
        if prefix and "*" not in (found[1] or ""):
            outer &= names(found[1] or "")
        yield from _blocks(clause.full[opening:end], clause.start + opening, outer, context)
        clause.body = clause.body[:opening] + " " * (end - opening) + clause.body[end:]
        position = end + len(prefix)


def _scope_after(clause: Clause) -> frozenset[str]:
    if clause.keyword in PROJECTIONS:
        return frozenset(projected(clause))
    if clause.keyword == "CALL":
        return clause.scope | names(re.split(r"(?i)\bRETURN\b", clause.full)[-1])
    if clause.keyword.endswith("MATCH"):
        return clause.scope | bound(clause.body)
    return clause.scope | set(re.findall(r"(?i)\bAS\s+(\w+)", clause.body))


def bound(pattern: str) -> set[str]:
    paths = re.findall(r"(\w+)\s*=", top_level(pattern))
    return {*NODE.findall(pattern), *EDGE.findall(pattern), *paths}


def items(clause: Clause) -> list[str]:
    """The comma-separated parts of a clause."""
    flat = re.sub(r"(?i)^\s*DISTINCT\b", lambda found: "," * len(found[0]), top_level(clause.body))
    parts = re.finditer(r"[^,\s][^,]*", flat)
    return [clause.body[slice(*part.span())].strip() for part in parts]


def projected(clause: Clause) -> set[str]:
    texts = items(clause)
    return {text.split()[-1] for text in texts} | (clause.scope if "*" in texts else set())


def names(text: str) -> set[str]:
    """The words that could be variables: not properties, parameters or keys of maps."""
    text = re.sub(r"[{,]\s*\w+\s*:|(?<!\.)\.\w+|\$\w+", " ", text)
    return set(re.findall(r"\w+", text))


def top_level(code: str) -> str:
    """The text with all that is inside brackets blanked."""
    depth, kept = 0, []
    for char in code:
        depth -= char in ")]}"
        kept.append(char if depth <= 0 else " ")
        depth += char in "([{"
    return "".join(kept)


def closing(code: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(code)):
        depth += (code[position] in "([{") - (code[position] in ")]}")
        if depth == 0:
            return position
    return len(code)


def around(code: str, position: int) -> list[tuple[int, int]]:
    """The brackets that enclose a position, innermost first."""
    openings = []
    for offset, char in enumerate(code[:position]):
        if char in "([{":
            openings.append(offset)
        elif char in ")]}" and openings:
            openings.pop()
    return [(opening, closing(code, opening)) for opening in reversed(openings)]
