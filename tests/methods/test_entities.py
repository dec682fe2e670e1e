import math
import random
from dataclasses import replace
from statistics import geometric_mean

import pytest
import torch

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.core.records import Question
from latentgraph.ingest.settings import open_method
from latentgraph.methods.entities import calibration
from latentgraph.methods.entities.asking import Asker
from latentgraph.methods.entities.prompts import mention_states
from latentgraph.methods.entities.questions import read_questions
from latentgraph.model.decoding.passes import next_log_probs
from latentgraph.store.runs import load_controls, load_decoded, load_run
from tests import tiny
from tests.methods.plain_entities import Plain

EXAMPLES = (("Ash", "tree"), ("Cod", "fish"), ("Elk", "deer"), ("Hen", "bird"))
CLASS = Question("class", "Class of each:", EXAMPLES, kinds=("ocean",))
CLAIM, NAME = "They saw Edgar Poe there", "Edgar Poe"
HABITAT = """
[[question]]
relation = "habitat"
heading = "Habitat of each animal:"
examples = { Camel = "desert", Trout = "river", Yak = "mountains", Shark = "ocean" }
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(calibration, "user_cache_path", lambda _: tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def small():
    return latentgraph.load_model(tiny.SMALL_MODEL, device="cpu")


def directions(asker, question, claim, name):
    span = claim.index(name), claim.index(name) + len(name)
    [[states]] = mention_states(asker.model, [(claim, [span])])
    return asker.calibrations[question].standardised(states, range(asker.model.depth + 1))


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_confidence_equals_plain_hooks(architecture):
    model, stock = tiny.model(architecture)
    asker, plain = Asker(model), Plain(stock, model.tokenizer, CLASS)
    pinned = directions(asker, CLASS, CLAIM, NAME)
    tokens = asker.answer_tokens(CLASS, "a rock band")
    assert len(tokens) > 1
    found = asker.log_confidences(CLASS, "a rock band", pinned)
    first = next_log_probs(model, asker.pinned(CLASS, NAME, pinned).rows)[:, tokens[0]].view(2, -1)
    for layer in range(model.depth + 1):
        expected = geometric_mean(plain.probabilities(CLAIM, NAME, layer, list(tokens)))
        assert found[layer] == pytest.approx(math.log(expected), abs=5e-3)
        expected = plain.probabilities(CLAIM, NAME, layer, list(tokens[:1]))
        assert first[:, layer].exp().tolist() == pytest.approx(expected, rel=5e-3)


def test_a_real_models_curves_equal_plain_hooks_and_its_facts_chain(small, store):
    questions = tuple(q for q in read_questions() if q.relation in ("country", "capital"))
    claims = [
        "Sapporo is in Japan",
        "Sapporo is in Chile",
        "Sapporo is not in Chile",
        "Seattle grew",
    ]
    settings = {"method": "entities", "questions": questions, "layers": [0, 14, 20, 26]}
    latentgraph.ingest_claims(claims, store=store, model=small, progress=False, **settings)
    assert load_run(store, None).questions == questions
    assert load_run(store, None).unreadable_warning is None

    facts = latentgraph.query("facts", store=store, claim=claims[0]).query("kind == 'reading'")
    literals = {"IsCity(Sapporo)", "Country(Sapporo, Japan)", "Capital(Japan, Tokyo)"}
    assert literals <= set(facts["literal"])
    assert facts["confidence"].between(0.7, 1).all()
    paths = latentgraph.query("paths", {"start": "Sapporo"}, store=store, claim=claims[0])
    assert ["Sapporo", "Japan", "Tokyo"] in paths["entities"].tolist()
    conflicts = latentgraph.query("conflicts", store=store)[["claim", "object", "stated"]]
    assert conflicts.to_numpy().tolist() == [[claims[1], "Japan", "Chile"]]

    if "neo4j" not in store.address and "bolt" not in store.address:
        [seattle] = load_decoded(
            store, load_run(store, None).name, [latentgraph.Claim(claims[3]).id]
        )
        [curve] = [one for one in seattle.curves if one.object == "United States"]
        plain = Plain(small.network, small.tokenizer, questions[0])
        tokens = small.tokenizer(" United States").input_ids
        for layer, confidence in zip(curve.layers[:4], curve.confidences, strict=False):
            expected = geometric_mean(plain.probabilities(claims[3], "Seattle", layer, tokens))
            assert confidence == pytest.approx(expected, abs=0.05 if confidence == 0 else 1e-3)


def test_other_names_of_a_country_are_no_conflict_and_noise_holds_no_country(small, embedded):
    questions = tuple(q for q in read_questions() if q.relation == "country")
    claims = ["Seattle is in the USA", "Manchester is in Great Britain", "Liverpool is in England"]
    settings = {"method": "entities", "questions": questions, "layers": [20], "controls": 1}
    latentgraph.ingest_claims(claims, store=embedded, model=small, progress=False, **settings)
    assert "Country(Seattle, USA)" in set(latentgraph.query("facts", store=embedded)["literal"])
    assert latentgraph.query("conflicts", store=embedded).empty
    [control] = load_controls(embedded, load_run(embedded, None).name)
    assert "Country(Seattle" not in control.text


def test_no_answer_is_copied_from_the_mention_or_an_example(small):
    asker = Asker(small)
    [maker] = [one for one in read_questions() if one.relation == "maker"]
    typed = asker.typed(maker, "Toyota Camry")
    assert small.tokenizer.decode(next_log_probs(small, typed.rows).sum(0).argmax()) == " Toyota"
    noise = torch.randn(8, small.config.hidden_size, generator=torch.Generator().manual_seed(0))
    empty = asker.pinned(maker, "x", noise / noise.norm(dim=1, keepdim=True))
    own, of_noise = asker.answers([typed, empty])
    assert own == {}
    assert all(max(of_noise.get(answer, [0])) < 0.7 for _, answer in maker.examples)


def test_validate_scores_a_real_model(small, cli, tmp_path, monkeypatch):
    rows = ["Osaka;Country;Japan", "Milan;country;Italy", "Marseille;country;Peru", "A;age;3"]
    (tmp_path / "facts.csv").write_text("\n".join(["Subject;Relation;Object", *rows]))
    [country] = [one for one in read_questions() if one.relation == "country"]
    settings = {"questions": (country,), "layers": [14, 20, 26], "invented": 2}
    found = latentgraph.validate(tmp_path / "facts.csv", model=small, **settings)
    summary = found.summary.set_index("measure")
    assert summary.loc["precision", ["value", "out_of"]].tolist() == [pytest.approx(2 / 3), 3]
    assert summary.loc["recall", ["value", "out_of"]].tolist() == [1, 2]
    assert found.layers["layer"].tolist() == [14, 20, 26]
    monkeypatch.setattr(latentgraph, "validate", lambda *_, **__: found, raising=False)
    assert "invented" in cli("validate").stdout
    assert cli("validate", "--format", "csv", "--table", "layers").stdout.startswith("layer,read")


def test_calibration_is_kept_for_the_weights_in_use(monkeypatch):
    model, _ = tiny.model()
    question = replace(CLASS, heading="Kept:")
    before = calibration.Calibrations(model)[question]
    with monkeypatch.context() as patch:
        patch.setattr(calibration, "token_states", None)
        assert calibration.Calibrations(model)[question].means.equal(before.means)
    calibration.Calibrations(model)._path(question).write_bytes(b"damaged")
    assert torch.allclose(calibration.Calibrations(model)[question].means, before.means)
    model.blocks[1].mlp.up_proj.weight.data.mul_(2)
    assert not torch.allclose(calibration.Calibrations(model)[question].means, before.means)


def test_a_random_base_model_is_said_to_be_unreadable_and_resumes(cli, embedded, tmp_path):
    tiny.network().save_pretrained(tmp_path / "base")
    tiny.tokenizer(template=None).save_pretrained(tmp_path / "base")
    (tmp_path / "mine.toml").write_text(HABITAT)
    words = ("ingest", "--store", embedded, "--model", tmp_path / "base")
    own = ("--method", "entities", "--questions", tmp_path / "mine.toml", "--min-confidence", 0.3)
    assert "can hardly be read" in cli(*words, *own, "--claim", "Owls hunt", "--controls", 1).stderr
    assert cli(*words, "--claim", "it is").code == 0  # which has no mention
    run = load_run(embedded, None)
    assert (run.prompt_format, run.min_confidence, len(run.questions)) == ("plain", 0.3, 1)
    assert len(latentgraph.query("readings", store=embedded)) == 2 * 5
    assert "min_confidence is 0.3" in cli(*words, "--claim", "A b", "--min-confidence", 0.6).stderr


def test_a_claims_curves_do_not_depend_on_its_company(small):
    questions = tuple(q for q in read_questions() if q.relation == "country")
    settings = {"model": small, "method": "entities", "questions": questions, "layers": (20,)}
    method = open_method(settings, "run")
    claims = [latentgraph.Claim(t) for t in ("Naples is old", "We left Seattle for Cape Town")]
    together = list(method.read(random.Random(0).sample(claims, 2)))
    for decoded in together:
        [alone] = method.read([decoded.claim])
        assert [c.object for c in alone.curves] == [c.object for c in decoded.curves] != []
        for one, other in zip(alone.curves, decoded.curves, strict=True):
            assert one.confidences == pytest.approx(other.confidences, abs=2e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_confidence": 0.7}, "--min-confidence does not apply to the method paper"),
        ({"method": "entities", "attention": True}, "--attention does not apply"),
        ({"method": "entities", "min_confidence": 50}, "from 0.3 to 1"),
        ({"method": "entities", "min_confidence": math.nan}, "from 0.3 to 1"),
        ({"method": "entities", "questions": "none.toml"}, "Cannot read questions"),
    ],
)
def test_settings_that_cannot_apply_are_refused(embedded, model, settings, message):
    with pytest.raises(LatentGraphError, match=message):
        latentgraph.ingest_claims(["A b"], store=embedded, model=model, **settings)
