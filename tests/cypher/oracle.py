"""The named queries again in plain Python, layer by layer, from one claim's rows.

Of the stored helpers it trusts only those of single names. It finds each focus for itself.
"""

import re
from collections import Counter, defaultdict
from itertools import pairwise, permutations, zip_longest

from latentgraph.core.names import key

PREPOSITIONS = {"of", "in", "on", "at", "by", "to", "for", "from", "with"}


class Oracle:
    def __init__(self, graph, prior=(), hide=False):
        """`prior` has the keys of this claim's prior facts."""
        self.prior, hidden = prior, prior if hide else ()
        self.claim = graph.decoded.claim
        self.readings = {reading.layer: reading for reading in graph.readings}
        self.entities = {entity.key: entity for entity in graph.entities}
        self.written = {n: [f for f in graph.facts if f.layer == n] for n in self.readings}
        self.facts = {n: [f for f in fs if f.key not in hidden] for n, fs in self.written.items()}
        self.layers = sorted(n for n, r in self.readings.items() if r.kind == "reading")
        self.answer = next((n for n in self.readings if n not in self.layers), None)

    def rows(self, name, **params):
        claim = {"claim": self.claim.text, "claim_id": self.claim.id}
        return [claim | row for row in getattr(self, name)(**params)]

    def name(self, entity):
        return self.entities[entity].name

    def triple(self, fact):
        return {
            "subject": self.name(fact.source),
            "relation": fact.relation,
            "object": self.name(fact.target),
            "negated": fact.negated,
            "extra": list(fact.extra),
        }

    def naming(self, entity):
        facts = self.facts.items()
        return sorted({n for n, fs in facts for f in fs if entity in (f.source, f.target)})

    def all_prior(self, facts):
        return all(fact.key in self.prior for fact in facts)

    def only_in_prior(self, entity):
        facts = (f for fs in self.facts.values() for f in fs if entity in (f.source, f.target))
        return self.all_prior(facts)

    def focus_is_prior(self, layer):
        return self.all_prior(f for f in self.facts[layer] if f.source == self.focus(layer).key)

    def has_prior_link(self, keys, relations, ways):
        def facts(start, end, relation, forward):
            ends = (start, end) if forward else (end, start)
            held = (fact for layer in self.layers for fact in self.facts[layer] if not fact.negated)
            return [f for f in held if (f.source, f.target) == ends and f.relation == relation]

        hops = zip(keys, keys[1:], relations, ways, strict=False)
        return any(self.all_prior(facts(*hop)) for hop in hops)

    def holding(self):
        """Each fact as first written, with its layers."""
        first, layers = {}, defaultdict(list)
        for layer in sorted(self.facts):
            for fact in self.facts[layer]:
                first.setdefault(fact.key, fact)
                layers[fact.key].append(layer)
        return [(first[identity], layers[identity]) for identity in first]

    def focus(self, layer):
        subjects = [fact.source for fact in self.written[layer]]
        most = max(map(subjects.count, subjects), default=None)
        named = (end for fact in self.written[layer] for end in (fact.source, fact.target))
        return next((self.entities[end] for end in named if subjects.count(end) == most), None)

    def evolution(self):
        seen, before, previous = {}, set(), None
        for layer in filter(self.written.get, self.layers):
            now = {fact.key: fact for fact in self.facts[layer]}
            for identity in before ^ now.keys():
                change = "returns" if identity in seen else "appears"
                fact = seen.setdefault(identity, now.get(identity))
                change = change if identity in now else "disappears"
                row = {"layer": layer, "previous": previous, "change": change} | self.triple(fact)
                yield row | {"prior": identity in self.prior}
            before, previous = set(now), layer

    def lifespans(self):
        for entity in self.entities.values():
            named = self.naming(entity.key)
            layers = [layer for layer in named if layer != self.answer]
            if named and not entity.property:
                yield {
                    "entity": entity.name,
                    "in_claim": entity.in_claim,
                    "first_layer": min(layers, default=None),
                    "last_layer": max(layers, default=None),
                    "layers": layers,
                    "in_answer": self.answer in named,
                }

    def centrality(self):
        for layer, facts in self.facts.items():
            for entity in self.entities.values():
                degree = sum(entity.key in (fact.source, fact.target) for fact in facts)
                if degree and not entity.property:
                    yield {
                        "layer": layer,
                        "kind": self.readings[layer].kind,
                        "entity": entity.name,
                        "degree": degree,
                        "centrality": degree / len(facts),
                    }

    def verdicts(self):
        labels = {n: self.readings[n].label for n in self.layers}
        labels = {layer: label for layer, label in labels.items() if label is not None}
        answer = None if self.answer is None else self.readings[self.answer].label
        last = labels[max(labels)] if labels else None
        steady = [n for n in labels if all(labels[m] == last for m in labels if m >= n)]
        yield {
            "gold": self.claim.gold,
            "answer": answer,
            "first_label": labels[min(labels)] if labels else None,
            "last_label": last,
            "flips": [b for a, b in pairwise(labels) if labels[a] != labels[b]],
            "settles": min(steady, default=None),
            "agrees": None if None in (last, answer) else last == answer,
        }

    def about_focus(self, layer):
        focus = self.focus(layer)
        stated = [fact for fact in self.written[layer] if not fact.negated]
        return [fact for fact in stated if _one_name(self.entities[fact.source], focus)]

    def objects(self, layer, relation):
        about = self.about_focus(layer)
        return {self.entities[fact.target].plain for fact in about if fact.relation == relation}

    def traits(self, layer):
        about = self.about_focus(layer)
        return {
            "shared_types": {self.name(fact.target) for fact in about if fact.unary},
            "shared_relations": {fact.relation for fact in about if not fact.unary},
        }

    def has_own_focus(self, layer):
        focus = self.focus(layer)
        if focus is None or not any(fact.source == focus.key for fact in self.facts[layer]):
            return False
        return focus.in_claim or not (self.about_example(layer) or focus.key == "x")

    def prompt(self, layer):
        return "source" if layer == self.answer else "target"

    def reaches(self, entity, layer):
        return bool({"source", self.prompt(layer)} & {*entity.example_prompts})

    def subjects(self, layer):
        return [self.entities[fact.source] for fact in self.written[layer]]

    def about_example(self, layer):
        focus, prompt = self.focus(layer), self.prompt(layer)
        shown = [s for s in self.subjects(layer) if prompt in s.example_prompts and not s.common]
        ends = [end for fact in self.written[layer] for end in (fact.source, fact.target)]
        topics = {self.entities[end].example for end in ends} - {None}
        repeated = self.reaches(focus, layer) and len(topics) > focus.common
        return not focus.in_claim and (repeated or bool(shown))

    def is_name(self, name):
        text = self.claim.text
        lower = [word for word in re.sub("[.,]", "", text).split() if word.islower()]
        common = name.lower() in lower and not text.islower()
        return not (common or re.search(f"{re.escape(name)} [0-9]", text))

    def swaps(self):
        layers = list(filter(self.has_own_focus, self.layers))
        times = Counter(map(self.focus, layers))
        for previous, layer in pairwise(layers):
            before, after = self.focus(previous), self.focus(layer)
            if _one_name(before, after):
                continue
            old, new = self.traits(previous), self.traits(layer)
            shared = {column: sorted(old[column] & new[column]) for column in old}
            stays = any(_names(subject, before) for subject in self.subjects(layer))
            apart = any(
                self.objects(previous, relation).isdisjoint(self.objects(layer, relation))
                for relation in shared["shared_relations"]
            )
            named = (apart or not _may_be_misspelt(before.name, after.name)) and all(
                self.is_name(name)
                and any(map(str.isalpha, name))
                and name not in shared["shared_types"]
                for name in (before.name, after.name)
            )
            firm = before.in_claim or after.in_claim or min(times[before], times[after]) > 1
            replaced, kind = (
                named and firm and not stays and _alike(before, after, **shared),
                "shift",
            )
            if replaced and not after.in_claim:
                kind = "swap"
            elif replaced and not before.in_claim:
                kind = "resolution"
            change = {"layer": layer, "previous": previous, "kind": kind}
            change["from_claim"] = before.in_claim
            change["prior"] = self.focus_is_prior(previous) or self.focus_is_prior(layer)
            yield change | {"before": before.name, "after": after.name} | shared

    def leakage(self):
        for layer, reading in self.readings.items():
            leaks = defaultdict(list, {(name, "prose"): [] for name in reading.prose_examples})
            for fact in self.facts[layer]:
                ends = [self.entities[end] for end in {fact.source, fact.target}]
                examples = [end for end in ends if end.example]
                for end in examples:
                    telling = not end.common or len(examples) == 2
                    direct = telling and self.prompt(layer) in end.example_prompts
                    if direct or (self.about_example(layer) and self.reaches(end, layer)):
                        leaks[end.example, "facts"].append(fact)
            for (name, source), facts in leaks.items():
                row = {"layer": layer, "kind": reading.kind, "entity": name, "source": source}
                yield row | {"prior": bool(facts) and self.all_prior(facts)}

    def steps(self, layers, ends):
        """The links out of each entity, as (to, relation, forward)."""
        steps = defaultdict(set)
        for fact in (fact for layer in layers for fact in self.facts[layer]):
            is_property = fact.unary or self.entities[fact.target].property
            if not fact.negated and (not is_property or fact.target in ends):
                steps[fact.source].add((fact.target, fact.relation, True))
                steps[fact.target].add((fact.source, fact.relation, False))
        return steps

    def chains(self, layers, start, end, max_hops):
        """Every (keys, relations, forward) in the union of these layers, both ways round."""
        start, end = start and key(start), end and key(end)
        steps = self.steps(layers, (start, end))
        waiting = [((entity,), (), ()) for entity in steps if start in (None, entity)]
        while waiting:
            keys, relations, ways = waiting.pop()
            if relations and end in (None, keys[-1]):
                yield keys, relations, ways
            for to, relation, forward in steps[keys[-1]]:
                if to not in keys and len(relations) < max_hops:
                    waiting.append(((*keys, to), (*relations, relation), (*ways, forward)))

    def timed_chains(self, start, end, max_hops, across):
        found = defaultdict(list)
        if not across:
            for layer in self.layers:
                for chain in self.chains([layer], start, end, max_hops):
                    found[chain].append(layer)
            return found
        ends = (start and key(start), end and key(end))
        steps = {layer: self.steps([layer], ends) for layer in self.layers}
        for chain in self.chains(self.layers, start, end, max_hops):
            hops, layers = list(zip(chain[0], chain[0][1:], *chain[1:], strict=False)), []
            for layer in self.layers:
                while hops and hops[0][1:] in steps[layer][hops[0][0]]:
                    hops.pop(0)
                    layers.append(layer)
            if not hops:
                found[chain] = layers
        return found

    def paths(self, start=None, end=None, min_hops=2, max_hops=4, across=False):
        found = self.timed_chains(start, end, max_hops, across)

        def rank(chain):
            return found[chain][-1], chain[2].count(False), chain[0]

        for chain, layers in found.items():
            keys, relations, ways = chain
            reverse = (keys[::-1], relations[::-1], tuple(not way for way in ways[::-1]))
            if len(ways) >= min_hops and (reverse not in found or rank(chain) < rank(reverse)):
                yield {
                    "entities": [self.name(entity) for entity in keys],
                    "relations": list(relations),
                    "forward": list(ways),
                    "hops": len(ways),
                    "layers": layers,
                    "prior": self.has_prior_link(*chain),
                }

    def connections(self, start=None, end=None, max_hops=4):
        options = defaultdict(list)
        for layer in self.layers:
            for keys, relations, ways in self.chains([layer], start, end, max_hops):
                if start or end or keys[0] < keys[-1]:
                    options[keys[0], keys[-1]].append((layer, len(ways), keys, relations, ways))
        for layer, hops, keys, relations, ways in map(min, options.values()):
            yield {
                "start": self.name(keys[0]),
                "end": self.name(keys[-1]),
                "layer": layer,
                "hops": hops,
                "bridge": [self.name(entity) for entity in keys[1:-1]],
                "relations": list(relations),
                "prior": self.has_prior_link(keys, relations, ways),
            }

    def is_short_name(self, short, long):
        linked = [{fact.source, fact.target} for facts in self.written.values() for fact in facts]
        fits = [
            e for e in self.entities.values() if short.plain in e.short_forms and not e.property
        ]
        first_word = long.plain.startswith(short.plain) and " " not in short.name
        return (
            long in fits
            and all(_one_name(long, other) for other in fits)
            and {long.key, short.key} not in linked
            and (not first_word or short.in_claim or long.plain == short.plain + "s")
        )

    def duplicates(self):
        things = [e for e in self.entities.values() if not e.property and self.naming(e.key)]
        for long, short in permutations(things, 2):
            if self.is_short_name(short, long):
                kind = "short name"
            elif short.plain in long.acronyms and short.name.isupper():
                kind = "acronym"
            elif short.plain == long.plain and short.key > long.key:
                kind = "spelling"
            else:
                continue
            a, b = self.naming(long.key), self.naming(short.key)
            pair = {"entity": long.name, "duplicate": short.name, "kind": kind}
            pair["prior"] = self.only_in_prior(long.key) or self.only_in_prior(short.key)
            yield pair | {"layer": max(a[0], b[0]), "layers": sorted({*a} & {*b})}

    def contradictions(self):
        for (denial, denied), (fact, asserted) in permutations(self.holding(), 2):
            if denial.negated and not fact.negated and denial.key[1:] == fact.key[1:]:
                both = {*denied} & {*asserted}
                row = self.triple(denial)
                del row["negated"]
                yield row | {
                    "layer": min(both, default=max(denied[0], asserted[0])),
                    "asserted": asserted,
                    "denied": denied,
                    "same_layer": bool(both),
                    "prior": denial.key in self.prior or fact.key in self.prior,
                }

    def lost(self, min_layers=3):
        for fact, layers in self.holding() if self.written.get(self.answer) else ():
            if len(layers) >= min_layers and self.answer not in layers:
                things = [fact.source] if fact.unary else [fact.source, fact.target]
                yield self.triple(fact) | {
                    "layer": layers[-1],
                    "layers": layers,
                    "in_claim": any(self.entities[e].in_claim for e in things),
                    "answer_status": self.readings[self.answer].status,
                    "prior": fact.key in self.prior,
                }

    def only_here(self, other, run):
        pairs = [(layer, layer) for layer in self.layers if layer in other.layers]
        if None not in (self.answer, other.answer):
            pairs.append((self.answer, other.answer))
        for layer, counterpart in pairs:
            theirs = {fact.key for fact in other.written[counterpart]}
            place = {"layer": layer, "kind": self.readings[layer].kind, "only_in": run}
            for fact in (fact for fact in self.facts[layer] if fact.key not in theirs):
                yield place | self.triple(fact) | {"prior": fact.key in self.prior}


def prior_keys(graphs, controls):
    """For each claim. Of the rows it trusts only what they say of the prompts."""
    claims = defaultdict(set)
    for graph in graphs:
        for fact in (fact for fact in graph.facts if not fact.in_claim):
            claims[fact.key].add(graph.decoded.claim.text)

    def recurs(identity):
        names = [set(re.findall(r"[A-Z][a-z]+", text)) for text in claims[identity]]
        return len(names) >= (10 if set.intersection(*names) else 3)

    unnamed = ([fact for fact in graph.facts if not fact.in_claim] for graph in graphs)
    return [{f.key for f in fs if f.prior or f.key in controls or recurs(f.key)} for fs in unnamed]


def _may_be_misspelt(one, other):
    differing = [
        pair for pair in zip_longest(one.split(" "), other.split(" ")) if len(set(pair)) > 1
    ]
    return one[:3] == other[:3] and all(
        a and b and a[:2] == b[:2] and a != a.upper() for a, b in differing
    )


def _alike(a, b, shared_types, shared_relations):
    def is_role(relation):
        first, *rest = relation.split()
        restated = any(name.lower() in relation for name in shared_types)
        return not restated and (first != "is" or not rest or rest[-1] in PREPOSITIONS)

    roles = len({name.removeprefix("is ") for name in filter(is_role, shared_relations)})
    common = {*a.name.split()} & {*b.name.split()} - {"The"}
    namesakes = any(len(word) > 2 and word.isalpha() and word[0].isupper() for word in common)
    if not shared_types:
        return roles > 1
    return len(shared_types) + roles + namesakes + a.in_claim + b.in_claim > 1


def _names(short, long):
    return short.plain in (long.plain, *long.short_forms, *long.acronyms)


def _one_name(a, b):
    return _names(a, b) or _names(b, a)


def leakage_rate(oracles):
    sources = defaultdict(list)
    for oracle in oracles:
        leaks = list(oracle.leakage())
        for layer, reading in oracle.readings.items():
            sources[layer, reading.kind].append({x["source"] for x in leaks if x["layer"] == layer})
    return [
        {
            "layer": layer,
            "kind": kind,
            "readings": len(found),
            "leaking": sum(map(bool, found)),
            "in_facts": sum("facts" in one for one in found),
            "in_prose": sum("prose" in one for one in found),
            "rate": sum(map(bool, found)) / len(found),
        }
        for (layer, kind), found in sources.items()
    ]
