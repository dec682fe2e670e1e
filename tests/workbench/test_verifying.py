"""`verify`, against a plain computation."""

import random

import numpy as np
import pytest

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.ingest.settings import checked_settings, open_method
from latentgraph.methods.base import noise_like
from latentgraph.methods.tagger import Tagger
from latentgraph.workbench.settings import question_for
from latentgraph.workbench.verifying import SPARE_CLAIMS, conclusion
from tests import tiny
from tests.workbench import plain

CLAIM, FACT = "Aristotle admired Plato", "IsStudentOf(Aristotle, Plato)"
OPENING, LAYERS = '{"label": true, "facts": ["', [1, 3]


def weighted_states(stock, text):
    """Of the last token of each noun and verb: [layers, tokens, hidden]."""
    ends = [len(plain.TOKENIZER.tokenize(text[:end])) for _, end in Tagger().content_words(text)]
    return plain.claim_states(stock, text)[LAYERS][:, [end - 1 for end in ends]]


@pytest.mark.parametrize("method", ["paper", "tokens"])
def test_every_condition_is_a_plain_computations(pair, results, method):
    model, stock = pair
    options = {"model": model, "store": results, "method": method, "layers": LAYERS}
    table = latentgraph.verify(CLAIM, FACT, samples=3, **options)

    def combined(states):
        return states.sum(1, keepdim=True) if method == "paper" else states

    def log_p(vectors):
        count, layer = vectors.shape[1], 0 if method == "paper" else 2
        ids, positions = plain.target(count, OPENING + FACT[:-1])
        first = len(plain.target(count, OPENING)[0])
        return [plain.log_p(stock, ids, first, positions, {layer: one}) for one in vectors]

    own, seeds = weighted_states(stock, CLAIM), random.Random(0)
    expected = {
        "state": [combined(own)],
        "other claims": [combined(weighted_states(stock, text)) for text in SPARE_CLAIMS[:3]],
        "random": [noise_like(combined(own), seeds.getrandbits(32)) for _ in range(3)],
        "name alone": [combined(weighted_states(stock, "Aristotle"))],
        "without Aristotle": [combined(own[:, [1, 2]])],
        "without admired": [combined(own[:, [0, 2]])],
        "without Plato": [combined(own[:, [0, 1]])],
    }
    assert table["condition"].tolist() == [*expected] * 2
    for condition, samples in expected.items():
        values, rows = np.array([*map(log_p, samples)]), table[table["condition"] == condition]
        summary = [values.mean(0), values.min(0), values.max(0)]
        np.testing.assert_allclose(rows[["log_p", "low", "high"]].T, summary, atol=5e-3)
    assert table["log_p"].std() > 0.1


def test_a_run_gives_its_settings_and_its_unrelated_claims(embedded, tmp_path):
    model, stock = tiny.model()
    others, options = list(SPARE_CLAIMS[-3:]), {"model": model, "store": embedded}
    claims = [CLAIM, "Plato wrote books", *others]
    latentgraph.ingest_claims(claims, layers=LAYERS, max_new_tokens=1, target_layer=1, **options)
    table = latentgraph.verify(latentgraph.Claim(CLAIM).id, FACT, samples=3, layers=[3], **options)
    ids, positions = plain.target(1, OPENING + FACT[:-1])
    first = len(plain.target(1, OPENING)[0])
    states = [weighted_states(stock, text)[1].sum(0) for text in others]
    expected = np.mean([plain.log_p(stock, ids, first, positions, {1: one}) for one in states])
    assert table["log_p"][1] == pytest.approx(expected, abs=2e-3)
    for width in ("one", "two"):
        path = tmp_path / f"{width}.svg"
        latentgraph.export(path, figure="evidence", width=width, store=embedded)
        assert "without Plato" in path.read_text()
    for claim, fact, more, message in [
        (CLAIM, "Plato taught him", {}, "one literal"),
        (CLAIM, f"{FACT} ∧ IsMan(Plato)", {}, "one literal"),
        ("0" * 12, FACT, {}, "has no claim"),
        (CLAIM, FACT, {"target_layer": 0}, "other settings"),
        (CLAIM, FACT, {"samples": 2}, "at least 3"),
    ]:
        with pytest.raises(LatentGraphError, match=message):
            latentgraph.verify(claim, fact, **options | more)


def test_under_entities_it_is_the_log_of_the_confidence(results):
    (model, stock), question = tiny.model(), question_for("country", None)
    options = {"model": model, "store": results, "layers": LAYERS, "samples": 3}
    options |= {"method": "entities", "questions": (question,)}
    table = latentgraph.verify("We saw Berlin", "Country(Berlin, Peru)", **options)
    states = plain.states(stock, model.tokenizer("Statement: We saw Berlin").input_ids)
    own = states[:, -len(model.tokenizer.tokenize(" Berlin")) :]
    cells = [(layer, (own[layer, -1] + own[layer].mean(0)) / 2) for layer in LAYERS]
    expected = plain.log_confidences(stock, question, "Peru", cells)
    np.testing.assert_allclose(table[table["condition"] == "state"]["log_p"], expected, atol=2e-3)

    # A kind's is that of the run's own curve.
    settings = {name: options[name] for name in ("model", "layers", "method", "questions")}
    method = open_method(checked_settings(settings), "run")
    [mentions] = method.mentions([latentgraph.Claim("We saw Berlin")])
    method.ask(mentions)
    table = latentgraph.verify("We saw Berlin", "IsCity(Berlin)", **options)
    expected = np.log([mentions[0].confidences["is", "City"][layer] for layer in LAYERS])
    np.testing.assert_allclose(table[table["condition"] == "state"]["log_p"], expected, atol=2e-3)
    with pytest.raises(LatentGraphError, match="a mention of the claim: Berlin"):
        latentgraph.verify("We saw Berlin", "Country(Lima, Peru)", **options)


def test_a_state_like_any_other_is_rarely_taken_for_evidence():
    draws = np.random.default_rng(0)

    def said(state=None):
        own, others = np.split(-draws.exponential(8, (20, 4)), [1])
        log_probs = {"state": own if state is None else np.full((1, 4), state)}
        log_probs |= {"other claims": others, "random": others - 50, "name alone": own}
        return conclusion("A(b)", "b", log_probs)

    assert np.mean(["that shows" in said() for _ in range(2000)]) == pytest.approx(0.05, abs=0.015)
    # Skewed controls, of which some come near certainty, must not hide a state that is certain.
    assert "p = 0.05; above all of them in 4 of 4 layers), by" in said(-1e-4)
    assert "0 of 19 other claims' and 19 of 19 random vectors (p = 1;" in said(-45)
    assert "no evidence" in said(-45)
