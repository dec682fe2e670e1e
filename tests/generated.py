"""Seeded runs that behave like a small model's: look-alikes, leaks, prose and cut-off answers."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass

from latentgraph.core.names import fact_key
from latentgraph.core.records import Claim, Control, Decoded, Output, Run
from latentgraph.facts.graph import claim_graph
from latentgraph.facts.literals import parse
from latentgraph.methods.prompts import read_prompts
from latentgraph.store.runs import claim_ids, start_run
from latentgraph.store.writes import write_claims, write_controls

SYLLABLES = ["ba", "cor", "del", "fen", "gri", "hal", "jo", "kes", "lu", "mar", "nor", "pel", "tav"]
TRADES = ["Painter", "Singer", "Engineer", "Monarch", "Novelist", "Astronomer"]
COUNTRIES = ["France", "England", "Germany", "Japan", "Peru", "Kenya"]
PROSE = [
    "I am not sure what you mean by that. Could you explain?",
    "Here is the updated response:",
    "The Beatles were a band from Liverpool, England.",
    "Berlin is the capital of Germany.",
    "It rains a lot in Germany.",
]
STOCK = ["IsCity(Paris)", "CountryOf(Paris, France)"]  # what the controls give


@dataclass(frozen=True)
class World:
    """One claim's cast, each with the literals that a reading about it draws from."""

    claim: Claim
    hero: list[str]
    lookalike: list[str]
    company: list[str]
    asides: list[str]


def generated_run(name="generated", layers=33) -> Run:
    return Run(name, read_prompts(), "paper", model="generated", depth=layers - 1)


def generated_claims(claims=20, layers=33, seed=0) -> Iterator[Decoded]:
    """Layers 0 to `layers` - 1, then the answer. Claim n has the same text under every seed."""
    examples = [example.answer for example in read_prompts().target.examples]
    for number in range(claims):
        world = _world(number)
        rng = random.Random(f"{seed}/{number}")
        yield Decoded(world.claim, tuple(_outputs(world, layers, examples, rng)))


def generate(store, name="generated", claims=20, layers=33, seed=0, controls=True) -> Run:
    run = generated_run(name, layers)
    start_run(store, run)
    if controls:
        text = _answer(True, STOCK)
        prior = [fact_key(fact) for fact in parse(text).facts]
        write_controls(store, name, [Control("placeholder", text)], prior)
    stored = set(claim_ids(store, name))
    decoded = (one for one in generated_claims(claims, layers, seed) if one.claim.id not in stored)
    write_claims(store, name, (claim_graph(run, one) for one in decoded))
    return run


def _world(number: int) -> World:
    rng = random.Random(number)

    def word():
        return "".join(rng.sample(SYLLABLES, 3)).capitalize()

    surname, city, trade, country = word(), word(), rng.choice(TRADES), rng.choice(COUNTRIES)
    hero, other, friend = f"{word()} {surname}", f"{word()} {word()}", f"{word()} {word()}"
    company = f"{word()} Light & Sound"
    acronym = f"{company[0]}LS"
    text = f"{hero} founded a company in {country} in {1000 + number}."

    def life(name):
        return [
            f"IsPerson({name})",
            f"Is{trade}({name})",
            f"BornIn({name}, {city})",
            f"FounderOf({name}, {company})",
            f"DiedIn({name}, {city})",
            f"WorkedWith({name}, {friend}, {1000 + number})",
        ]

    return World(
        Claim(text, gold=rng.choice([True, True, False, False, None])),
        hero=life(hero),
        lookalike=life(other)[:3],
        company=[f"IsCompany({acronym})", f"BasedIn({'.'.join(acronym)}., {city})"],
        asides=[
            f"CountryOf({city}, {country})",
            f"BasedIn({company}, {country})",
            f"¬BornIn({hero}, {city})",
            f"LivedIn({surname}, {country})",
            f"IsPerson({friend})" if number % 3 else "IsPolitician(George W. Bush)",
            f"FanOf({friend}, The Beatles)",
            f"KnownAs({hero.replace(' ', '')}, {hero.upper()})",
            "CapitalOf(Germany, Berlin)" if number % 5 == 0 else f"PartOf({country}, Earth)",
            f"IsRich({hero}) ∨ IsPoor({hero})",
            *STOCK,
        ],
    )


def _outputs(world: World, layers: int, examples: list[str], rng) -> Iterator[Output]:
    label, literals = True, _literals(world, 0.0, rng)
    for layer in range(layers):
        depth = layer / layers
        if rng.random() < 0.45:
            literals = _literals(world, depth, rng)
        if rng.random() < 0.3 * (1 - depth):
            label = not label
        chance = rng.random()
        if chance < 0.1:
            yield Output(layer, rng.choice(PROSE))
        elif chance < 0.13 + 0.3 * depth**4:
            yield Output(layer, rng.choice(examples), p_true=0.5)
        else:
            text, cut_off = _answer(label, literals), rng.random() < 0.3
            yield Output(layer, text[:-8] if cut_off else text, "reading", cut_off, _p(label, rng))
    label = label != (rng.random() < 0.2)
    text = _answer(label, rng.sample(world.hero, 3) + rng.sample(world.asides, 1))
    yield Output(layers, text if rng.random() < 0.9 else PROSE[0], "answer", p_true=_p(label, rng))


def _literals(world: World, depth: float, rng) -> list[str]:
    pools = [world.hero, world.lookalike, world.company, STOCK, ["IsPerson(x)", "IsRich(x)"]]
    [pool] = rng.choices(pools, [1 + 16 * depth * (1 - depth), 1.5, 0.5, 0.3, 0.2])
    about = [literal for literal in pool if rng.random() < 0.8]
    return about + rng.sample(world.asides, rng.randint(1, 3))


def _answer(label: bool, literals: list[str]) -> str:
    pairs = [" ∧ ".join(literals[start : start + 2]) for start in range(0, len(literals), 2)]
    return json.dumps({"label": label, "facts": pairs}, ensure_ascii=False)


def _p(label: bool, rng) -> float:
    confidence = rng.uniform(0.5, 1)
    return confidence if label else 1 - confidence
