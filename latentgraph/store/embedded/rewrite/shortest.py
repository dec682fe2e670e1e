"""Shortest paths. The engine's own search knows no conditions on the path as a whole."""

from latentgraph.store.embedded.rewrite import expressions, patterns
from latentgraph.store.embedded.rewrite.scope import Scope
from latentgraph.store.embedded.rewrite.syntax import Tree

SAME_ENDS = "A shortest path needs two different ends. Add WHERE a <> b."


def match(trees: list[Tree], conditions: list[Tree], before: Scope, after: Scope) -> str:
    """The other patterns are matched first. Each condition is tested as soon as it can be."""
    texts, waiting, bound = [], list(conditions), before

    def advance(parts: list[Tree]) -> tuple[patterns.Match, list[Tree]]:
        """Binds the variables of these parts, and gives the conditions that need no others."""
        nonlocal bound
        names = [name for part in parts for name in patterns.declared(part)]
        previous, bound = bound, after.only([*bound.names, *names])
        unbound = after.names.keys() - bound.names.keys()
        ready = [tree for tree in waiting if not tree.variables & unbound]
        waiting[:] = [tree for tree in waiting if tree not in ready]
        return patterns.Match(previous, bound), ready

    if others := [tree for tree in trees if not patterns.is_shortest(tree)]:
        step, ready = advance(others)
        texts.append(step.written(others, ready))
    for tree in filter(patterns.is_shortest, trees):
        if tree.part("pathPatternPrefix"):
            step, ready = advance([tree])
            texts.append(_selected(tree, step))
            texts += [f"WHERE {expressions.condition(test, bound)}" for test in ready]
            continue
        nodes = patterns.elements(tree, "nodePattern")
        step, ready = advance(nodes)
        ends = [step.name(node) or after.fresh("end") for node in nodes]
        texts.append(step.clause([step.node(*end) for end in zip(nodes, ends, strict=True)], ready))
        texts.append(_searched(tree, ends, *advance([tree])))
    return " WITH * ".join(texts)


def _searched(tree: Tree, ends: list[str], step: patterns.Match, conditions: list[Tree]) -> str:
    """shortestPath() and allShortestPaths(): the shortest of the paths that meet the conditions.

    The text follows a WITH *.
    """
    [call] = patterns.elements(tree, "shortestPathPattern")
    if len(ends) != 2:
        raise call.error("A shortest path has two nodes and one edge pattern.")
    [edge_tree], (first, last) = patterns.elements(tree, "relationshipPattern"), ends
    step.before = step.before.plus({f" {end}": end for end in ends})  # no user's name starts so
    step.after = step.after.plus(step.before.names)
    path, function, hops = _path_variable(tree, step), call.tokens[0], edge_tree.part("pathLength")
    edge, edge_list = step.edge(edge_tree), step.name(edge_tree)
    differ = expressions.hidden(f"{first} <> {last} OR {expressions.failure(SAME_ENDS)}")
    check = "" if hops and hops.tokens[1:2] == ("0",) else f"WHERE {differ} "

    each = step.after.fresh("edge")
    tests = [_on_each_edge(test, path, edge_list, each, step.after) for test in conditions]
    if step.conditions or not all(tests) or not hops:
        found = step.clause([f"{path} = ({first}){edge}({last})"], conditions)
        return check + _fewest_hops(found, path, step, ties=function.lower() != "shortestpath")
    left, _, inside = edge.partition(f"[{edge_list}")
    inside, _, right = inside.rpartition("]")
    edge = f"{left}[{each}{inside}{patterns.where(tests)}]{right}"
    text = f"{check}MATCH {path} = {function}(({first}){edge}({last}))"
    return text + f" WITH *, relationships({path}) AS {edge_list}" * bool(edge_list)


def _path_variable(tree: Tree, step: patterns.Match) -> str:
    name = patterns.variable_of(tree)
    path = step.after.variable(name) if name else step.after.fresh("path")
    step.after = step.after.plus({f" {path}": path})
    return path


def _on_each_edge(tree: Tree, path: str, edge_list: str, each: str, scope: Scope) -> str:
    """The test in all(r IN relationships(p) WHERE ...), which the search can apply as it goes.

    Empty for any other condition.
    """
    if tree.rule != "listItemsPredicate" or not (tree.has("ALL") and tree.has("WHERE")):
        return ""
    item, items, test = tree.children[2], tree.children[4], tree.children[-2]
    over_edges = expressions.value(items, scope) in (f"relationships({path})", edge_list)
    read = {scope.names.get(name) for name in test.variables - {item.name}}
    if not over_edges or read & {path, edge_list}:
        return ""
    return expressions.condition(test, scope.plus({item.name: each}))


def _selected(tree: Tree, step: patterns.Match) -> str:
    """ANY, SHORTEST and their like, which choose among the paths between each pair of ends."""
    prefix = tree.the("pathPatternPrefix")
    words = {word.upper() for word in prefix.tokens}
    if prefix.part("pathMode") or "$" in words:
        raise prefix.unsupported()
    path = _path_variable(tree, step)
    found = step.clause([step.pattern(tree, path)], [])
    if "ALL" in words and "SHORTEST" not in words:
        return found
    number = next((int(word) for word in words if word.isdigit()), 1)
    return _fewest_hops(found, path, step, bool({"ALL", "GROUP", "GROUPS"} & words), number)


def _fewest_hops(found: str, path: str, step: patterns.Match, ties: bool, number: int = 1) -> str:
    """Lists every path, and keeps the shortest few for each pair of ends.

    With `ties`, all the paths of one length count as one.
    """
    new = sorted({own for name, own in step.after.names.items() if name not in step.before.names})
    ends, hops, tied, ranked, kept, row = map(
        step.after.fresh, ["ends", "hops", "tied", "ranked", "kept", "row"]
    )
    values = f"[{', '.join(new)}]"
    return step.before.call(
        f"{found} WITH [head(nodes({path})), last(nodes({path}))] AS {ends}, "
        f"length({path}) AS {hops}, {f'collect({values})' if ties else f'[{values}]'} AS {tied} "
        f"ORDER BY {hops} WITH {ends}, collect({tied}) AS {ranked} "
        f"UNWIND {ranked}[..{number}] AS {kept} UNWIND {kept} AS {row} "
        f"RETURN {', '.join(f'{row}[{place}] AS {own}' for place, own in enumerate(new))}"
    )
