"""Cypher that gets Neo4j's result from the engine. {0}, {1} and {2} stand for the operands."""

# ruff: noqa: SIM905

AGGREGATES = set("count sum avg min max collect stdev stdevp percentilecont percentiledisc".split())
# The planner may be shown these, so that a condition with one of them is still tested early.
PLAIN = set("size tolower toupper coalesce type labels id elementid length".split())

NUMBER = r"'[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?'"
NO_NUMBER = f"{{0}} IS :: STRING AND NOT {{0}} =~ {NUMBER}"  # the engine takes ' 3' and '1.5f'
TRIMMED = "CASE WHEN {0} IS :: STRING THEN trim(toString({0})) ELSE {0} END"
# By name and number of arguments.
SPELT_OUT = {
    ("tointeger", 1): f"CASE WHEN {NO_NUMBER} THEN null ELSE toInteger({{0}}) END",
    ("tointegerornull", 1): f"CASE WHEN {NO_NUMBER} THEN null ELSE toIntegerOrNull({{0}}) END",
    ("tointegerlist", 1): "toIntegerList([item IN {0} | "
    f"(CASE WHEN {NO_NUMBER.format('item')} THEN null ELSE item END)])",
    ("toboolean", 1): f"toBoolean({TRIMMED})",
    ("tobooleanornull", 1): f"toBooleanOrNull({TRIMMED})",
    ("nullif", 2): "CASE WHEN {0} = {1} THEN null ELSE {0} END",  # [null] = [null] is not true
    ("valuetype", 1): "CASE WHEN {0} IS :: LIST<ANY> NOT NULL THEN "
    "latentgraph.fail('valueType() takes no list here. Test it with IS :: LIST<...>.') "
    "ELSE valueType({0}) END",
    # Neo4j counts the steps by a division that rounds to zero, so range(1, 0, 2) is [1].
    ("range", 3): "range({0}, {0} + ({1} - {0}) / {2} * {2}, {2})",
}
# Neo4j fails to divide even a float by the integer 0.
DIVISOR = "CASE WHEN {0} = 0 AND {0} IS :: INTEGER THEN 1 / toInteger({0}) ELSE {0} END"
# The engine takes any value for a condition. Neo4j takes a list, which is true unless it is empty.
TRUTH = (
    "CASE WHEN {0} IS :: BOOLEAN THEN {0} WHEN {0} IS :: LIST<ANY> THEN {0} <> [] ELSE "
    "latentgraph.fail('A condition must be true or false. Compare it, or add IS NOT NULL.') END"
)
# To the engine's sort all maps are equal. Neo4j goes by size, keys and values, and puts lists next.
SORT_KEY = (
    "CASE WHEN {0} IS :: MAP NOT NULL OR {0} IS :: LIST<ANY> NOT NULL THEN [ITEM IN "
    "(CASE WHEN {0} IS :: MAP THEN [0, size(keys([{0}][0])), coll.sort(keys([{0}][0]))] "
    "+ [key IN coll.sort(keys([{0}][0])) | [{0}][0][key]] ELSE [1] + {0} END) | (INNER)] "
    "ELSE {0} END"
)
DEEPEST_SORT_KEY = (
    "CASE WHEN {0} IS :: MAP NOT NULL THEN "
    "latentgraph.fail('These maps are nested too deeply to sort.') ELSE {0} END"
)
# The engine has no order for nodes and edges. A list keeps it from checking the kind beforehand.
ORDERING = (
    "CASE WHEN {0} IS :: NODE NOT NULL AND {1} IS :: NODE NOT NULL "
    "OR {0} IS :: RELATIONSHIP NOT NULL AND {1} IS :: RELATIONSHIP NOT NULL "
    "THEN id([{0}][0]) {2} id([{1}][0]) ELSE {0} {2} {1} END"
)
