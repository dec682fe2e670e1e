"""A user's query, written again in the plain part of Cypher that the embedded engine gets right.

The engine parses Cypher correctly, but its planner overlooks variables in most kinds of expression,
and it evaluates some forms otherwise than Neo4j. So each query is rebuilt from its syntax tree:

- `scope`: every variable gets a name of its own, so that none hides another.
- `clauses`: a WITH or RETURN becomes one clause for each thing that it does.
- `patterns`: the planner sees only the simplest conditions, and cannot move the others.
- `expressions`: patterns become subqueries, and operators that differ are spelt out.

tests/store/test_same_answers.py compares the outcome with Neo4j on generated queries.
"""

from functools import lru_cache

from latentgraph.core.errors import LatentGraphError
from latentgraph.store.embedded.rewrite import clauses, expressions, syntax
from latentgraph.store.embedded.rewrite.scope import Scope


@lru_cache(maxsize=256)
def rewritten(cypher: str, given_maps: bool = False) -> tuple[str, tuple[str, ...]]:
    """The text to run, and the user's names for its columns. Parameters may give it maps."""
    tree = syntax.parse(cypher)
    has_maps = given_maps or expressions.makes_maps(tree)
    text, columns = clauses.query(tree, Scope(clauses.nested, has_maps=has_maps))
    if not columns:
        raise LatentGraphError("Queries can only read, and must end with RETURN.")
    return text, tuple(columns)
