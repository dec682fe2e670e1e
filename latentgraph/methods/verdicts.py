"""How sure the model was of the label that it wrote."""

import re
from typing import Any

import torch

from latentgraph.facts.literals import label_start
from latentgraph.model.decoding.cohort import Row

LABEL_TOKEN = re.compile(r"[Ġ▁\s\"':]*(true|false)", re.IGNORECASE)  # Ġ and ▁ stand for a space


class Verdicts:
    """Reads rows that were decoded with `watch`: every token that spells true or false."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        labels = {
            token: (found[1].lower() == "true", (spelling[: found.start(1)], _case(found[1])))
            for spelling, token in tokenizer.get_vocab().items()
            if (found := LABEL_TOKEN.fullmatch(spelling))
        }
        self.watch = sorted(labels)
        self.is_true = torch.tensor([labels[token][0] for token in self.watch], dtype=torch.bool)
        # Where the other label, spelt alike, takes several tokens, its chance would count as none.
        self.paired = {
            t for t, (true, form) in labels.items() if (not true, form) in labels.values()
        }

    def text(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    def p_true(self, row: Row, text: str) -> float | None:
        """P(true) / (P(true) + P(false)) at the step that wrote the label, if one token could."""
        start = label_start(text)
        if start is None:
            return None
        for step, logits in row.watched.items():
            before, after = (len(self.text(row.written[:end])) for end in (step, step + 1))
            if before <= start < after and row.written[step] in self.paired:
                return torch.tensor(logits).double().softmax(0)[self.is_true].sum().item()
        return None


def _case(word: str) -> tuple[bool, bool]:
    return word[0].isupper(), word[1].isupper()
