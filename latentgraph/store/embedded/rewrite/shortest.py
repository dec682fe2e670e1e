"""Shortest paths. The engine's own search knows no conditions on the path as a whole."""

from latentgraph.store.embedded.rewrite import expressions, patterns
from latentgraph.store.embedded.rewrite.scope import Scope
from latentgraph.store.embedded.rewrite.syntax import Tree

SAME_ENDS = "A shortest path needs two different ends. Add WHERE a <> b."


def is_shortest(pattern: Tree) -> bool:
    return bool(pattern.part("pathPatternPrefix") or patterns.elements(pattern, "shortestPathPattern"))  # fmt: skip


def match(trees: list[Tree], conditions: list[Tree], before: Scope, after: Scope) -> str:
    """The other patterns are matched first. Each condition is tested as soon as it can be."""
    texts, waiting, bound = [], list(conditions), before

    def advance(parts: list[Tree]) -> tuple[patterns.Match, list[Tree]]:
        nonlocal bound
        names = [name for part in parts for name in patterns.declared(part)]
        previous, bound = bound, after.only([*bound.names, *names])
        unbound = after.names.keys() - bound.names.keys()
        ready = [tree for tree in waiting if not tree.variables & unbound]
        waiting[:] = [tree for tree in waiting if tree not in ready]
        return patterns.Match(previous, bound), ready

    if others := [tree for tree in trees if not is_shortest(tree)]:
        step, ready = advance(others)
        texts.append(step.written(others, ready))
    for tree in filter(is_shortest, trees):
        if tree.part("pathPatternPrefix"):
            step, ready = advance([tree])
            texts.append(_selected(tree, step))
            texts += [f"WHERE {' AND '.join(expressions.condition(c, bound) for c in ready)}"] * bool(ready)  # fmt: skip
            continue
        nodes = patterns.elements(tree, "nodePattern")
        step, ready = advance(nodes)
        ends = [step.name(node) or after.fresh("end") for node in nodes]
        texts.append(step.clause([step.node(*end) for end in zip(nodes, ends, strict=True)], ready))
        texts.append(_searched(tree, ends, *advance([tree])))
    return " WITH * ".join(texts).replace("WITH * WITH * WHERE", "WITH * WHERE")


def _searched(tree: Tree, ends: list[str], step: "patterns.Match", conditions: list[Tree]) -> str:
    """shortestPath() and allShortestPaths(): the shortest of the paths that meet the conditions."""
    [call], edges = patterns.elements(tree, "shortestPathPattern"), patterns.elements(tree, "relationshipPattern")  # fmt: skip
    if len(edges) != 1:
        raise call.error("A shortest path has one edge pattern.")
    function, name = call.tokens[0], patterns.path_or_element_name(tree)
    path = step.after.variable(name) if name else step.after.fresh("path")
    step.before = step.before.plus({f" {end}": end for end in ends})
    step.after = step.after.plus(step.before.names | {f" {path}": path})
    edge, edge_list = step.edge(edges[0]), step.name(edges[0])
    first, last = ends
    check = ""
    if not any(length.tokens[1:2] == ("0",) for length in edges[0].parts("pathLength")):
        check = f"WHERE {expressions.hidden(f'{first} <> {last} OR {expressions.failure(SAME_ENDS)}')} "  # fmt: skip
    filters = [_on_each_edge(tree, name, edge_list, step.after) for tree in conditions]
    if step.conditions or None in filters or not edges[0].part("pathLength"):
        found = step.clause([f"{path} = ({first}){edge}({last})"], conditions)
        every = function.lower() == "allshortestpaths"
        return f"{check}{_kept(found, path, [], 1, every, step)}"
    each = step.after.fresh("edge")
    tests = " AND ".join(test(each) for test in filters if test)
    left, _, inside = edge.partition(f"[{edge_list}")
    inside, _, right = inside.rpartition("]")
    edge = f"{left}[{each}{inside}{f' WHERE {tests}' if tests else ''}]{right}"
    text = f"{check}MATCH {path} = {function}(({first}){edge}({last}))"
    return text + f" WITH *, relationships({path}) AS {edge_list}" * bool(edge_list)


def _on_each_edge(tree: Tree, path: Tree | None, edge_list: str, scope: Scope):
    """For all(r IN relationships(p) WHERE ...), which the engine's search can test as it goes."""
    if tree.rule != "listItemsPredicate" or not tree.has("ALL"):
        return None
    item, items, test = tree.children[2], tree.children[4], tree.children[-2]
    own = {name for name, own in scope.names.items() if own == edge_list} | {path and path.name}
    over_edges = items.tokens == ("relationships", "(", path and path.name, ")") or (
        items.rule == "variable" and scope.variable(items) == edge_list
    )
    if not over_edges or not tree.has("WHERE") or (test.variables - {item.name}) & own:
        return None
    return lambda each: expressions.condition(test, scope.plus({item.name: each}))


def _selected(tree: Tree, step: "patterns.Match") -> str:
    """ANY, SHORTEST and their like, which choose among the paths between each pair of ends."""
    prefix = tree.the("pathPatternPrefix")
    words = [word.upper() for word in prefix.tokens]
    if prefix.part("pathMode") or "$" in words:
        raise prefix.unsupported()
    name = patterns.path_or_element_name(tree)
    path = step.after.variable(name) if name else step.after.fresh("path")
    step.after = step.after.plus({f" {path}": path})
    found = step.clause([step.pattern(tree, path)], [])
    if "ALL" in words and "SHORTEST" not in words:
        return found + " WITH *"
    number = next((int(word) for word in words if word.isdigit()), 1)
    ends = [f"head(nodes({path}))", f"last(nodes({path}))"]
    return _kept(found, path, ends, number, bool({"ALL", "GROUP", "GROUPS"} & set(words)), step)


def _kept(
    found: str, path: str, ends: list[str], number: int, by_length: bool, step: "patterns.Match"
) -> str:
    """Lists every path, and keeps for each pair of ends the first few paths, or lengths."""
    before, fresh = step.before, step.after.fresh
    new = list(dict.fromkeys(o for n, o in step.after.names.items() if n not in before.names))
    row, rows, length = fresh("row"), fresh("rows"), fresh("length")
    keys = [fresh("end") for _ in ends]
    named = "".join(f"{end} AS {key}, " for end, key in zip(ends, keys, strict=True))
    by = "".join(f"{key}, " for key in keys)
    group = f"collect([{', '.join(new)}]) AS {row}" if by_length else f"[[{', '.join(new)}]] AS {row}"
    group_of, one = fresh("paths"), fresh("one")
    return before.call(
        f"{found} WITH {named}length({path}) AS {length}, {group} ORDER BY {length} "
        f"WITH {by}collect({row}) AS {rows} UNWIND {rows}[..{number}] AS {group_of} "
        f"UNWIND {group_of} AS {one} "
        f"RETURN {', '.join(f'{one}[{place}] AS {own}' for place, own in enumerate(new))}"
    ) + " WITH *"
