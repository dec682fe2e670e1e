import dataclasses

import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from latentgraph.core.errors import LatentGraphError
from latentgraph.methods.prompts import read_prompts
from latentgraph.model.chat import Chat
from tests import tiny

PROMPT = read_prompts().source
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"


@pytest.fixture(scope="module")
def model():
    return tiny.model()[0]


def chat_with(model, tokenizer):
    return Chat(dataclasses.replace(model, tokenizer=tokenizer), PROMPT)


@pytest.fixture(scope="module")
def real(model):
    return chat_with(model, transformers.AutoTokenizer.from_pretrained(tiny.SMALL_MODEL))


def test_tokens_are_the_templates_own_with_one_bos(model):
    [example] = PROMPT.examples
    turns = {"system": PROMPT.system, "user": example.claim, "assistant": example.answer}.items()
    messages = [{"role": role, "content": text} for role, text in [*turns, ("user", "Owls fly")]]
    expected = model.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
    found = Chat(model, PROMPT).encode("Owls fly")
    assert [*found.prefix, *found.tokens] == expected["input_ids"]
    assert expected["input_ids"].count(model.tokenizer.bos_token_id) == 1


@pytest.mark.parametrize(
    "template",
    [
        NO_SYSTEM + tiny.TEMPLATE,
        tiny.TEMPLATE.replace("messages", "messages if m.role != 'system'"),
    ],
    ids=["rejected", "dropped"],
)
def test_the_system_turn_is_folded_where_a_template_has_none(model, template):
    head = chat_with(model, tiny.tokenizer(template)).head
    assert head.startswith(f"<s><|start|>user\n{PROMPT.system}\n\n{PROMPT.examples[0].claim}")


def test_thinking_is_off_and_the_date_is_fixed(model):
    template = "{{ strftime_now('%Y') }}{{ '<think>' if enable_thinking is not false }}"
    assert chat_with(model, tiny.tokenizer(template + tiny.TEMPLATE)).head.startswith("2024<s>")


@pytest.mark.parametrize(
    ("template", "message"), [(None, "base model"), ("{{ messages[-1].content }}", "alters")]
)
def test_unusable_templates_are_refused(model, template, message):
    with pytest.raises(LatentGraphError, match=message):
        chat_with(model, tiny.tokenizer(template))


def test_the_token_that_closes_a_reply_stops_decoding(model):
    tokenizer = tiny.tokenizer(tiny.TEMPLATE.replace("<|end|>", "<s>"))
    assert chat_with(model, tokenizer).stop == {0, 2}


WORDS = ["<|im_end|>", "<|im_start|>", "<|endoftext|>", "x", "Beyoncé", "北京", "in", "Robin", "."]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), st.sampled_from([" ", ""]))
def test_a_claim_stays_text_and_its_tokens_cover_it(real, words, gap):
    text = gap.join(words)
    found, plain = real.encode(text), real.encode("plain")
    own = found.tokens[: len(found.spans)]
    assert real.tokenizer.decode(own) == text
    assert not set(own) & set(real.tokenizer.added_tokens_decoder)
    assert (found.prefix, found.tokens[len(own) :]) == (plain.prefix, plain.tokens[1:])
    assert {i for start, end in found.spans for i in range(start, end)} == set(range(len(text)))


def test_each_token_is_given_its_part(real):
    found, parts = real.encode("George W. Bush won"), real.parts("George W. Bush won")
    tokens = list(zip([*found.prefix, *found.tokens], parts, strict=True))
    texts = {part: real.tokenizer.decode([t for t, p in tokens if p == part]) for part in parts}
    assert texts["system"] == PROMPT.system
    assert texts["example 1"] == PROMPT.examples[0].claim + PROMPT.examples[0].answer
    assert texts["claim"] == "George W. Bush won"
