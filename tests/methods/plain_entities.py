"""The method `entities` the slow way: one stock forward pass for each number, with hooks."""

import torch

from latentgraph.methods.entities.calibration import in_a_sentence
from latentgraph.methods.entities.questions import calibration_names, example_sets


class Plain:
    def __init__(self, network, tokenizer, question):
        self.network, self.tokenizer = network, tokenizer
        depth = network.config.num_hidden_layers
        lists = (m for m in network.modules() if isinstance(m, torch.nn.ModuleList))
        self.blocks = next(modules for modules in lists if len(modules) == depth)
        self.heads = [
            question.heading + "".join(f"\n- {name}: {answer}" for name, answer in one) + "\n- "
            for one in example_sets(question)
        ]
        names = calibration_names(question)
        self.usual = _usual([self.mention(in_a_sentence(name)[0], name) for name in names])
        self.usual_in_question = [
            _usual([self.forward(head + name)[0][:, -1] for name in names]) for head in self.heads
        ]

    @torch.no_grad()
    def forward(self, text, pinned=None):
        """States [layers, tokens, hidden] and log-probabilities. `pinned` is (position, states)."""
        seen = []

        def before(_, args):
            states = args[0].clone()
            if pinned:
                states[0, pinned[0]] = pinned[1][len(seen)]
            seen.append(states[0])
            return (states, *args[1:])

        def after(_, __, output):
            seen.append((output if torch.is_tensor(output) else output[0])[0])

        hooks = [block.register_forward_pre_hook(before) for block in self.blocks]
        hooks.append(self.blocks[-1].register_forward_hook(after))
        logits = self.network(torch.tensor([self.tokenizer(text).input_ids])).logits[0]
        for hook in hooks:
            hook.remove()
        return torch.stack(seen), logits.log_softmax(-1)

    def mention(self, claim, name):
        before = f"Statement: {claim[: claim.rindex(name)]}"
        start = len(self.tokenizer(before.rstrip()).input_ids)
        states = self.forward(before + name)[0][:, start:]
        # A space that is a token of its own is no part of the name.
        states = states[:, 1:] if self.tokenizer.tokenize(f" {name}")[0] == "Ġ" else states
        return (states[:, -1] + states.mean(1)) / 2

    def probabilities(self, claim, name, layer, tokens):
        """Under each set of examples, that of the answer's tokens."""
        mean, spread = self.usual
        direction = (self.mention(claim, name)[layer] - mean[layer]) / spread[layer]
        found = []
        for head, (means, spreads) in zip(self.heads, self.usual_in_question, strict=True):
            colon = len(self.tokenizer(head + "x:").input_ids) - 1
            pinned = colon - 1, means + spreads[:, None] * direction
            log_probs = self.forward(head + "x:" + self.tokenizer.decode(tokens), pinned)[1]
            found.append(log_probs[range(colon, colon + len(tokens)), tokens].sum().exp().item())
        return found


def _usual(states):
    states = torch.stack(states)
    return states.mean(0), (states - states.mean(0)).norm(dim=-1).mean(0)
