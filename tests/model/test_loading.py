import json

import pytest
import torch

from latentgraph.core.errors import LatentGraphError
from latentgraph.model import loading, memory
from latentgraph.model.decoding.cohort import Row
from latentgraph.model.decoding.decoder import decode
from latentgraph.model.loading import load_model, wrap
from latentgraph.model.weights.linear import PackedLinear
from tests import tiny


def saved(folder, network):
    network.save_pretrained(folder)
    tiny.tokenizer().save_pretrained(folder)
    return folder


def test_a_folder_is_known_by_its_contents(tmp_path):
    first = load_model(saved(tmp_path / "mine", tiny.network()), device="cpu")
    same = load_model(saved(tmp_path / "copy" / "mine", tiny.network()), device="cpu")
    trained = load_model(saved(tmp_path / "new" / "mine", tiny.network(seed=1)), device="cpu")
    assert (first.name, first.dtype, first.depth) == ("mine", "float32", 3)
    assert first.revision == same.revision != trained.revision


def test_remote_code_is_not_run(tmp_path):
    folder = saved(tmp_path / "model", tiny.network())
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(LatentGraphError, match="--trust-remote-code"):
        load_model(folder)
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(tmp_path):
    with pytest.raises(LatentGraphError, match="lacks the weights lm_head"):
        load_model(saved(tmp_path, tiny.network().model))


def test_tokens_that_bypass_block_0_are_refused():
    network, seen = tiny.network(), []
    network.model.embed_tokens.register_forward_hook(lambda _, __, output: seen.append(output))
    network.model.layers[1].mlp.register_forward_hook(lambda _, __, output: output + 9 * seen[-1])
    with pytest.raises(LatentGraphError, match="another way than the input of block 0"):
        wrap("leaky", "0", network, tiny.tokenizer())


def test_a_model_that_is_not_causal_is_refused():
    with pytest.raises(LatentGraphError, match="cannot be patched correctly"):
        wrap("bert", "0", tiny.network("bert"), tiny.tokenizer())


def test_a_model_that_reads_its_weights_itself_stays_unpacked():
    network = tiny.network()
    mlp = network.model.layers[0].mlp
    mlp.register_forward_hook(lambda _, __, output: output + mlp.down_proj.weight[:, 0])
    ids = torch.tensor([[5, 6, 7]])
    expected = network(ids).logits[0, -1].argmax().item()
    model = wrap("direct", "0", network, tiny.tokenizer())
    assert not any(isinstance(module, PackedLinear) for module in network.modules())
    assert next(decode(model, [Row((5,), [6, 7])], 1, stop=[])).written == [expected]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "./no/such/folder"}, "no such folder"),
        ({"device": "abacus"}, "no device 'abacus'"),
        ({"dtype": "int8"}, "dtype must be"),
    ],
)
def test_mistakes_get_one_line(options, message):
    with pytest.raises(LatentGraphError, match=message) as raised:
        load_model(**options)
    assert "\n" not in str(raised.value)


def test_a_model_too_large_is_refused_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "free_bytes", lambda device: 1000)
    with pytest.raises(LatentGraphError, match="GB free"):
        load_model(saved(tmp_path, tiny.network()), device="cpu")


def test_the_batch_follows_free_memory(monkeypatch):
    model, _ = tiny.model()
    sizes = []
    for free in (0, 5e6, 10e6, 1e12):
        monkeypatch.setattr(memory, "free_bytes", lambda device, free=free: free)
        sizes.append(memory.batch_rows(model, 100))
    keys_and_values = 2 * 3 * 2 * 16 * 4 * 100  # bytes, for the new tokens of one row
    assert sizes[0] == 1 < sizes[1] < sizes[2] < sizes[3] == memory.MOST_ROWS["cpu"]
    assert sizes[2] * keys_and_values < 10e6
