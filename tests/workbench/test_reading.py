"""`states` and `read`, against plain hooks and `generate`."""

import numpy as np
import pytest
import torch

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.methods.entities.asking import Asker
from latentgraph.store.runs import load_decoded, load_run
from tests import tiny
from tests.workbench import plain

TEXT = "Berlin is a city"


def test_states_are_a_plain_passes(pair):
    model, stock = pair
    ids = model.tokenizer(TEXT).input_ids
    found = latentgraph.states(TEXT, model=model)
    assert found.tokens == [model.tokenizer.decode(token) for token in ids]
    torch.testing.assert_close(found.vectors, plain.states(stock, ids), atol=1e-4, rtol=1e-4)
    last = len(model.tokenizer("Berlin").input_ids) - 1
    assert torch.equal(found.of("Berlin"), found.vectors[:, last])
    nested = latentgraph.states("Nigeria borders Niger", model=model)
    assert torch.equal(nested.of("Niger"), nested.vectors[:, -1])
    found.vectors[0] = 0  # they are the user's own

    within = latentgraph.states(TEXT, model=model, prompt="The facts: {x}!")
    assert "".join(within.tokens) == f" {TEXT}"
    expected = plain.states(stock, model.tokenizer(f"The facts: {TEXT}").input_ids)
    torch.testing.assert_close(
        within.vectors, expected[:, -len(within.tokens) :], atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize(("placeholders", "layer"), [(1, 0), (2, 2)])
def test_readings_are_those_of_generate(pair, placeholders, layer):
    model, stock = pair
    vectors = 3 * torch.randn(3, placeholders, 64, generator=torch.Generator().manual_seed(0))
    prompt = "Berlin: a city." + " {x}:" * placeholders
    ids = model.tokenizer(prompt.replace("{x}", "x")).input_ids
    own = ids, [n for n, token in enumerate(ids) if model.tokenizer.decode(token) == " x"]
    options = {"model": model, "target_layer": layer, "max_new_tokens": 8}
    for given, tokens in ((None, plain.target(placeholders)), (prompt, own)):
        found = latentgraph.read(vectors.squeeze(1).numpy(), prompt=given, **options)
        expected = [plain.generated(stock, *tokens, one, layer, 8) for one in vectors]
        assert found["text"].tolist() == expected
        assert len(set(expected)) > 1


def test_a_runs_states_give_its_readings_and_can_be_stored(embedded, monkeypatch):
    model, _ = tiny.model()
    options = {"model": model, "store": embedded}
    latentgraph.ingest_claims([TEXT], run="run", method="tokens", max_new_tokens=5, **options)
    [decoded] = load_decoded(embedded, "run")
    states = latentgraph.states(TEXT, run="run", **options)
    vectors = states.vectors[:, [bool(token.weight) for token in decoded.tokens]]
    found = latentgraph.read(vectors, run="run", into="mine", claim=TEXT, **options)
    assert found["text"].tolist() == [output.text for output in decoded.outputs[:-1]]
    assert next(load_decoded(embedded, "mine")).outputs == decoded.outputs[:-1]
    assert load_run(embedded, "mine").target_layer == 2
    with pytest.raises(LatentGraphError, match="other readings"):
        latentgraph.read(-vectors, run="run", into="mine", claim=TEXT, **options)

    # Random weights give no answer, so some are put in their place.
    answers = [{"Japan": [0.9], "China": [0.3]}, {}, {"Japan": [0.8]}]
    monkeypatch.setattr(Asker, "answers", lambda *_: answers)
    asking = {"question": "country", "layers": [3, 0, 1], "into": "asked", "claim": "Kyoto"}
    found = latentgraph.read(vectors[:3, 0], **asking, **options)
    assert found[["layer", "text"]].to_numpy().tolist() == [[3, "Japan"], [0, ""], [1, "Japan"]]
    facts = latentgraph.query("facts", run="asked", store=embedded)
    assert facts[["layer", "subject", "object", "confidence"]].to_numpy().tolist() == [
        [1, "Kyoto", "Japan", 0.8],
        [3, "Kyoto", "Japan", 0.9],
    ]

    model.network.get_input_embeddings().weight.data[5] += 1
    with pytest.raises(LatentGraphError, match="other weights"):
        latentgraph.read(vectors, run="run", **options)


def test_wrong_calls_are_refused():
    model, vectors = tiny.model()[0], torch.ones(2, 64)
    for given, options, message in [
        (torch.ones(2, 63), {}, r"must be \[rows, 64\]"),
        (torch.ones(0, 64), {}, r"must be \[rows, 64\]"),
        (vectors / 0, {}, "NaN"),
        (np.array(["a"]), {}, "must be numbers"),
        (vectors, {"prompt": "No slot"}, "once for each"),
        (vectors, {"prompt": "e{x}pert"}, "runs into"),
        (vectors, {"prompt": "{x}", "target_layer": 3}, "from 0 to 2"),
        (vectors, {"question": "country"}, "which layer"),
        (vectors, {"question": "colour"}, "No question asks"),
        (vectors, {"question": "country", "target_layer": 1}, "does not apply"),
        (vectors, {"direction": True}, "does not apply"),
        (vectors, {"layers": "0-2"}, "2 rows and 3 layers"),
        (vectors, {"layers": 4}, "layers 0 to 3"),
        (vectors, {"into": "run"}, "both into= and claim="),
        (vectors, {"into": "run", "claim": "A", "layers": 1}, "one reading a layer"),
    ]:
        with pytest.raises(LatentGraphError, match=message):
            latentgraph.read(given, model=model, **options)
