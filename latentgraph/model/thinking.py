"""Closing the thought with which some models begin every reply, so that they answer at once."""

import re

import torch

from latentgraph.model.model import Model
from latentgraph.model.states import ONE_PASS

OPEN_THOUGHT = re.compile(r"<((?:\w+:)?(?:think|thinking|thought))>\s*\Z")
FINAL_CHANNEL = "<|channel|>final<|message|>"  # gpt-oss reasons in another channel before this one
EMPTY_THOUGHT = "<think>\n\n</think>\n\n"


def thought_closing(model: Model, asked: str, answered: str) -> str:
    """What to write after a prompt so that the answer comes next. For most models, nothing.

    `asked` is a short chat that waits for its reply, and `answered` the same with the reply.
    """
    if opened := OPEN_THOUGHT.search(asked):
        return f"\n</{opened[1]}>\n\n"
    if answered.startswith(asked + FINAL_CHANNEL):
        return FINAL_CHANNEL
    return EMPTY_THOUGHT if _opens_a_thought_itself(model, asked) else ""


@torch.inference_mode()
def _opens_a_thought_itself(model: Model, asked: str) -> bool:
    opening = model.tokenizer.get_added_vocab().get("<think>")
    if opening is None or asked.rstrip().endswith("</think>"):
        return False
    tokens = model.tokenizer(asked, add_special_tokens=False, return_tensors="pt").input_ids
    with ONE_PASS:
        logits = model.forward(tokens.to(model.device), use_cache=False).logits
    return logits[0, -1].argmax().item() == opening
