import dataclasses

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Example, Prompt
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


def test_a_template_that_drops_turns_is_refused(model):
    with pytest.raises(LatentGraphError, match="alters"):
        chat_with(model, tiny.tokenizer("{{ messages[-1].content }}"))


def opening_with(text):
    return tiny.TEMPLATE + "{% if add_generation_prompt %}" + text + "{% endif %}"


CHANNELS = (
    "{% for m in messages %}<|start|>{{ m.role }}"
    "{{ '<|channel|>final' if m.role == 'assistant' }}<|message|>{{ m.content }}<|end|>"
    "{% endfor %}{{ '<|start|>assistant' if add_generation_prompt }}"
)


@pytest.mark.parametrize(
    ("template", "ending", "format"),
    [
        (opening_with("<think>\n"), "assistant\n<think>\n\n</think>\n\n", "closed-thought"),
        (CHANNELS, "<|start|>assistant<|channel|>final<|message|>", "closed-thought"),
        (opening_with("<think></think>"), "assistant\n<think></think>", "chat"),
        (tiny.TEMPLATE, "<|start|>assistant\n", "chat"),
    ],
)
def test_a_thought_that_the_template_leaves_open_is_closed(model, template, ending, format):
    chat = chat_with(model, tiny.tokenizer(template))
    assert (chat.tail[-len(ending) :], chat.format) == (ending, format)


def test_a_thought_that_the_model_would_open_itself_is_closed(model):
    tokenizer = tiny.tokenizer()
    tokenizer.add_tokens(["<think>"])
    network = tiny.network(vocab_size=len(tokenizer))
    thinker = dataclasses.replace(model, network=network, tokenizer=tokenizer)
    assert Chat(thinker, PROMPT).format == "chat"
    favour = 1000 * (torch.arange(len(tokenizer)) == len(tokenizer) - 1)
    network.lm_head.register_forward_hook(lambda _, __, logits: logits + favour)
    assert Chat(thinker, PROMPT).tail.endswith("assistant\n<think>\n\n</think>\n\n")


def test_a_base_model_gets_plain_text_and_stops_at_the_end_of_its_line(model):
    chat, [example] = chat_with(model, tiny.tokenizer(None)), PROMPT.examples
    found = chat.encode("Owls fly")
    assert chat.tokenizer.decode([*found.prefix, *found.tokens]) == (
        f"<s>{PROMPT.system}\n\nClaim: {example.claim}\nAnswer: {example.answer}"
        "\n\nClaim: Owls fly\nAnswer:"
    )
    assert {"\n", "<|end|>"} <= {chat.tokenizer.decode(token) for token in chat.stop}
    assert chat.reply(" A(b)\nClaim: Cats", True) == (" A(b)", False)
    assert chat.reply(" A(b", True) == (" A(b", True)


def test_a_plain_answer_has_several_lines_if_the_examples_do(model):
    prompt = Prompt("", (Example("Owls fly", "A(b)\nB(c)"),))
    chat = Chat(dataclasses.replace(model, tokenizer=tiny.tokenizer(None)), prompt)
    assert chat.stop == {2}
    assert chat.reply(" A(b)\nB(c)\n\nClaim: Cats", True) == (" A(b)\nB(c)", False)


def test_examples_are_found_where_the_system_text_is_in_the_last_turn(model):
    template = (
        "{% for m in messages if m.role != 'system' %}<|start|>"
        "{{ messages[0].content if loop.last and messages[0].role == 'system' }}<s>"
        "{{ m.content }}<|end|>{% endfor %}"
    )
    chat, [example] = chat_with(model, tiny.tokenizer(template)), PROMPT.examples
    texts = texts_by_part(chat, "Owls fly")
    assert (texts["system"], texts["example 1"]) == (PROMPT.system, example.claim + example.answer)


def texts_by_part(chat, text):
    found, parts = chat.encode(text), chat.parts(text)
    tokens = list(zip([*found.prefix, *found.tokens], parts, strict=True))
    return {part: chat.tokenizer.decode([t for t, p in tokens if p == part]) for part in parts}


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
    texts = texts_by_part(real, "George W. Bush won")
    assert texts["system"] == PROMPT.system
    assert texts["example 1"] == PROMPT.examples[0].claim + PROMPT.examples[0].answer
    assert texts["claim"] == "George W. Bush won"
