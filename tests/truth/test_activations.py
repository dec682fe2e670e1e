import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from latentgraph import LatentGraphError
from latentgraph.truth import activations
from latentgraph.truth.activations import Activations
from latentgraph.truth.generated import generated_sets
from tests import tiny
from tests.truth import plain

# Shared beginnings, one text that begins another, a repeat, and one past the short windows.
TEXTS = [claim.text for claim in generated_sets()["capitals"][:30]] + ["Q", "Q=Z", "Q", "Q=" * 30]


@pytest.fixture(scope="module")
def llama():
    return tiny.model("llama")[0]


@pytest.mark.parametrize(
    "architecture", ["llama", "gemma2", "gpt2", "mistral-short-window", "bloom", "lfm2"]
)
def test_states_equal_those_of_each_text_alone(architecture, tmp_path, monkeypatch):
    monkeypatch.setattr(activations, "SHARD_BYTES", 5000)
    model, stock = tiny.model(architecture)
    found = Activations(model, TEXTS, tmp_path)
    assert len(found.shards) > 1
    alone = [plain.forward(stock, model.tokenizer(text).input_ids)[1][:, -1] for text in TEXTS]
    for block, expected in enumerate(np.stack(alone, axis=1)):
        assert np.abs(found.at(block + 1) - expected).max() < 1e-4 * np.abs(expected).max()


def test_only_what_is_missing_is_computed(llama, tmp_path, monkeypatch):
    computed, last_states = [], activations.last_states

    def counting(model, sequences):
        computed.append(len(sequences))
        return last_states(model, sequences)

    monkeypatch.setattr(activations, "last_states", counting)
    first = Activations(llama, TEXTS[:10], tmp_path).at(2)
    assert (Activations(llama, TEXTS[14::-1], tmp_path).at(2)[:4:-1] == first).all()
    Activations(llama, TEXTS[3:12], tmp_path)
    Activations(replace(llama, revision="1"), TEXTS[:4], tmp_path)
    assert computed == [10, 5, 4]


def test_a_damaged_shard_is_computed_again(llama, tmp_path):
    first = Activations(llama, TEXTS[:5], tmp_path)
    expected, [shard] = first.at(1), first.shards
    shard.write_bytes(shard.read_bytes()[:-100])
    assert (Activations(llama, TEXTS[:5], tmp_path).at(1) == expected).all()


def test_a_full_disk_is_found_first(llama, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(LatentGraphError, match="--sample"):
        Activations(llama, TEXTS, tmp_path)


def test_edited_weights_get_none_of_the_old_states(tmp_path):
    model, stock = tiny.model()
    Activations(model, TEXTS[:1], tmp_path)
    for network in (model.network, stock):
        network.model.layers[0].mlp.down_proj.weight.data.zero_()
    expected = plain.forward(stock, model.tokenizer(TEXTS[0]).input_ids)[1][0, -1]
    assert np.allclose(Activations(model, TEXTS[:1], tmp_path).at(1)[0], expected, atol=1e-3)
