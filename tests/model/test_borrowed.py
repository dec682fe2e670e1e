"""A model that the user loaded: read as it is, and left as it was."""

import copy

import peft
import pytest
import torch

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.model.decoding.cohort import Row
from latentgraph.model.decoding.decoder import decode
from tests import tiny

PREFIX, TOKENS = (5, 6, 7), [8, 9]


def written(model):
    model.fingerprint()
    return next(decode(model, [Row(PREFIX, TOKENS)], 8, stop=())).written


def generated(network):
    ids = torch.tensor([[*PREFIX, *TOKENS]])
    options = {"max_new_tokens": 8, "do_sample": False, "eos_token_id": None}
    return network.generate(input_ids=ids, **options)[0, ids.shape[1] :].tolist()


def condition(network):
    modules = [
        (name, module, module.training, len(module._forward_hooks), len(module._forward_pre_hooks))
        for name, module in network.named_modules()
    ]
    weights = [(id(one), one.requires_grad) for one in network.parameters()]
    return modules, weights, network.config._attn_implementation


@pytest.mark.parametrize(
    ("kind", "dropout"), [("llama", "attention_dropout"), ("bloom", "hidden_dropout")]
)
def test_a_model_in_training_is_read_without_dropout_and_trains_on(kind, dropout):
    network = tiny.network(kind, **{dropout: 0.5})
    stock = copy.deepcopy(network)
    if kind == "llama":
        network.set_attn_implementation("sdpa")
    network.train().lm_head.eval().requires_grad_(False)
    before = condition(network)
    model = latentgraph.load_model(network, tokenizer=tiny.tokenizer())
    assert model.shares_prefix == (kind == "llama")
    assert written(model) == generated(stock)
    assert condition(network) == before

    first, ids = model.edited_weights(), torch.tensor([[*PREFIX, *TOKENS]])
    network(ids, labels=ids).loss.backward()
    torch.optim.SGD(network.parameters(), lr=0.1).step()
    assert len({None, first, model.edited_weights()}) == 3
    assert written(model) == generated(network.eval()) != generated(stock)


def test_an_adapters_switch_a_hook_and_a_new_block_are_noticed():
    lora = peft.LoraConfig(target_modules=["v_proj"], init_lora_weights=False)
    network = peft.get_peft_model(tiny.network(), lora).eval()
    model, seen = latentgraph.load_model(network, tokenizer=tiny.tokenizer()), []

    def look():
        assert written(model) == generated(network)
        seen.append(model.fingerprint())

    look()
    with network.disable_adapter():
        look()
    with model.blocks[0].register_forward_hook(lambda _, __, states: -states):
        look()
    network.get_base_model().model.layers[1] = tiny.network(seed=1).model.layers[1]
    look()
    assert len(set(seen)) == 4


def test_what_cannot_be_borrowed_is_refused():
    network, tokenizer = tiny.network(), tiny.tokenizer()
    prompted = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    for given, options, message in [
        (network, {"tokenizer": None}, "Give tokenizer="),
        ("a/name", {}, "Give tokenizer="),
        (network, {"dtype": "float16"}, "keeps its"),
        (network.model, {}, "AutoModelForCausalLM"),
        (torch.nn.Linear(1, 1), {}, "AutoModelForCausalLM"),
        (peft.get_peft_model(tiny.network(), prompted), {}, "adds tokens"),
    ]:
        with pytest.raises(LatentGraphError, match=message):
            latentgraph.load_model(given, **{"tokenizer": tokenizer} | options)
