import pytest

from latentgraph.facts.literals import label_start, parse

DRAFT = 'Perhaps {"label": true, "facts": ["Built(Ada, Rome)"]}. No, that is wrong.'
FINAL = '{"label": false, "facts": ["¬Built(Ada, Rome)"]}'


@pytest.mark.parametrize(
    "text",
    [
        f"{DRAFT} </think> {FINAL}",
        f"<think>\n{DRAFT}\n</think>\n{FINAL}",
        f"[THINK]{DRAFT}[/THINK]{FINAL}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{FINAL}",
        f"{FINAL} <think>{DRAFT}</think>",
    ],
)
def test_a_draft_is_not_the_answer(text):
    assert parse(text) == parse(FINAL)
    assert label_start(text) == text.index("false")


def test_a_thought_that_is_cut_off_holds_no_answer():
    found = parse(f"<think>{DRAFT}", cut_off=True)
    assert (found.label, found.facts) == (None, ())
