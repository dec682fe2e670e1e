"""The forms of Cypher that the embedded engine accepts and then answers otherwise than Neo4j.

Each was found by running the same query on both, and each has a test which shows that the engine is
still wrong there and that the rewrite is right.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.graph_rows import EntityRow, FactRow, ReadingRow
from latentgraph.store import guard
from latentgraph.store.embedded import outline
from latentgraph.store.embedded.outline import (
    AGGREGATE,
    EDGE,
    LOOP,
    NODE,
    PROJECTIONS,
    Block,
    Clause,
    names,
)

Rule = Callable[[Clause, list[Clause], Block], object]
RULES: dict[Rule, str] = {}

QUANTIFIER = r"\s*(?:[+*]|\{\s*\d*\s*,?\s*\d*\s*\})"
SHORTEST = re.compile(r"(?:(\w+)\s*=\s*)?\b(?:shortestPath|allShortestPaths)\s*\(", re.IGNORECASE)
PREDICATE = re.compile(r"\b(?:AND|OR|XOR|NOT|IN|IS|CONTAINS|STARTS|ENDS)\b|=~|::", re.IGNORECASE)
EDGE_SIGN = re.compile(r"\)\s*<?\s*-\s*[-\[]")
OPERANDS = re.compile(r"[,|]|\b(?:WHEN|THEN|ELSE|WHERE)\b", re.IGNORECASE)
OVERLOOKED = re.compile(
    r"(?:^|(?<!\w)\(|\b(?:AND|X?OR|NOT|WHEN|WHERE)\b)\s*(?!NOT\b)(\w+\.\w+|\w+\()"
    r"|(?<!EXISTS)(?<!EXISTS )\{|\bCASE\b.*?\bEND\b",
    re.IGNORECASE | re.DOTALL,
)
CONDITION_END = re.compile(r"\s*(?:$|[)\]|]|(?:AND|X?OR|THEN)\b)", re.IGNORECASE)
ROW_FIELDS = [field for row in (ReadingRow, EntityRow, FactRow) for field in fields(row)]
NOT_BOOLEAN = {field.name for field in ROW_FIELDS if "bool" not in str(field.type)}


def check(cypher: str) -> None:
    code = guard.masked(cypher)
    if not re.search(r"(?i)\bRETURN\b", code):
        raise LatentGraphError("Queries can only read, and must end with RETURN.")
    for block in outline.blocks(code):
        for index, clause in enumerate(block.clauses):
            for found, rewrite in RULES.items():
                if found(clause, block.clauses[:index], block):
                    offset = clause.start + len(clause.full) - len(clause.full.lstrip())
                    reason = f"The embedded store gets this wrong: {rewrite}"
                    raise guard.refusal(cypher, offset, reason)


def rule(rewrite: str) -> Callable[[Rule], Rule]:
    def add(found: Rule) -> Rule:
        RULES[found] = rewrite
        return found

    return add


@rule(
    "a WHERE on a shortest path drops rows. Put the filter in the pattern, "
    "[:FACT*..4 {layer: $l}], or match p = (a)-[:FACT*..4]-(b) WHERE ... and take min(length(p))."
)
def filtered_shortest_path(clause: Clause, before: list[Clause], block: Block) -> object:
    paths = SHORTEST.findall(clause.owner.body) if clause.owner else []
    return clause.keyword == "WHERE" and names(clause.full) & set(paths)


@rule("a shortest path leaves its edge variable null. Use relationships(p).")
def shortest_path_edges(clause: Clause, before: list[Clause], block: Block) -> object:
    return any(EDGE.search(path) for path, _ in _groups(SHORTEST, clause.body))


@rule(
    "the WHERE of a repeated edge is ignored. Write -[:FACT {layer: $l}]->{1,3}, "
    "or (()-[r:FACT]->() WHERE r.layer = $l){1,3}."
)
def filtered_repetition(clause: Clause, before: list[Clause], block: Block) -> object:
    edges = _groups(re.compile(r"-\s*\["), clause.body)
    return any(
        re.search(r"(?i)\bWHERE\b", edge) and re.match(r"\s*-\s*>?" + QUANTIFIER, rest)
        for edge, rest in edges
    )


@rule("a repeated group with no direction counts a loop twice. Write -[:FACT*1..3]-.")
def undirected_group(clause: Clause, before: list[Clause], block: Block) -> object:
    groups = _groups(re.compile(r"\((?=\s*\()"), clause.body)
    return clause.keyword.endswith("MATCH") and any(
        re.match(QUANTIFIER, rest)
        and re.search(r"\)\s*-\s*(\[\s*\])?\s*-\s*\(", outline.top_level(group))
        for group, rest in groups
    )


@rule(
    "inside a pattern, an edge's variable or one bound further right is null. "
    "Compare in the WHERE after the pattern: WHERE g.layer = f.layer."
)
def unbound_in_pattern(clause: Clause, before: list[Clause], block: Block) -> object:
    if clause.keyword not in ("MATCH", "OPTIONAL MATCH", "WHERE"):
        return False
    edges = {edge for earlier in [*before, clause] for edge in EDGE.findall(earlier.body)}
    edges -= {n for earlier in before if earlier.keyword == "WITH" for n in names(earlier.full)}
    for found in re.finditer(r"(?i)\{|\bWHERE\b", clause.body):
        brackets = outline.around(clause.body, found.end())
        end = brackets[0][1] if brackets else len(clause.body)
        later = outline.bound(clause.body[end:]) - outline.bound(clause.body[:end]) - clause.scope
        if names(clause.body[found.start() : end]) & (
            later | (edges if found[0] == "{" else set())
        ):
            return True
    return False


@rule(
    "this condition is tested before all its variables are bound. Compare booleans, as in "
    "e.in_claim = true OR ..., or test it after the MATCH: WITH * WHERE ..."
)
def early_condition(clause: Clause, before: list[Clause], block: Block) -> object:
    """The engine moves a condition up to the variables that it sees in it, and overlooks some."""
    owner = clause.owner
    if not (owner and clause.keyword == "WHERE" and owner.keyword.endswith("MATCH")):
        return False
    for condition in _conjuncts(clause.full):
        seen = names(_without_overlooked(condition)) & clause.scope
        overlooked = names(condition) & (clause.scope - owner.scope - seen)
        if seen and overlooked and seen <= owner.scope | _starts(owner):
            return True
    return False


def _starts(match: Clause) -> set[str]:
    """The nodes that the engine may start from: any, in a pattern whose first is not bound."""
    patterns = [NODE.findall(text) for text in outline.items(match)]
    return {node for nodes in patterns for node in nodes if nodes[0] not in match.scope}


def _conjuncts(condition: str) -> list[str]:
    flat = outline.top_level(condition)
    if re.search(r"(?i)\b(X?OR|CASE)\b", flat):
        return [condition]
    parts = re.finditer(r"(?is)(?:^|\bAND\b)(.*?)(?=\bAND\b|\Z)", flat)
    return [condition[slice(*part.span(1))] for part in parts]


def _without_overlooked(condition: str) -> str:
    """Blanks maps, CASE, COUNT, COLLECT, and each property or call that is a whole condition."""
    for found in OVERLOOKED.finditer(condition):
        start, end = found.span(found.lastindex or 0)
        if condition[end - 1] in "({":
            end = outline.closing(condition, end - 1) + 1
        if not found.lastindex or CONDITION_END.match(condition, end):
            condition = condition[:start] + " " * (end - start) + condition[end:]
    return condition


@rule("a MATCH after MATCH ... UNWIND does not see what was unwound. Put WITH * before it.")
def match_after_unwind(clause: Clause, before: list[Clause], block: Block) -> object:
    keywords = " ".join(earlier.keyword for earlier in before)
    return (
        clause.keyword.endswith("MATCH")
        and re.search("MATCH.*UNWIND", keywords)
        and "WITH" not in keywords
    )


@rule(
    "a node that may be null, as after OPTIONAL MATCH, matches every node here. Put it first in a "
    "MATCH, EXISTS { } or COUNT { }, or drop its nulls: WITH * WHERE e IS NOT NULL."
)
def null_node(clause: Clause, before: list[Clause], block: Block) -> object:
    nullable: set[str] = set()
    for earlier in block.context + before:
        if earlier is not clause.owner:
            nullable = _nullable_after(earlier, nullable)
    nodes = NODE.findall(clause.body)
    if clause.keyword.endswith("MATCH") and re.match(r"\s*(\w+\s*=\s*)?\(\s*\w", clause.body):
        nodes = nodes[1:]
    return EDGE_SIGN.search(clause.body) and nullable & set(nodes)


def _nullable_after(clause: Clause, nullable: set[str]) -> set[str]:
    if clause.keyword == "OPTIONAL MATCH":
        return nullable | (set(NODE.findall(clause.body)) - clause.scope)
    if clause.keyword == "WITH":
        renamed = [re.split(r"(?i)\s+AS\s+", text) for text in outline.items(clause)]
        picked = re.compile(r"(?is)(head|last)\s*\(\s*(\[|COLLECT\s*\{)|\[.*\|.*\]\s*\[")
        new = {parts[-1] for parts in renamed if parts[0] in nullable or picked.match(parts[0])}
        return (nullable | new) & outline.projected(clause)
    filters = clause.owner and clause.owner.keyword != "OPTIONAL MATCH"
    if filters and not re.search(r"(?i)\bOR\b", clause.body):
        return nullable - set(re.findall(r"(?i)(?<![\w.])(\w+)\s+IS\s+NOT\s+NULL", clause.body))
    return nullable


@rule("in a list built from a pattern, a bound edge matches every edge. Use COLLECT { MATCH ... }.")
def bound_edge_in_list(clause: Clause, before: list[Clause], block: Block) -> object:
    lists = _groups(re.compile(r"\[(?=\s*(\w+\s*=\s*)?\()"), clause.body)
    return any(set(EDGE.findall(pattern)) & clause.scope for pattern, _ in lists)


@rule("a subquery loses an outer variable at a WITH. Name it in each WITH of the subquery.")
def lost_outer_variable(clause: Clause, before: list[Clause], block: Block) -> object:
    owner = clause.owner
    kept = clause.scope | (owner.scope if owner and not AGGREGATE.search(owner.body) else set())
    return names(clause.full) & (block.outer - kept)


@rule(
    "an aggregate under AND, OR, NOT, IN, IS, a text test, a dot, a slice or a map projection is "
    "not aggregated. Name it first: WITH count(*) AS n RETURN n > 1 AND n < 9."
)
def buried_aggregate(clause: Clause, before: list[Clause], block: Block) -> object:
    return clause.keyword in PROJECTIONS and any(
        _buried(text, found) for text in outline.items(clause) for found in AGGREGATE.finditer(text)
    )


def _buried(text: str, aggregate: re.Match[str]) -> bool:
    """Looks at the operand that holds the aggregate, in each bracket from the inside out."""
    text = LOOP.sub(lambda found: found[0][:-2] + ", ", text)
    start, end = aggregate.start(), outline.closing(text, aggregate.end() - 1)
    for opening, closing in [*outline.around(text, start), (-1, len(text))]:
        left = OPERANDS.split(outline.top_level(text[opening + 1 : start]))[-1]
        right = OPERANDS.split(outline.top_level(text[end + 1 : closing]))[0]
        if (
            PREDICATE.search(f"{left} {right}")
            or re.match(r"(\s*\[\s*\])*\s*\.", right)
            or ".." in left
            or (text[start] == "{" and re.search(r"\w\s*$", left))
        ):
            return True
        start, end = opening, closing
    return False


@rule("an aggregate in ORDER BY is ignored. Give it a name with AS, and order by that name.")
def ordered_by_aggregate(clause: Clause, before: list[Clause], block: Block) -> object:
    if clause.keyword != "ORDER BY" or not clause.owner:
        return False
    keys = {key for key in _expressions(clause) if AGGREGATE.search(key)}
    return keys - _expressions(clause.owner)


def _expressions(clause: Clause) -> set[str]:
    ending = re.compile(r"(?i)\s(AS\s+\w+|(ASC|DESC)(ENDING)?)$")
    return {re.sub(r"\s*(\W)\s*", r"\1", ending.sub("", text)) for text in outline.items(clause)}


@rule("this WHERE runs before the SKIP or LIMIT. Start a new clause: LIMIT 10 WITH * WHERE ...")
def filter_after_limit(clause: Clause, before: list[Clause], block: Block) -> object:
    return (
        clause.keyword == "WHERE" and before and before[-1].keyword in ("SKIP", "OFFSET", "LIMIT")
    )


@rule("after an aggregate, WHERE sees only the names that the WITH gives. Use those.")
def filter_on_grouped(clause: Clause, before: list[Clause], block: Block) -> object:
    owner = clause.owner
    if not (owner and clause.keyword == "WHERE" and AGGREGATE.search(owner.body)):
        return False
    looped = set(LOOP.findall(clause.full)) | outline.bound(clause.full)
    return names(clause.full) & (owner.scope - clause.scope - looped)


@rule("RETURN *, ... loses columns, and * is not grouped by. Name the variables in its place.")
def star_among_items(clause: Clause, before: list[Clause], block: Block) -> object:
    texts = outline.items(clause)
    return "*" in texts[:-1] and (clause.keyword == "RETURN" or AGGREGATE.search(clause.body))


@rule("nodes and edges have no order. Compare a.lg_id < b.lg_id, or their elementId().")
def ordered_elements(clause: Clause, before: list[Clause], block: Block) -> object:
    elements = {name for earlier in [*before, clause] for name in _elements(earlier)}
    pairs = re.findall(r"(?<![\w.$])(\w+)\s*[<>]=?\s*(\w+)\b(?!\s*[.\[(])", clause.body)
    return any(set(pair) <= elements for pair in pairs)


def _elements(clause: Clause) -> set[str]:
    return outline.bound(clause.body) if clause.keyword.endswith("MATCH") else set()


@rule("a condition that is not true or false matches nothing. Write r.focus IS NOT NULL.")
def not_a_condition(clause: Clause, before: list[Clause], block: Block) -> object:
    alone = r"(?i)\b(?:WHERE|WHEN|AND|OR|NOT)\s+\w+\.(\w+)\s*(?=$|[|)\]]|(?:AND|OR)\b)"
    return set(re.findall(alone, f"{clause.keyword} {clause.body}")) & NOT_BOOLEAN


def _groups(opening: re.Pattern[str], code: str) -> Iterator[tuple[str, str]]:
    """What is inside each bracket that the pattern ends on, and what follows that bracket."""
    for found in opening.finditer(code):
        end = outline.closing(code, found.end() - 1)
        yield code[found.end() : end], code[end + 1 : end + 30]
