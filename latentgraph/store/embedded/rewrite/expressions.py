"""Expressions. One that has no rule here is copied, with its parts rewritten."""

import re
from collections.abc import Callable
from itertools import pairwise

from latentgraph.store.embedded.rewrite import functions
from latentgraph.store.embedded.rewrite.scope import Scope
from latentgraph.store.embedded.rewrite.syntax import Tree
from latentgraph.store.vocabulary import BOOLEAN_PROPERTIES

# The grammar's names for its levels of precedence.
OR, XOR, AND, NOT = "expression", "expression11", "expression10", "expression9"
COMPARISON, TEST = "expression8", "expression7"
SUM, PRODUCT, POSTFIX = "expression6", "expression5", "expression2"
SUBQUERIES = ("existsExpression", "countExpression", "collectExpression")
NESTED = (*SUBQUERIES, "patternExpression", "patternComprehension")
BRACKETED_TESTS = ("listItemsPredicate", "existsExpression", "patternExpression")
BOOLEAN = (OR, XOR, AND, NOT, COMPARISON, TEST, *BRACKETED_TESTS)
CHEAP = re.compile(r"[A-Za-z]+_\d+( \. \w+)?")  # a variable, or its property
CONSTANT = re.compile(r"[-+*/%\d.e()\s]*\d[)\s]*")
NOT_ZERO = re.compile(r"[1-9][\d.]*")
LEAVES = ("variable", "parameter", "numberLiteral", "stringLiteral", "functionName", "property")


def value(tree: Tree, scope: Scope) -> str:
    if not tree.rule:
        return tree.text
    if scope.computed and (held := scope.computed.get(scope.meaning(tree))):
        return held
    return RULES.get(tree.rule, _copied)(tree, scope)


def _copied(tree: Tree, scope: Scope) -> str:
    return " ".join(value(child, scope) for child in tree.children)


def condition(tree: Tree, scope: Scope) -> str:
    """The planner tests a condition as soon as the variables that it sees in it are bound.

    It sees them all only in the simplest comparisons, so any other condition is hidden from it.
    """
    tree = unwrapped(tree)
    if tree.rule == AND:
        return " AND ".join(condition(part, scope) for part in conjuncts(tree))
    if tree.rule == COMPARISON and len(tree.children) == 3:
        simple = all(map(is_plain, tree.children[::2])) and not _orders_variables(tree)
    elif tree.rule == TEST:
        test = tree.children[1]
        known = test.has("NULL") or any(map(test.has, ("IN", "WITH", "CONTAINS")))
        simple = known and all(is_plain(p) for p in [tree.children[0], *test.children] if p.rule)
    elif tree.rule == OR:
        sides = [condition(side, scope) for side in tree.children[::2]]
        joined = " OR ".join(sides)
        return hidden(joined) if "CASE" in joined else f"({joined})"
    else:
        simple = False
    return value(tree, scope) if simple else hidden(_truth(tree, scope))


def hidden(text: str) -> str:
    """The planner sees no variable in a CASE, and leaves a condition with none where it is."""
    return f"CASE WHEN {text} THEN 1 END = 1"


def conjuncts(tree: Tree) -> list[Tree]:
    tree = unwrapped(tree)
    return (
        [c for part in tree.children[::2] for c in conjuncts(part)] if tree.rule == AND else [tree]
    )


def unwrapped(tree: Tree) -> Tree:
    return unwrapped(tree.children[1]) if tree.rule == "parenthesizedExpression" else tree


def is_plain(tree: Tree) -> bool:
    """Whether the planner sees every variable in this value."""
    if tree.rule == POSTFIX:
        base, *steps = tree.children
        shallow = base.rule == "parameter" or (base.rule == "variable" and len(steps) == 1)
        return shallow and all(step.part("property") for step in steps)
    if tree.rule == "functionInvocation" and _function(tree) not in functions.PLAIN:
        return False
    if tree.rule in (SUM, "literal", "listLiteral", "functionInvocation", "functionArgument"):
        return all(map(is_plain, tree.children))
    return not tree.rule or tree.rule in LEAVES


def failure(message: str) -> str:
    return f"latentgraph.fail('{message}')"


def entries(tree: Tree) -> list[tuple[str, Tree]]:
    keys, values = tree.children[1:-1:4], tree.children[3::4]
    return [(key.text, item) for key, item in zip(keys, values, strict=True)]


def aggregates(tree: Tree) -> list[Tree]:
    calls = tree.find("countStar", "functionInvocation", skip=SUBQUERIES)
    return [c for c in calls if c.rule == "countStar" or _function(c) in functions.AGGREGATES]


def aggregate(tree: Tree, scope: Scope) -> str:
    if tree.rule == "countStar":
        return "count(*)"
    name, arguments = _function(tree), [value(a, scope) for a in tree.parts("functionArgument")]
    if name in ("min", "max") and scope.has_maps and len(arguments) == 1:
        keyed = f"CASE WHEN {{0}} IS NOT NULL THEN [{_sort_form(scope)}, {{0}}] END"
        return f"last({name}({_applied(keyed, arguments, scope)}))"
    return f"{name}({'DISTINCT ' * tree.has('DISTINCT')}{', '.join(arguments)})"


def sort_key(tree: Tree, scope: Scope) -> str:
    text = value(tree, scope)
    return _applied(_sort_form(scope), [text], scope) if scope.has_maps else text


def _sort_form(scope: Scope, depth: int = 3) -> str:
    if depth == 0:
        return functions.DEEPEST_SORT_KEY
    item = scope.fresh("item")
    inner = _sort_form(scope, depth - 1).format(item)
    return functions.SORT_KEY.replace("ITEM", item).replace("INNER", inner)


def makes_maps(tree: Tree) -> bool:
    in_patterns = [properties.children[0] for properties in tree.find("properties")]
    maps = [found for found in tree.find("map", "mapProjection") if found not in in_patterns]
    return bool(maps) or "properties" in map(_function, tree.find("functionInvocation"))


def _function(call: Tree) -> str:
    return call.children[0].name.lower()


def _call(tree: Tree, scope: Scope) -> str:
    if tree.rule == "countStar" or _function(tree) in functions.AGGREGATES:
        raise tree.error("An aggregate can only be in a column of a WITH or RETURN.")
    name, arguments = _function(tree), [value(a, scope) for a in tree.parts("functionArgument")]
    if name == "point":
        raise tree.unsupported()
    if name == "exists" and any(
        a.part("patternExpression") for a in tree.parts("functionArgument")
    ):
        return arguments[0]
    if form := functions.SPELT_OUT.get((name, len(arguments))):
        return _applied(form, arguments, scope)
    return f"{name}({', '.join(arguments)})"


def _applied(form: str, arguments: list[str], scope: Scope) -> str:
    """Fills the form's {0}, {1} with variables, so that each argument is computed once."""
    names = [a if CHEAP.fullmatch(a) else scope.fresh("value") for a in arguments]
    text = f"({form.format(*names)})"
    for name, argument in zip(names, arguments, strict=True):
        if name != argument:  # with the null, [a IN b] is not read as a comprehension
            text = f"[{name} IN [null, {argument}][1..] | {text}][0]"
    return text


def _truth(tree: Tree, scope: Scope) -> str:
    """Has no needless brackets: the parser is slow to tell NOT (...) from a function's call."""
    text = value(tree, scope)
    if unwrapped(tree).rule in BOOLEAN:
        return text[1:-1] if tree.rule in BRACKETED_TESTS and text.startswith("(") else text
    if CHEAP.fullmatch(text):
        stored_boolean = text.partition(" . ")[2] in BOOLEAN_PROPERTIES and not scope.has_maps
        return text if stored_boolean else functions.TRUTH.format(text)
    return _applied(functions.TRUTH, [text], scope)


def _logic(tree: Tree, scope: Scope) -> str:
    return " ".join((_truth if part.rule else value)(part, scope) for part in tree.children)


def _alternative(tree: Tree, scope: Scope) -> str:
    return f"WHEN {_truth(tree.children[1], scope)} THEN {value(tree.children[3], scope)}"


def _product(tree: Tree, scope: Scope) -> str:
    texts = [value(part, scope) for part in tree.children]
    if CONSTANT.fullmatch(tree.text) and not tree.variables:
        # Neo4j works it out beforehand, and then 1.0 / 0 is infinite.
        return " ".join(texts)
    for place in range(2, len(texts), 2):
        if texts[place - 1] == "/" and not NOT_ZERO.fullmatch(texts[place]):
            texts[place] = _applied(functions.DIVISOR, [texts[place]], scope)
    return " ".join(texts)


def _map(tree: Tree, scope: Scope) -> str:
    """The engine takes a map projection anywhere inside a map for the whole map."""
    text = _copied(tree, scope)
    if not any(tree.find("mapProjection")):
        return text
    empty = scope.fresh("empty")
    return f"[{empty} IN [{{}}] | {empty} {text}][0]"


def _loop(tree: Tree, scope: Scope) -> str:
    """A comprehension, quantifier or reduce. Its variables are bound after the list."""
    place = tree.children.index(tree.after("IN") or tree)
    head = tree.children[: place + 1]
    names = [name for name, word in pairwise(head) if word.text.upper() in ("=", "IN")]
    inner = scope.binding(name.name for name in names)
    texts = [inner.variable(part) if part in names else value(part, scope) for part in head]
    for part in tree.children[place + 1 :]:
        texts.append(
            f"({_truth(part, inner)})" if part is tree.after("WHERE") else value(part, inner)
        )
    text = " ".join(texts)
    return f"({text})" if tree.rule == "listItemsPredicate" else text


def _orders_variables(tree: Tree) -> bool:
    left, operator, right, *more = tree.children
    ordering = operator.text in ("<", "<=", ">", ">=")
    return ordering and not more and left.rule == right.rule == "variable"


def _comparison(tree: Tree, scope: Scope) -> str:
    """Neo4j orders nodes and edges by their ids, so a < b keeps one of each pair."""
    if not _orders_variables(tree):
        return _copied(tree, scope)
    left, operator, right = (value(part, scope) for part in tree.children)
    return f"({functions.ORDERING.format(left, right, operator)})"


def _test(tree: Tree, scope: Scope) -> str:
    subject, test = tree.children
    if not test.has("=~"):
        return _copied(tree, scope)
    return f"{value(subject, scope)} =~ latentgraph.pattern({value(test.children[1], scope)})"


def _projection(tree: Tree, scope: Scope) -> str:
    items = []
    for element in tree.parts("mapProjectionElement"):
        name = element.children[0]
        key = f"{name.text}: " if name.rule == "variable" else ""
        items.append(key + value(element, scope))
    return f"{value(tree.children[0], scope)} {{{', '.join(items)}}}"


def _unsupported(tree: Tree, scope: Scope) -> str:
    raise tree.unsupported()


RULES: dict[str, Callable[[Tree, Scope], str]] = {
    "variable": lambda tree, scope: scope.variable(tree),
    "parameter": lambda tree, scope: "$" + tree.children[1].text,
    "functionInvocation": _call,
    "countStar": _call,
    "listComprehension": _loop,
    "listItemsPredicate": _loop,
    "reduceExpression": _loop,
    "map": _map,
    "mapProjection": _projection,
    # The engine takes -CASE...END for the CASE alone. any() and subqueries get brackets likewise.
    "caseExpression": lambda tree, scope: f"({_copied(tree, scope)})",
    "extendedCaseExpression": lambda tree, scope: f"({_copied(tree, scope)})",
    "caseAlternative": _alternative,
    **dict.fromkeys((OR, XOR, AND, NOT), _logic),
    PRODUCT: _product,
    COMPARISON: _comparison,
    TEST: _test,
    **dict.fromkeys(NESTED, lambda tree, scope: scope.nested(tree, scope)),
    "allReduceExpression": _unsupported,
}
