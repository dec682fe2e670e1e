"""The workbench's experiments with plain hooks on an untouched network, one prompt at a time."""

from contextlib import ExitStack, contextmanager

import torch

from latentgraph.methods.entities.calibration import in_a_sentence
from latentgraph.methods.entities.questions import calibration_names, example_sets
from latentgraph.methods.prompts import read_prompts
from tests import tiny

PROMPTS, TOKENIZER = read_prompts(), tiny.tokenizer()


def blocks(network):
    return next(m for m in network.base_model.modules() if isinstance(m, torch.nn.ModuleList))


@contextmanager
def patched(network, positions, vectors_by_layer):
    def hook(vectors):
        def before(_, args):
            if args[0].shape[1] > 1:  # the prompt, and no later step
                args[0][0, positions] = vectors

        return before

    with ExitStack() as stack, torch.no_grad():
        for layer, vectors in vectors_by_layer.items():
            stack.enter_context(blocks(network)[layer].register_forward_pre_hook(hook(vectors)))
        yield


@torch.no_grad()
def states(network, ids):
    """[layers, tokens, hidden]. The last of transformers' own has been through the final norm."""
    last = []
    with blocks(network)[-1].register_forward_hook(lambda *call: last.append(call[2])):
        found = network(torch.tensor([ids]), output_hidden_states=True).hidden_states
    return torch.cat([*found[:-1], last[0][0] if isinstance(last[0], tuple) else last[0]])


def chat(prompt, text, reply="", tokenizer=TOKENIZER):
    """The prompt's tokens, and the places of the text's."""
    turns = [("system", prompt.system)]
    for one in prompt.examples:
        turns += [("user", one.claim), ("assistant", one.answer)]
    messages = [{"role": role, "content": words} for role, words in [*turns, ("user", text)]]
    whole = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    start = whole.rindex(f"user\n{text}") + len("user\n")
    found = tokenizer(whole + reply, add_special_tokens=False, return_offsets_mapping=True)
    spans = enumerate(found.offset_mapping)
    return found.input_ids, [n for n, (a, b) in spans if b > start and a < start + len(text)]


def claim_states(network, claim):
    ids, positions = chat(PROMPTS.source, claim)
    return states(network, ids)[:, positions]


def target(placeholders, reply="", tokenizer=TOKENIZER):
    return chat(PROMPTS.target, " ".join("x" * placeholders), reply, tokenizer)


def generated(network, ids, positions, vectors, layer, new_tokens):
    with patched(network, positions, {layer: vectors}):
        found = network.generate(torch.tensor([ids]), max_new_tokens=new_tokens, do_sample=False)
    written = [token for token in found[0, len(ids) :].tolist() if token != TOKENIZER.eos_token_id]
    return TOKENIZER.decode(written)


def log_p(network, ids, first, positions, vectors_by_layer):
    """Of the tokens from `first` on."""
    with patched(network, positions, vectors_by_layer):
        log_probs = network(torch.tensor([ids])).logits[0].log_softmax(-1)
    return sum(log_probs[place - 1, ids[place]].item() for place in range(first, len(ids)))


def log_confidences(network, question, answer, states_by_layer):
    """For each layer and state, the answer's mean log-probability under the two sets.

    The names and examples are the method's data. All arithmetic is done again here.
    """

    def usual(texts):
        found = torch.stack(texts)
        return found.mean(0), (found - found.mean(0)).norm(dim=-1).mean(0)

    def in_statement(name):
        before = TOKENIZER(
            f"Statement: {in_a_sentence(name)[0].removesuffix(name)}".rstrip()
        ).input_ids
        own = states(network, TOKENIZER(f"Statement: {in_a_sentence(name)[0]}").input_ids)
        own = own[:, len(before) :]
        own = own[:, 1:] if TOKENIZER.tokenize(f" {name}")[0] == "Ġ" else own
        return (own[:, -1] + own.mean(1)) / 2

    names = calibration_names(question)
    mean, spread = usual([in_statement(name) for name in names])
    log_probs = torch.zeros(len(states_by_layer))
    for examples in example_sets(question):
        head = "".join([question.heading, *(f"\n- {a}: {b}" for a, b in examples), "\n-"])
        means, spreads = usual(
            [states(network, TOKENIZER(f"{head} {name}").input_ids)[:, -1] for name in names]
        )
        asking, ids = (TOKENIZER(f"{head} x:{end}").input_ids for end in ("", f" {answer}"))
        for row, (layer, state) in enumerate(states_by_layer):
            direction = (state - mean[layer]) / spread[layer]
            pins = {j: means[j] + spreads[j] * direction for j in range(len(means) - 1)}
            log_probs[row] += log_p(network, ids, len(asking), len(asking) - 2, pins)
    return log_probs / 2
