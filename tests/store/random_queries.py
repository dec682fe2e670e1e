"""Seeded read queries over patterns, subqueries and every kind of expression.

Each has one right answer. So a list whose order the engine chooses is only counted, searched or
unwound, LIMIT follows an order with no ties, and one shortest path among equals gives only its
length. An expression that may fail stands only in the last RETURN, where every engine must reach it.
"""

# ruff: noqa: E501

import random
import re
from itertools import count

PARAMS = {"n": 2, "x": 0.5, "word": "a", "words": ["Paris", "is"], "map": {"k": 1}, "none": None}
EDGES = [
    ("Run", "HAS_CLAIM", "Claim"),
    ("Claim", "HAS_READING", "Reading"),
    ("Claim", "MENTIONS", "Entity"),
    ("Entity", "REFERS_TO", "Concept"),
    *[("Entity", "FACT", "Entity")] * 3,
]
NODES = ["Run", "Claim", "Reading", "Entity", "Concept"]
PROPERTIES = {
    "Run": {"str": "name method", "int": "depth"},
    "Claim": {"str": "text run id", "bool": "gold", "ints": "token_starts"},
    "Reading": {"int": "layer facts", "float": "p_true", "str": "focus kind status", "bool": "label cut_off", "strs": "subjects focus_types"},
    "Entity": {"str": "name key example", "bool": "in_claim property", "strs": "short_forms"},
    "Concept": {"str": "key"},
    "FACT": {"int": "layer position", "str": "relation literal", "bool": "negated unary prior", "strs": "extra"},
}  # fmt: skip
VALUES = ["int", "int", "float", "str", "str", "bool", "bool", "ints", "strs", "map", "any"]
LEAVES = {
    "int": "0 ; 1 ; 2 ; 3 ; -1 ; 10 ; 0x1F ; $n ; $map.k ; toInteger($none)",
    "float": "0.5 ; 0.25 ; -1.5 ; 2.0 ; 1e3 ; .75 ; $x ; pi() ; toFloat($none)",
    "str": r"""'a' ; 'Paris' ; '' ; ' 3' ; '12' ; '2.5' ; 'true' ; 'is' ; "it's" ; 'a, (b) = c.d' ; 'Zürich 😀' ; 'x\ty\\\'\u00e9' ; 'first' ; $word ; toString($none)""",
    "bool": "true ; false ; TRUE ; toBoolean($none)",
    "ints": "[1, 2, 3] ; [0] ; range(0, 3) ; [2, null, 2] ; range(1, 0)",
    "strs": "['a', 'Paris'] ; $words ; ['is', null] ; tail(['a'])",
    "map": "{k: 1} ; $map ; {k: null, j: 'a'}",
    "any": "null ; $none",
}
# <kind> is an expression, «a|b» one of the words, and @name a method that binds variables.
FORMS = {
    "int": """<int> «+|-|*» <int> ; <int> + <int> * <int> ; <int> «/|%» «2|3|-2» ; -<int> ; «abs|sign»(<int>) ; size(<str>) ; size(<ints>) ; size(<strs>) ; size(<bag>) ; char_length(<str>) ;
        <ints>[<int>] ; «head|last»(<ints>) ; toInteger(<float>) ; «toInteger|toIntegerOrNull»(<str>) ; toInteger(<bool>) ; size(keys(<map>)) ; size(keys(<node>)) ; toInteger({k: <int>, j: <any>}.k) ;
        length(<path>) ; size(nodes(<path>)) ; size(<facts>) ; <date>.«year|month|day|dayOfWeek» ; @count ; @count ; @reduce ; @reduce""",
    "float": """<float> «+|-|*» <float> ; <int> «+|*» <float> ; <float> «/|%» «2|0.3» ; <int> / 4.0 ; <int> ^ 2 ; -<float> ; toFloat(<int>) ; «toFloat|toFloatOrNull»(<str>) ; abs(<float>) ;
        «round|ceil|floor»(<float>) ; «round|ceil|floor»(<int>) ; round(<float>, «1|2») ; round(<float>, 1, «'UP'|'DOWN'|'HALF_EVEN'|'CEILING'») ; sqrt(abs(<float>)) ; «log|log10»(1 + abs(<int>)) ; round(«sin|cos|atan|degrees»(<float>), 6) ; round(exp(<float> % 3), 6)""",
    "str": """<str> + <str> ; <str> + <int> ; <str> + <float> ; <str> || <str> ; «toLower|toUpper|trim|ltrim|rtrim|btrim|reverse|normalize»(<str>) ; trim(«LEADING|TRAILING|BOTH» 'a' FROM <str>) ; «left|right»(<str>, «0|1|3») ; substring(<str>, «0|1|30») ; substring(<str>, 1, 2) ;
        replace(<str>, <str>, <str>) ; toString(<int>) ; toString(<float>) ; toStringOrNull(<bool>) ; <strs>[<int>] ; «head|last»(<strs>) ; type(<FACT>) ; labels(<node>)[0] ; <node>.lg_id ; <Entity>['name'] ; properties(<Entity>).key ; toString(<date>) ; @reduce""",
    "bool": """<int> «=|<>|<|<=|>|>=» <int> ; <int> «=|<|>» <int> ; <float> «=|<|>=» <float> ; <int> «=|<|>» <float> ; <str> «=|<>|<|>=» <str> ; <str> = <str> ; <bool> «=|<>|<» <bool> ; <int> < <int> <= <int> ; <any> «=|<>|<|>=» <any> ; <ints> «=|<>|<» <ints> ; <map> = <map> ;
        <bool> «AND|OR|XOR» <bool> ; <bool> «AND|OR» <bool> ; <bool> OR <bool> AND NOT <bool> ; NOT <bool> ; NOT <bool> ; <any> IS «NULL|NOT NULL» ; <node> IS «NULL|NOT NULL» ; <any> IS «::|NOT ::» «STRING|INTEGER NOT NULL|FLOAT|BOOLEAN|LIST<STRING>|MAP» ;
        <int> IN <ints> ; <str> IN <strs> ; <any> IN [<any>, <any>] ; <int> IN <bag> ; <str> «STARTS WITH|ENDS WITH|CONTAINS» <str> ; <str> =~ «'(?i).*a.*'|'[A-M].*'|'.'» ; <str> IS NORMALIZED ; isEmpty(<strs>) ; isEmpty(<str>) ; toBoolean(<str>) ; isNaN(<float>) ;
        <node> «=|<>» <node> ; <FACT> «=|<>» <FACT> ; <Entity> IN nodes(<path>) ; <node>:«Entity|Claim|!Reading|%» ; <date> «<|=» <date> ; @quantifier ; @quantifier ; @exists ; @exists ; @predicate""",
    "ints": """[<int>, <int>] ; <ints> + <ints> ; <ints> + [<int>] ; <ints> || <ints> ; <ints>[<int>..<int>] ; <ints>[..<int>] ; «tail|reverse»(<ints>) ; range(«0|1|4», «0|3», «1|2|-1») ; toIntegerList(<strs>) ; @comprehension ; @comprehension ; @collect""",
    "strs": """[<str>, <str>] ; <strs> + <strs> ; split(<str>, «' '|'a'|''|'.'») ; <strs>[<int>..] ; «tail|reverse»(<strs>) ; labels(<node>) ; toStringList(<ints>) ; @comprehension ; @comprehension ; @collect""",
    "map": """{k: <int>, j: <any>} ; {k: <map>} ; {`a b`: <strs>} ; properties(<FACT>) ; @projection ; @projection""",
    "any": """<int> ; <str> ; <bool> ; <ints> ; <strs> ; <map> ; <float> % 1 + 0.125 ; <map>.k ; <map>['j'] ; [<any>, <any>] ; [<any>, <any>][<int>]""",
    "bag": "@pattern_list ; @pattern_list ; @collect",
    "date": "date('2024-02-28') ; date('2024-01-31') + duration({«days|months»: «1|2|40»}) ; date({year: 2023, month: «1|12», day: 5})",
    "FACT": "<facts>[«0|1|-1»] ; «head|last»(<facts>)",
    "Entity": "«startNode|endNode»(<FACT>)",
    "node": "<Entity> ; nodes(<path>)[«0|1|-1»]",
}  # fmt: skip
ANY_KIND = """coalesce(<T>, <T>) ; CASE WHEN <bool> THEN <T> ELSE <T> END ; CASE WHEN <bool> THEN <T> WHEN <bool> THEN <T> END ;
        CASE <int> WHEN <int> THEN <T> WHEN 2, 3 THEN <T> ELSE <T> END ; CASE <str> WHEN «IS NULL|STARTS WITH 'P'|'is'» THEN <T> ELSE <T> END ; nullIf(<T>, <T>)"""
MAY_FAIL = """<int> «/|%» <int> ; <float> «/|%» <int> ; <int> «/|%» <float> ; <float> / 0.0 ; sqrt(<float>) ; log(<int>) ; <int> * 4611686018427387904 ; «left|right|substring»(<str>, <int>) ;
        range(0, 3, <int>) ; toString(<any>) ; «toInteger|toFloat|toBoolean»(<any>) ; size(<any>) ; <any> + <any> ; NOT <any> ; valueType(<any>) ; <date>"""
AGGREGATES = {
    "int": "count(*) ; count(*) ; count(<any>) ; count(DISTINCT <any>) ; count(<node>) ; count(DISTINCT <node>) ; count(<FACT>) ; «sum|min|max»(<int>) ; sum(DISTINCT <int>) ; size(collect(<any>)) ; size(collect(DISTINCT <str>)) ; percentileDisc(<int>, «0.5|0.9»)",
    "float": "round(«avg|stDev|stDevP»(<int>), 5) ; round(avg(<float>) + 1e-7, 5) ; «min|max»(<float>) ; percentileCont(toFloat(<int>), «0.5|0.25»)",
    "str": "«min|max»(<str>)",
    "bool": "«min|max»(<bool>)",
    "any": "«min|max»(<any>)",
    "bag": "collect(<int>) ; collect(DISTINCT <int>)",
}  # fmt: skip
HOLE = re.compile(r"<(\w+)>|«(.*?)»|@(\w+)")
ATOM = re.compile(r"[\w$.`]+|\w+\([^()]*\)|'[^']*'|\[[^\[\]]*\]|(COUNT|EXISTS) \{[^{}]*\}")


class Unavailable(Exception):
    """No variable in scope gives a value of this kind."""


def queries(seed, number):
    return [Writer(f"{seed}/{index}").query() for index in range(number)]


class Writer:
    """A scope maps each variable to its kind."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = count()
        self.matches = 0
        self.unlisted = False  # whether * would include a variable that no scope has

    def pick(self, options):
        if isinstance(options, str):
            options = [option.strip() for option in options.split(" ;")]
        if not options:
            raise Unavailable
        return self.random.choice(list(options))

    def chance(self, share):
        return self.random.random() < share

    def name(self):
        return self.pick("v{} ; v{} ; v{} ; x{} ; `a {}`").format(next(self.numbers))

    def variables(self, scope, *kinds):
        return [name for name, kind in scope.items() if kind in kinds]

    # Expressions

    def expression(self, kind, scope, depth):
        for _ in range(6):
            try:
                if depth <= 0 or self.chance(0.15 if kind in VALUES else 0.8):
                    return self.leaf(kind, scope)
                forms = ANY_KIND if kind in VALUES and self.chance(0.12) else FORMS.get(kind, [])
                return self.fill(self.pick(forms).replace("<T>", f"<{kind}>"), kind, scope, depth)
            except Unavailable:
                continue
        return self.leaf(kind, scope)

    def leaf(self, kind, scope):
        found = self.variables(scope, *(NODES if kind == "node" else [kind]))
        for name, owner in scope.items():
            found += [f"{name}.{key}" for key in PROPERTIES.get(owner, {}).get(kind, "").split()]
        if kind == "any" and self.chance(0.9):
            return self.leaf(self.pick("int ; str ; bool ; strs ; any"), scope)
        if kind == "date":
            return self.fill(self.pick(FORMS[kind]), kind, scope, 0)
        return self.pick(found if found and self.chance(0.8) else LEAVES.get(kind, found))

    def fill(self, form, kind, scope, depth):
        def part(hole):
            if hole[2]:
                return self.pick(hole[2].split("|"))
            if hole[3]:
                return getattr(self, hole[3])(kind, scope, depth - 1)
            text = self.expression(hole[1], scope, depth - 1)
            before, after = form[: hole.start()], form[hole.end() :]
            enclosed = re.search(r"(^|[(\[]|[,:] |N |SE )$", before) and re.match(r"$|[,)\]}]| (THEN|ELSE|END)", after)  # fmt: skip
            bare = (enclosed and not before.endswith("IN ")) or ATOM.fullmatch(text)
            return text if bare and not (text.isdigit() and after[:1] == ".") else f"({text})"

        return HOLE.sub(part, form)

    def loop(self, scope, depth, kinds=("ints", "strs", "facts", "path")):
        """`x IN list`, and the scope inside. The variable may hide an outer one."""
        kind = self.pick(kinds)
        items = self.expression(kind, scope, depth)
        hidden = self.variables(scope, "int", "str")
        name = self.pick(hidden) if hidden and self.chance(0.1) else self.name()
        item = {"ints": "int", "bag": "int", "strs": "str", "facts": "FACT", "path": "Entity"}[kind]
        return f"{name} IN {f'nodes({items})' if kind == 'path' else items}", scope | {name: item}

    def where(self, scope, depth, share):
        if not self.chance(share):
            return ""
        parts = [self.expression("bool", scope, depth) for _ in range(self.pick([1, 1, 1, 2]))]
        return " WHERE " + self.pick([" AND ", " OR "]).join(parts)

    def quantifier(self, kind, scope, depth):
        loop, inner = self.loop(scope, depth, ("ints", "strs", "facts", "path", "bag"))
        return f"{self.pick('any ; all ; none ; single')}({loop}{self.where(inner, depth, 1)})"

    def comprehension(self, kind, scope, depth):
        loop, inner = self.loop(scope, depth)
        where = self.where(inner, depth, 0.5)
        where = where and f" WHERE ({where.removeprefix(' WHERE ')})"
        return f"[{loop}{where} | {self.expression(kind[:-1], inner, depth)}]"

    def reduce(self, kind, scope, depth):
        (loop, inner), total = self.loop(scope, depth), self.name()
        start, step = self.leaf(kind, scope), self.expression(kind, inner, depth)
        return f"reduce({total} = {start}, {loop} | {total} + ({step}))"

    def projection(self, kind, scope, depth):
        name = self.pick(self.variables(scope, *PROPERTIES))
        key = self.pick(PROPERTIES[scope[name]]["str"].split())
        extra = self.pick([f"k: {self.expression('any', scope, depth)}", ".*", ".lg_id"])
        return f"{name} {{.{key}, {extra}}}"

    def exists(self, kind, scope, depth):
        return f"EXISTS {{ {self.subquery(scope, depth)} }}"

    def count(self, kind, scope, depth):
        return f"COUNT {{ {self.subquery(scope, depth)} }}"

    def subquery(self, scope, depth):
        if self.chance(0.6):
            pattern, inner = self.pattern(scope, depth, anchored=True)
            return self.pick(["", "MATCH "]) + pattern + self.where(inner, depth, 0.6)
        text, inner = self.clauses(scope, depth, outer=scope)
        return f"{text} {self.project('RETURN', inner, depth, outer=scope)[0]}"

    def collect(self, kind, scope, depth):
        text, inner = self.clauses(scope, depth, outer=scope)
        value, name = self.expression("str" if kind == "strs" else "int", inner, depth), self.name()
        order = "" if kind == "bag" else f" ORDER BY {name}{self.pick(['', ' DESC', ' LIMIT 2'])}"
        return f"COLLECT {{ {text} RETURN {self.pick(['', 'DISTINCT '])}{value} AS {name}{order} }}"

    def predicate(self, kind, scope, depth):
        return f"exists({self.pattern(scope, 0, anchored=True, binds=False, classic=True)[0]})"

    def pattern_list(self, kind, scope, depth):
        pattern, inner = self.pattern(scope, depth, anchored=True, classic=True)
        where = self.where(inner, depth, 0.5)
        where = where and f" WHERE ({where.removeprefix(' WHERE ')})"
        return f"[{pattern}{where} | {self.expression('int', inner, depth)}]"

    # Patterns

    def pattern(self, scope, depth, anchored=False, binds=True, classic=False):
        """A walk through the schema, from a bound node if there is one."""
        bound = self.variables(scope, *NODES)
        start = self.pick(bound) if anchored or (bound and self.chance(0.9)) else None
        label = scope[start] if start else self.pick([*NODES, "Entity", "Entity", "Claim"])
        inner, repeats, only_facts = dict(scope), False, label == "Entity"
        parts = [self.node(label, start, scope, inner, binds, labelled=True)]
        for _ in range(self.pick([1, 1, 1, 2] if start or classic else [0, 1, 1, 2, 3])):
            source, kind, target = self.pick([edge for edge in EDGES if label in edge[::2]])
            forward = label == source and (label != target or self.chance(0.6))
            label = target if forward else source
            repeat = kind == "FACT" and not repeats and self.chance(0.3)
            repeats, only_facts = repeats or repeat, only_facts and kind == "FACT"
            parts.append(self.edge(kind, forward, repeat, scope, inner, binds, classic))
            same = self.variables(inner if binds else scope, label)
            again = self.pick(same) if same and self.chance(0.15) else None
            parts.append(self.node(label, again, scope, inner, binds, labelled=False))
        if self.chance(0.25):
            parts = [self.mirrored(part) if n % 2 else part for n, part in enumerate(parts)][::-1]
        text = "".join(parts)
        if binds and only_facts and self.chance(0.35):
            inner[name := self.name()] = "path"
            text = f"{name} = {text}"
        return text, inner

    def mirrored(self, edge):
        if "]->" in edge:
            return edge.replace("-[", "<-[", 1).replace("]->", "]-")
        return "]->".join(edge.replace("<-[", "-[").rsplit("]-", 1)) if "<-[" in edge else edge

    def node(self, label, name, scope, inner, binds, labelled):
        shown = self.chance(0.2 if name else 1 if labelled else 0.4)
        if not name and binds and self.chance(0.8):
            inner[name := self.name()] = label
        labels = self.pick([label] * 8 + [f"{label}|Control", f"{label}&!Run"]) if shown else ""
        return f"({name or ''}{labels and ':' + labels}{self.inline(label, name, inner, binds)})"

    def inline(self, owner, name, scope, binds, share=0.12):
        if owner not in PROPERTIES or not self.chance(share):
            return ""
        if name and binds and self.chance(0.4):
            return self.where(scope | {name: owner}, 1, 1)
        kind = self.pick([*PROPERTIES[owner]] + ["bool"] * ("bool" in PROPERTIES[owner]) * 2)  # fmt: skip
        others = {other: of for other, of in scope.items() if other != name}
        value = self.expression(kind, others, self.pick([0, 0, 1]))
        return f" {{{self.pick(PROPERTIES[owner][kind].split())}: {value}}}"

    def edge(self, kind, forward, repeat, scope, inner, binds, classic):
        left, right = self.pick([("-", "->") if forward else ("<-", "-")] * 3 + [("-", "-")])
        name = self.name() if binds and kind == "FACT" and self.chance(0.7) else ""
        if not repeat:
            if name and self.variables(scope, kind) and self.chance(0.15):
                name = self.pick(self.variables(scope, kind))
            elif name:
                inner[name] = kind
            types = self.pick([kind] * 5 + [f"{kind}|HAS_CONTROL"])
            return f"{left}[{name}:{types}{self.inline(kind, name, inner, binds, 0.2)}]{right}"
        if name:
            inner[name] = "facts"
        if classic or self.chance(0.5):
            hops = self.pick("*2 ; *1..2 ; *..2 ; *0..1 ; *0..2 ; *1")
            return f"{left}[{name}:FACT{hops}{self.inline(kind, '', scope, binds, 0.4)}]{right}"
        times = self.pick("{1,2} ; {2} ; {0,2} ; {,1}")
        if self.chance(0.5):
            return f"{left}[{name}:FACT{self.inline(kind, name, scope, binds, 0.5)}]{right}{times}"
        end, self.unlisted = self.name(), True
        local = scope | {end: "Entity"} | ({name: "FACT"} if name else {})
        return f" ((){left}[{name}:FACT]{right}({end}){self.where(local, 1, 0.6)}){times} "

    def shortest(self, scope, depth):
        """Ends in a WITH, since only the length of one shortest path is certain."""
        first, last, path, edges, length = (self.name() for _ in range(5))
        ends = f"({first}:Entity)<-[:MENTIONS]-()-[:MENTIONS]->({last})"
        inner = scope | {first: "Entity", last: "Entity"}
        arrow, only = self.pick(["-", "->"]), self.pick(["", "", " {negated: false}"])
        function = self.pick("shortestPath ; allShortestPaths ; ANY SHORTEST ; ALL SHORTEST ; SHORTEST 2 ; SHORTEST 2 GROUPS")  # fmt: skip
        where = self.where(inner | {path: "path"}, 2, 0.3) or self.pick(["", f" WHERE all(f IN relationships({path}) WHERE f.layer >= 1)", f" WHERE length({path}) > 1"])  # fmt: skip
        if function.isupper():
            pattern = f"{function} ({first})-[{edges}:FACT{only}]{arrow}{{1,2}}({last})"
            where = where if function.startswith("ALL") else ""
        else:
            pattern = f"{function}(({first})-[{edges}:FACT*..2{only}]{arrow}({last}))"
        measure = self.pick([f"length({path})", f"size({edges})"])
        text = f"MATCH {ends} {self.pick(['', 'OPTIONAL '])}MATCH {path} = {pattern}{where}"
        return f"{text} WITH {', '.join(inner)}, {measure} AS {length}", inner | {length: "int"}

    # Clauses

    def match(self, scope, depth, anchored):
        self.matches += 1
        text, inner = self.pattern(scope, depth, anchored)
        if self.chance(0.12) and self.matches < 3:
            self.matches += 1
            second, inner = self.pattern(inner, depth, anchored, classic=True) if "*" in text else self.plain(inner)  # fmt: skip
            text += f", {second}"
        optional = "OPTIONAL " if self.chance(0.3 if scope else 0.03) else ""
        where = self.where(inner, depth, 0.55)
        if not where and self.variables(inner, *NODES) and self.chance(0.2):
            bare = self.pattern(inner, 0, anchored=True, binds=False, classic=True)[0]
            where = f" WHERE {self.pick(['', 'NOT '])}{bare}{self.where(inner, 1, 0.4).replace('WHERE', 'OR', 1)}"
        return f"{optional}MATCH {text}{where}", inner

    def plain(self, scope):
        name, label = self.name(), self.pick("Claim ; Run ; Entity")
        if self.variables(scope, "Entity") and self.chance(0.6):
            start = self.pick(self.variables(scope, "Entity"))
            return f"({start})-[{name}:FACT]{self.pick(['-', '->'])}()", scope | {name: "FACT"}
        return f"({name}:{label})", scope | {name: label}

    def unwind(self, scope, depth):
        loop, inner = self.loop({**scope}, depth, ("ints", "strs", "facts", "path", "bag"))
        hidden, _, items = loop.partition(" IN ")
        name = self.name()
        return f"UNWIND {items} AS {name}", scope | {name: inner[hidden]}

    def call(self, scope, depth):
        imported = {name: kind for name, kind in scope.items() if self.chance(0.7)}
        modern = self.chance(0.7) or not imported
        opening = f"({', '.join(imported)}) {{" if modern else f"{{ WITH {', '.join(imported)}"
        outer = imported if modern else {}
        if modern and self.chance(0.25):
            text, returned = self.union(imported, depth - 1, outer)
        else:
            body, inner = self.clauses(imported, depth - 1, outer)
            last, returned = self.project("RETURN", inner, depth - 1, outer=scope)
            text = f"{body} {last}"
        return f"{self.pick(['', '', '', 'OPTIONAL '])}CALL {opening} {text} }}", scope | returned

    def union(self, scope, depth, outer):
        columns = {self.name(): self.pick(VALUES) for _ in range(self.pick([1, 2]))}
        sides = []
        for _ in range(2):
            text, inner = self.clauses(scope, depth, outer)
            items = [f"{self.expression(kind, inner, 1)} AS {n}" for n, kind in columns.items()]
            sides.append(f"{text} RETURN {', '.join(items)}")
        return self.pick([" UNION ", " UNION ALL "]).join(sides), columns

    def clauses(self, scope, depth, outer, most=2):
        texts = []
        for _ in range(self.random.randint(1, most)):
            steps = ["match"] * 5 * (self.matches < 4 or not texts) + ["unwind"]
            steps += ["with"] * 4 * bool(texts) + ["call"] * (depth > 1)
            steps += ["shortest"] * (not scope and self.chance(0.4))
            for step in [*self.random.sample(steps, len(steps)), "unwind"] * 9:
                try:
                    if step == "with":
                        text, scope = self.project("WITH", scope, depth, outer)
                    elif step == "match":
                        text, scope = self.match(scope, depth, bool(self.variables(outer, *NODES)))
                    else:
                        text, scope = getattr(self, step)(scope, depth)
                    break
                except Unavailable:
                    continue
            texts.append(text)
            scope = outer | scope
        return " ".join(texts), scope

    def aggregate(self, scope, depth):
        while True:
            try:
                kind = self.pick(["int"] * 4 + list(AGGREGATES))
                text = self.fill(self.pick(AGGREGATES[kind]), kind, scope, depth)
                if self.chance(0.7):
                    return text, kind
                outer = self.pick(["int", "bool", "bool", "str", "map", "ints"])
                around = self.expression(outer, {"AGGREGATE": kind}, 2)
                if "AGGREGATE" in around and not re.search(r"\||WHERE|RETURN", around):
                    return around.replace("AGGREGATE", text), outer
            except Unavailable:
                continue

    def project(self, keyword, scope, depth, outer, last=False):
        grouped, distinct = self.chance(0.35), self.chance(0.2)
        own = {name: kind for name, kind in scope.items() if name not in outer}
        star = own and (keyword == "WITH" or last) and self.chance(0.12)
        star = star and not ((grouped or distinct or last) and "bag" in scope.values())
        star = star and not (last and self.unlisted)  # ORDER BY would leave ties
        kept = [n for n in own if own[n] != "bag" and self.chance(0.2 if grouped or last else 0.6)]
        items, after = (["*"], dict(own)) if star else (kept, {name: own[name] for name in kept})
        for _ in range(self.pick([0, 1] if grouped or items else [1, 2]) + (last and not grouped)):
            kind = self.pick(VALUES)
            after[name := self.name()] = kind
            items.append(f"{self.expression(kind, scope, depth)} AS {name}")
        for _ in range(self.pick([1, 1, 2]) if grouped else 0):
            text, kind = self.aggregate(scope, depth)
            if last and kind == "bag":
                text, kind = f"size({text})", "int"
            after[name := self.name()] = kind
            items.append(f"{text} AS {name}")
        text = f"{keyword} {'DISTINCT ' * distinct}{', '.join(items)}"
        visible = after if grouped or distinct else scope | after
        if self.chance(0.3) and not {"bag", "path", "facts"} & set(after.values()):
            limits = self.pick(["", " LIMIT 3", " LIMIT $n", " SKIP 1 LIMIT 5", " SKIP 2"])
            first = [self.expression(self.pick(VALUES), visible, 1)] * self.chance(0.4)
            text += f" ORDER BY {self.order(first, after)}{limits}"
            visible, text = after, text + " /* ordered */" * last
        return text + (self.where(outer | visible, depth, 0.4) if keyword == "WITH" else ""), after

    def order(self, keys, scope):
        for name, kind in scope.items():
            if kind == "FACT":
                keys += [f"startNode({name}).lg_id", f"{name}.layer", f"{name}.position"]
            else:
                keys.append(f"{name}.lg_id" if kind in NODES else name)
        return ", ".join(key + self.pick(["", "", " DESC"]) for key in keys)

    def query(self):
        if self.chance(0.05):
            return self.union({}, 2, {})[0]
        text, scope = self.clauses({}, self.pick([1, 2, 2, 3]), {}, most=3)
        if self.chance(0.08):
            return f"{text} RETURN {self.fill(self.pick(MAY_FAIL), 'any', scope, 1)}"
        if self.chance(0.1):
            return f"{text} RETURN count(*)"
        return f"{text} {self.project('RETURN', scope, self.pick([1, 2, 3]), {}, last=True)[0]}"
