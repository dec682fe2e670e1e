"""Queries and their clauses."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from latentgraph.core.errors import LatentGraphError
from latentgraph.store.base import READ_ONLY
from latentgraph.store.embedded.rewrite import expressions, patterns, shortest
from latentgraph.store.embedded.rewrite.scope import Scope
from latentgraph.store.embedded.rewrite.syntax import Tree

WRITES = {"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "FOREACH"}
NO_ROWS = (
    "Releases of Neo4j disagree on an aggregate of no rows inside EXISTS, COUNT or COLLECT. "
    "Put its MATCH and the aggregate in a CALL subquery."
)
Columns = dict[str, str]  # the user's name -> the engine's


def query(tree: Tree, outer: Scope, imports_by_with: bool = False) -> tuple[str, Columns]:
    """A whole query or a subquery. The columns are empty if it has no RETURN."""
    while tree.rule != "union":
        if len(tree.children) != 1:
            raise tree.unsupported()
        tree = tree.children[0]
    columns: Columns = {}
    sides = [_Side(outer, columns).written(s, imports_by_with) for s in tree.parts("singleQuery")]
    text = " UNION ALL ".join(sides)
    unions = [token.text.upper() for token in tree.parts("")]
    if unions.count("ALL") not in (0, unions.count("UNION")):
        raise tree.error("A query cannot have both UNION and UNION ALL.")
    if unions and "ALL" not in unions and columns:
        # The engine's UNION compares rows as text, so that 1 and '1' are one.
        text = f"{outer.call(text)} RETURN DISTINCT {', '.join(columns.values())}"
    return text, columns


def match(tree: Tree, scope: Scope) -> tuple[str, Scope]:
    """For a MATCH, or any expression that has a pattern and perhaps a WHERE."""
    if mode := tree.part("matchMode"):
        raise mode.unsupported()
    listed = tree.part("patternList")
    trees = listed.parts("pattern") if listed else [tree]
    test = (tree.part("whereClause") or tree).after("WHERE")
    conditions = expressions.conjuncts(test) if test else []
    new = [
        name for pattern in trees for name in patterns.declared(pattern) if name not in scope.names
    ]
    after, optional = scope.binding(dict.fromkeys(new)), tree.has("OPTIONAL")

    if any(map(patterns.is_shortest, trees)):
        text = shortest.match(trees, conditions, scope, after)
        text = patterns.as_subquery(text, scope, after, optional=True) if optional else text
    else:
        text = patterns.Match(scope, after).written(trees, conditions, optional)
    if not optional:
        nodes = (node for pattern in trees for node in patterns.elements(pattern, "nodePattern"))
        names = {after.variable(name) for node in nodes for name in node.parts("variable")[:1]}
        after = replace(after, matched=after.matched | names)
    return text, after


def nested(tree: Tree, scope: Scope) -> str:
    """An expression that holds a pattern or a whole query."""
    scope = scope.only(tree.variables)
    if tree.rule == "patternExpression":
        if new := [name for name in patterns.declared(tree) if name not in scope.names]:
            raise tree.error(f"This pattern cannot bind {new[0]}. Write EXISTS {{ ... }}.")
        return f"(EXISTS {{ {match(tree, scope)[0]} }})"
    if tree.rule == "patternComprehension":
        text, inner = match(tree, scope)
        item = expressions.value(tree.children[-2], inner)
        return f"(COLLECT {{ {text} RETURN {item} AS {scope.fresh('item')} }})"
    scope, body = replace(scope, in_expression=True), tree.part("queryWithLocalDefinitions")
    text, _ = query(body, scope) if body else match(tree, scope)
    return f"({tree.children[0].text} {{ {text} }})"


@dataclass
class _Side:
    """One side of a UNION, written clause by clause."""

    outer: Scope  # the variables from outside, which no WITH drops
    columns: Columns  # shared by the sides
    scope: Scope = field(init=False)
    written_clauses: list[str] = field(default_factory=list)

    def written(self, tree: Tree, imports_by_with: bool) -> str:
        clauses = [clause.children[0] for clause in tree.parts("clause")] or [tree]
        self.scope = self.outer
        if imports_by_with:  # CALL { WITH a ... }
            self.outer = self.outer.only([])
            self.scope = self.scope if clauses[0].rule == "withClause" else self.outer
        for place, clause in enumerate(clauses):
            later = frozenset[str]().union(*(other.variables for other in clauses[place + 1 :]))
            if clause.rule == "returnClause" and clause is not clauses[-1]:
                raise clause.error("RETURN can only end a query.")
            if clause.rule == "matchClause" and place and clauses[place - 1].rule != clause.rule:
                self.add("WITH *")  # or the engine may start with this MATCH
            self.clause(clause, later)
        return " ".join(self.written_clauses)

    def add(self, text: str) -> None:
        self.written_clauses.append(text)

    def clause(self, tree: Tree, later: frozenset[str]) -> None:
        """`later` has the names that the following clauses mention."""
        match tree.rule:
            case "matchClause":
                text, self.scope = match(tree, self.scope)
                self.add(text)
            case "unwindClause":
                items, name = expressions.value(tree.children[1], self.scope), tree.children[-1]
                self.declare(tree, {name.name: self.scope.fresh(name.name)})
                self.add(f"UNWIND {items} AS {self.scope.variable(name)}")
            case "subqueryClause":
                self.call(tree)
            case "withClause":
                self.project(tree, later)
            case "returnClause":
                self.finish(tree, self.project(tree, frozenset()))
            case "orderBySkipLimitClause":
                self.sort(tree, self.scope)
            case "filterClause":
                self.add(f"WITH * WHERE {expressions.condition(tree.children[-1], self.scope)}")
            case "letClause":
                for name, _, item in (item.children for item in tree.parts("letItem")):
                    value = expressions.value(item, self.scope)
                    self.declare(tree, {name.name: self.scope.fresh(name.name)})
                    self.add(f"WITH *, {value} AS {self.scope.variable(name)}")
            case _ if tree.tokens[0].upper() in WRITES:
                raise LatentGraphError(READ_ONLY)
            case _:
                raise tree.unsupported()

    def declare(self, tree: Tree, names: Mapping[str, str]) -> None:
        if taken := sorted(names.keys() & self.scope.names.keys()):
            raise tree.error(f"The variable {taken[0]} is already defined.")
        self.scope = self.scope.plus(names)

    def call(self, tree: Tree) -> None:
        body, listed = tree.the("queryWithLocalDefinitions"), tree.part("subqueryScope")
        imports = replace(self.scope.only(body.variables), computed={}, in_expression=False)
        if listed and not listed.has("*"):
            names = {name.name: self.scope.variable(name) for name in listed.parts("variable")}
            imports = replace(imports, names=names)
        text, columns = query(body, imports, imports_by_with=not listed)
        if not columns or tree.part("subqueryInTransactionsParameters"):
            raise LatentGraphError(READ_ONLY)
        self.add(imports.call(text, tree.has("OPTIONAL")))
        self.declare(tree, columns)

    def project(self, tree: Tree, later: frozenset[str]) -> Columns:
        """Groups, computes, drops repeats, sorts and filters, each in a clause of its own.

        In one clause, the engine misses an aggregate inside most expressions, and filters first.
        """
        body, where = tree.the("returnBody"), tree.part("whereClause")
        items, before = self.items(tree), self.scope
        modifiers = [*body.parts("orderBy"), *tree.parts("whereClause")]
        later = later.union(*(modifier.variables for modifier in modifiers))
        outer = self.outer.only(later)
        starred = {name: before.names[name] for name, item in items.items() if item is None}
        trees = {name: item for name, item in items.items() if item}
        grouped = any(map(expressions.aggregates, trees.values()))
        if grouped:
            before = self.group(tree, list(trees.values()), starred, later)
        values = starred | {name: expressions.value(item, before) for name, item in trees.items()}
        held = {*before.names.values(), *before.computed.values()}
        names = {n: values[n] if values[n] in held else before.fresh(n) for n in items}
        new = [f"{values[name]} AS {own}" for name, own in names.items() if own != values[name]]

        after = replace(before, names={**outer.names, **names}, computed={})
        visible = before.plus(names)
        if body.has("DISTINCT"):
            columns = {before.meaning(item): names[name] for name, item in trees.items()}
            visible = replace(visible, computed={**before.computed, **columns})
            kept = replace(after, names={n: own for n, own in after.names.items() if own in held})
            self.add(f"WITH DISTINCT {kept.listed(*new)}")
        elif new:
            self.add(f"WITH *, {', '.join(new)}")
        self.sort(body, visible)
        if where:
            self.add(f"WITH * WHERE {expressions.condition(where.children[1], visible)}")
        self.scope = after
        if tree.rule == "withClause":
            self.scope = after.only(later)
            self.add(f"WITH {self.scope.listed()}")
        return names

    def items(self, clause: Tree) -> dict[str, Tree | None]:
        """By column. None stands for a variable that * keeps."""
        tree = clause.the("returnBody").the("returnItems")
        own = self.scope.names.keys() - self.outer.names.keys()
        items: dict[str, Tree | None] = dict.fromkeys(sorted(own) if tree.has("*") else [])
        for item in tree.parts("returnItem"):
            last = expressions.unwrapped(item.children[-1])
            last = last.children[0] if last.rule == "mapProjection" else last
            name = last.name if last.rule == "variable" else item.text
            if clause.rule == "withClause" and last.rule != "variable":
                raise item.error("An expression in WITH needs a name. Add one with AS.")
            if items.pop(name, None):
                raise item.error(f"Two columns have the name {name}.")
            items[name] = item.children[0]
        return items

    def group(
        self, clause: Tree, items: list[Tree], starred: Columns, later: frozenset[str]
    ) -> Scope:
        """Computes the keys and the bare aggregates. The scope that it gives knows where."""
        scope, order = self.scope, clause.the("returnBody").parts("orderBy")
        keys = [item for item in items if not expressions.aggregates(item)]
        calls = [call for tree in items + order for call in expressions.aggregates(tree)]
        computed: dict[Hashable, str] = {}
        columns = {own: own for own in starred.values()}  # the engine's name -> its value
        for tree in keys + calls:
            if (meaning := scope.meaning(tree)) not in computed:
                value = (expressions.value if tree in keys else expressions.aggregate)(tree, scope)
                computed[meaning] = value if tree.rule == "variable" else scope.fresh("grouped")
                columns[computed[meaning]] = value
        # Here Cypher 5 groups by the outer variables, and Cypher 25 does not.
        disputed = scope.in_expression and self.outer.names and (order or clause.has("WITH"))
        if rows := scope.fresh("rows") if disputed and not (keys or starred) else "":
            columns[rows] = "count(*)"
        used = later.union(*(item.variables for item in items))
        imported = set(self.outer.only(used).names.values())
        listed = [own if own == value else f"{value} AS {own}" for own, value in columns.items()]
        if not imported:
            self.add(f"WITH {', '.join(listed)}")
        elif keys or starred:
            self.add(f"WITH {', '.join([*listed, *sorted(imported - columns.keys())])}")
        else:  # as keys, the outer variables would lose the one row that no rows aggregate to
            self.add(f"RETURN {', '.join(listed)}")
            self.written_clauses = [self.outer.call(" ".join(self.written_clauses))]
        if rows:
            some = f"{rows} > 0 OR {expressions.failure(NO_ROWS)}"
            self.add(f"WITH * WHERE {expressions.hidden(some)}")
        return replace(scope, computed=computed)

    def sort(self, tree: Tree, scope: Scope) -> None:
        values, keys = [], []
        for item in (item for order in tree.parts("orderBy") for item in order.parts("orderItem")):
            key = scope.fresh("order")
            values.append(f"{expressions.sort_key(item.children[0], scope)} AS {key}")
            keys.append(f"{key} DESC" if item.part("descToken") else key)
        words = [f"ORDER BY {', '.join(keys)}"] if keys else []
        for bound in tree.parts("skip", "limit"):
            words.append(f"{bound.rule} {expressions.value(bound.children[1], Scope(nested))}")
        if words:
            self.add(f"WITH {', '.join(['*', *values])} {' '.join(words)}")

    def finish(self, tree: Tree, names: Columns) -> None:
        if not names:
            raise tree.error("There is no variable to return.")
        if not self.columns:
            self.columns |= {name: self.scope.fresh(name) for name in names}
        if names.keys() != self.columns.keys():
            raise tree.error("The sides of a UNION must return the same columns.")
        self.add("RETURN " + ", ".join(f"{names[n]} AS {own}" for n, own in self.columns.items()))
