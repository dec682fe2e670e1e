"""`verify`: whether a fact is in a claim's states, or would be read from anything."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from math import ceil
from typing import Any, Unpack

import numpy as np
import pandas as pd
from tqdm import tqdm

from latentgraph.analysis.browse import runs
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim, Fact, Run
from latentgraph.facts.forms import names_the_claim
from latentgraph.facts.literals import parse
from latentgraph.figures.provenance import provenance
from latentgraph.files.claims import clean_text
from latentgraph.ingest.settings import Settings, open_method
from latentgraph.methods.base import noise_like
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import batches, check_run, load_run, resolve_claim, stored_claims
from latentgraph.store.vocabulary import CLAIM_ID
from latentgraph.truth.saving import Keeper, digest
from latentgraph.workbench.evidence import evidence_for
from latentgraph.workbench.settings import settings_for

FEWEST_SAMPLES = 3
CONVINCING, SUGGESTIVE = 0.05, 0.25  # chances that an unrelated state would rank as high
ROWS_AT_A_TIME = 64
# For a run that has too few of its own.
SPARE_CLAIMS = (
    "The Danube flows through Budapest",
    "Serena Williams won a tennis tournament",
    "Volvo makes cars and trucks",
    "Tolstoy wrote a novel about a war",
    "Lima is the capital of Bolivia",
    "Miles Davis played the violin",
    "Jaws is a film about a shark",
    "Darwin sailed to the Pacific",
    "Kilimanjaro is a mountain in Norway",
    "Nintendo was founded by a poet",
    "Saturn has rings made of ice",
    "Cleopatra ruled a kingdom in Africa",
    "Rembrandt painted portraits of merchants",
    "Canberra lies on the coast",
    "Gandhi studied law in London",
    "Adele recorded an album of ballads",
    "Pele scored goals for Santos",
    "The Sahara covers much of Algeria",
    "Marie Curie discovered radium",
    "Microsoft sells software to banks",
    "Beethoven composed nine symphonies",
    "Jakarta is a village on Java",
    "Hamlet is a comedy about a prince",
    "Lincoln was born in a cabin",
    "Istanbul has a large harbour",
    "Mandela spent years in prison",
)


def verify(
    claim: str,
    fact: str,
    *,
    run: str | None = None,
    samples: int = 19,
    seed: int = 0,
    name: str | None = None,
    store: Address = None,
    progress: bool = True,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Gives a fact's log-probability by layer, under a claim's states and under controls.

    Args:
        claim: A claim of the run, by its text or id, or a new text.
        fact: One literal, such as "IsStudentOf(Aristotle, Plato)".
        run: The run whose model and settings read it. Not needed where the store has one run.
            In a store with none, the settings are those of a new run.
        samples: How many other claims to try, and how many random vectors. To beat all of 19
            has a chance of 1 in 20.
        seed: For both.
        name: The stored result's name. Default: made from its settings.
        store: The store's folder or neo4j:// address.
        progress: Show a progress bar.
        **settings: As for `ingest_claims`. Beside a run, `layers` may be others than its own,
            and `model` is needed where it is a folder or is loaded already.

    Returns:
        `log_p` for each `layer` and `condition`: state, other claims, random, name alone, and
        without each weighted token. For other claims and random it is the samples' mean, and
        `low` to `high` is their range. `attrs` has the result's name and notes, of which the first
        says what it shows.

    Example:
        >>> latentgraph.verify(claim, "IsStudentOf(Aristotle, Plato)", run="fever")
    """
    literal = _one_fact(fact)
    if samples < FEWEST_SAMPLES:
        raise LatentGraphError(f"--samples must be at least {FEWEST_SAMPLES}.")
    keeper = Keeper("verify", name, connect(store, create=run is None))
    has_run = run is not None or not runs(store=keeper.store).empty
    stored = load_run(keeper.store, run) if has_run else None
    known = stored_claims(keeper.store, stored.name) if stored else {}
    asked = _claim(keeper.store, stored, known, claim)
    method = open_method(settings_for(stored, settings), stored.name if stored else "")
    if stored and stored.method != "import":
        check_run(keeper.store, replace(method.run, layers=stored.layers))
    evidence = evidence_for(method, asked, literal)
    unrelated = _unrelated(known.values(), asked, literal, seed)
    others = list(islice(evidence.of_claims(unrelated), samples))
    if len(others) < samples:
        raise LatentGraphError(f"There are only {len(others)} other claims. Lower --samples.")

    about = provenance(method.run, asked, fact=literal.literal, samples=samples, seed=seed)
    about = {k: v for k, v in about.items() if k not in ("versions", "exported_by") and v != ""}
    about["other_claims"] = digest([one.id for one in unrelated])
    keeper.start(method.model, f"{literal.literal}, in “{asked.text}”", about)
    seeds = random.Random(seed)
    conditions = {
        "state": [evidence.state],
        "other claims": others,
        "random": [noise_like(evidence.state, seeds.getrandbits(32)) for _ in range(samples)],
        "name alone": [evidence.of_name()],
        **{f"without {token}": [one] for token, one in evidence.without_each_token().items()},
    }
    trials = [one for of_condition in conditions.values() for one in of_condition]
    groups = list(batches(trials, ceil(ROWS_AT_A_TIME / len(method.layers))))
    bar = tqdm(groups, unit="batch", delay=2, disable=not progress)
    found = iter([one for some in bar for one in evidence.log_probs(some).tolist()])
    log_probs = {key: np.array([*islice(found, len(some))]) for key, some in conditions.items()}

    notes = [conclusion(literal.literal, evidence.name, log_probs)]
    if stored and asked.id not in known:
        notes.append(f"The run {stored.name!r} lacks this claim. It was read as a new one.")
    if stored and stored.method == "import":
        notes.append(f"The run was imported. These states are {method.model.name}'s.")
    if warning := method.run.unreadable_warning:
        notes.append(warning)
    table = pd.concat(
        pd.DataFrame({"layer": method.layers, "condition": condition, **_summary(values)})
        for condition, values in log_probs.items()
    )
    return keeper.keep(table.sort_values("layer", kind="stable", ignore_index=True), notes)


def _summary(log_probs: np.ndarray) -> dict[str, Any]:
    """Of [samples, layers]. The claim's state is one sample, and so is held against their range.

    An interval of their mean would flatter it, and they are far from normal.
    """
    return {"log_p": log_probs.mean(0), "low": log_probs.min(0), "high": log_probs.max(0)}


def conclusion(literal: str, name: str, log_probs: dict[str, np.ndarray]) -> str:
    """One sentence. Each layer is another chance to stand out, so it goes by their mean."""
    [state], others, noise = (log_probs[one] for one in ("state", "other claims", "random"))
    rivals = [int((one.mean(1) >= state.mean()).sum()) for one in (others, noise)]
    chance, samples = (max(rivals) + 1) / (len(others) + 1), len(others)
    above = (state > np.maximum(others.max(0), noise.max(0))).sum()
    found = (
        f"Over the layers, {literal} is likelier under the claim's states than under "
        f"{samples - rivals[0]} of {samples} other claims' and {samples - rivals[1]} of {samples} "
        f"random vectors (p = {chance:.2g}; above all of them in {above} of {len(state)} layers)"
    )
    if chance > CONVINCING:
        return (
            f"{found}: that is {'weak' if chance <= SUGGESTIVE else 'no'} evidence that the states "
            "lead the decoder to it, and does not show that the model lacks it."
        )
    gain, by_name = (one.mean() - others.mean() for one in (state, log_probs["name alone"]))
    return (
        f"{found}, by {gain:.1f} nats over other claims, where “{name}” alone gives {by_name:.1f}: "
        "that shows that the states lead the decoder to it, and not that they hold more than its "
        "names, nor that the model believes or uses it."
    )


def _one_fact(text: str) -> Fact:
    found = parse(text)
    if len(found.facts) != 1 or found.unparsed:
        raise LatentGraphError(
            f"The fact must be one literal, such as BornIn(Ada, London), not {text[:60]!r}."
        )
    return found.facts[0]


def _claim(store: Store, run: Run | None, known: dict[str, Claim], given: str) -> Claim:
    try:
        if run:
            return known[resolve_claim(store, run.name, given)]
    except LatentGraphError:
        if CLAIM_ID.fullmatch(given) or given.isdigit():  # an id, and no new text
            raise
    return Claim(clean_text(given))


def _unrelated(claims: Iterable[Claim], claim: Claim, fact: Fact, seed: int) -> list[Claim]:
    """The run's claims in random order, then the spare ones, but none that has the fact's names."""
    own = list(claims)
    random.Random(seed).shuffle(own)
    by_text = {one.text: one for one in [*own, *map(Claim, SPARE_CLAIMS)] if one.id != claim.id}
    names = fact.subject, fact.object, fact.unary
    return [one for text, one in by_text.items() if not names_the_claim(*names, text)]
