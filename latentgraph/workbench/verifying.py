"""`verify`: whether a fact is in a claim's states, or would be read from anything."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import stats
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
from latentgraph.store.runs import check_run, load_run, resolve_claim, stored_claims
from latentgraph.store.vocabulary import CLAIM_ID
from latentgraph.truth.saving import Keeper, digest
from latentgraph.workbench.evidence import evidence_for
from latentgraph.workbench.settings import settings_for

FEWEST_SAMPLES = 3
COVERAGE = 0.95
# For a run that has too few of its own.
SPARE_CLAIMS = (
    "The Danube flows through Budapest",
    "Serena Williams won a tennis tournament",
    "Toyota makes cars and trucks",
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
)


def verify(
    claim: str,
    fact: str,
    *,
    run: str | None = None,
    samples: int = 8,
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
        samples: How many other claims to try, and how many random vectors.
        seed: For both.
        name: The stored result's name. Default: made from its settings.
        store: The store's folder or neo4j:// address.
        progress: Show a progress bar.
        **settings: As for `ingest_claims`. Beside a run, `layers` may be others than its own,
            and `model` is needed where it is a folder or is loaded already.

    Returns:
        `log_p` for each `layer` and `condition`: state, other claims, random, name alone, and
        without each weighted token. For other claims and random it is the mean, and one more
        sample would lie between `low` and `high` 95 times in 100. `attrs` has the result's name
        and notes, of which the first says what it shows.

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
    trials = [
        (condition, one) for condition, all_vectors in conditions.items() for one in all_vectors
    ]
    found: dict[str, list[list[float]]] = {condition: [] for condition in conditions}
    for condition, vectors in tqdm(trials, unit="trial", delay=2, disable=not progress):
        found[condition].append(evidence.log_probs(vectors).tolist())
    log_probs = {condition: np.array(values) for condition, values in found.items()}

    notes = [conclusion(literal.literal, evidence.name, method.layers, log_probs)]
    if stored and asked.id not in known:
        notes.append(f"The run {stored.name!r} lacks this claim. It was read as a new one.")
    if stored and stored.method == "import":
        notes.append(f"The run was imported. These states are {method.model.name}'s.")
    if warning := method.run.unreadable_warning:
        notes.append(warning)
    table = pd.concat(
        pd.DataFrame({"layer": method.layers, "condition": condition, **summary(values)})
        for condition, values in log_probs.items()
    )
    return keeper.keep(table.sort_values("layer", kind="stable", ignore_index=True), notes)


def summary(log_probs: np.ndarray) -> dict[str, Any]:
    """The mean of the samples, which are the rows, and Student's interval for one more of them.

    The claim's state is one sample, so the narrower interval of the mean would flatter it.
    """
    count, mean, reach = len(log_probs), log_probs.mean(0), 0
    if count > 1:
        quantile = stats.t.ppf((1 + COVERAGE) / 2, count - 1)
        reach = quantile * log_probs.std(0, ddof=1) * np.sqrt(1 + 1 / count)
    return {"log_p": mean, "low": mean - reach, "high": np.minimum(mean + reach, 0)}


def conclusion(
    literal: str, name: str, layers: tuple[int, ...], log_probs: dict[str, np.ndarray]
) -> str:
    """One sentence. Each layer is another chance to stand out, so their mean is tested too."""
    [state], controls = log_probs["state"], [log_probs["other claims"], log_probs["random"]]
    above = state > np.max([summary(one)["high"] for one in controls], axis=0)
    overall = all(state.mean() > summary(one.mean(1))["high"] for one in controls)
    likelier = f"{literal} is likelier under the claim's states than under other claims' and noise"
    where = f"{above.sum()} of {len(layers)} layers"
    if not overall:
        found = f"in {where}, but not on average over them" if above.any() else "in no layer"
        return (
            f"{likelier} {found}: that is {'weak' if above.any() else 'no'} evidence that the "
            "states hold it, and does not show that the model lacks it."
        )
    gain = (state - log_probs["other claims"].mean(0)).mean()
    by_name = (log_probs["name alone"] - log_probs["other claims"].mean(0)).mean()
    return (
        f"{likelier} in {where}, by {gain:.1f} nats over other claims on average, where “{name}” "
        f"alone gives {by_name:.1f}: that shows that the states lead the decoder to it, and not "
        "that they hold more than its names, nor that the model believes or uses it."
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
