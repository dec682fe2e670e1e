"""Architectures that pass a plain comparison of logits, in bfloat16 or on a short text."""

import copy
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
import torch

from latentgraph.core.errors import LatentGraphError
from latentgraph.model.decoding.cohort import Row
from latentgraph.model.decoding.decoder import decode
from latentgraph.model.loading import wrap
from latentgraph.model.states import intercept
from tests import tiny

DTYPES = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
MAMBA_2 = {"mamba_n_heads": 8, "mamba_d_head": 16, "mamba_d_state": 8, "mamba_chunk_size": 16}
EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
SETTINGS = {
    "falcon_h1": MAMBA_2 | {"mamba_d_ssm": 128},  # attention and a recurrence in every block
    "bamba": MAMBA_2 | {"attn_layer_indices": [1]},  # counts positions from 0 unless it is told
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 2},
    "falcon_mamba": {},
    "minimax": EXPERTS,  # its cache cannot drop a row
    "mixtral": EXPERTS,
    "llama4_text": EXPERTS | {"intermediate_size_mlp": 64, "no_rope_layers": [1, 0, 1]},
}


def network(kind, **settings):
    return tiny.network(kind, initializer_range=0.1, **tiny.GROUPED | SETTINGS[kind] | settings)


def wrapped(stock):
    return wrap("tiny", "0", copy.deepcopy(stock), tiny.tokenizer())


@DTYPES
@pytest.mark.parametrize(("kind", "shares"), [("falcon_h1", False), ("mixtral", True)])
def test_only_blocks_that_keep_rows_apart_share_the_prefix(kind, shares, dtype, device):
    assert wrapped(network(kind).to(device, dtype)).shares_prefix == shares


@DTYPES
@pytest.mark.parametrize("kind", ["jamba", "falcon_mamba", "minimax"])
def test_a_cache_that_loses_its_state_is_refused(kind, dtype):
    with pytest.raises(LatentGraphError, match="cannot be patched correctly"):
        wrapped(network(kind).to(dtype))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("falcon_h1", {}), ("bamba", {}), ("llama4_text", {"floor_scale": 32, "attn_scale": 9.0})],
)
def test_many_rows_equal_plain_forward_passes(kind, settings):
    stock = network(kind, **settings)
    rows = [Row((5, 6, 7, 8), [number, number + 1, number + 2]) for number in range(10, 50)]
    for row in decode(wrapped(stock), rows, 3, stop=[]):
        with torch.no_grad():
            logits = stock(torch.tensor([[*row.prefix, *row.tokens, *row.written[:-1]]])).logits
        assert logits[0, -3:].argmax(-1).tolist() == row.written


def test_a_prompt_past_which_positions_are_rescaled_is_refused():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8}
    model = wrapped(tiny.network("phi3", rope_parameters=rope, original_max_position_embeddings=20))
    with pytest.raises(LatentGraphError, match="takes 20"):
        list(decode(model, [Row((5,) * 15, [6] * 4)], 3, stop=[]))


def test_one_threads_patch_never_reaches_anothers_pass():
    model, _ = tiny.model()

    def written():
        return next(decode(model, [Row((5,), [6, 7])], 4, stop=[])).written

    expected = written()
    with ThreadPoolExecutor(1) as thread, intercept(model.blocks, [1], lambda _, states: -states):
        other = thread.submit(written)
        wait([other], timeout=0.3)
    assert other.result() == expected


def test_running_out_of_memory_while_a_row_is_made_gets_one_line():
    def rows():
        yield Row((5,), [6])
        raise torch.OutOfMemoryError

    with pytest.raises(LatentGraphError, match="Lower --batch"):
        list(decode(tiny.model()[0], rows(), 1, stop=[]))
