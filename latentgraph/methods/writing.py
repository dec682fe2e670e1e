"""A model writing under one of a run's two prompts."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from torch import Tensor

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Output, Prompt, Prompts
from latentgraph.methods.verdicts import Verdicts
from latentgraph.model.chat import Chat, Encoded
from latentgraph.model.decoding.cohort import Patch, Row
from latentgraph.model.decoding.decoder import checked_length, decode
from latentgraph.model.model import Model


class Writer:
    def __init__(self, model: Model, prompt: Prompt, new_tokens: int) -> None:
        self.model, self.new_tokens = model, new_tokens
        self.chat, self.verdicts = Chat(model, prompt), Verdicts(model.tokenizer)

    def encode(self, text: str, reply: str = "") -> Encoded:
        prompt = self.chat.replying(reply).encode(text)
        checked_length(self.model, Row(prompt.prefix, prompt.tokens), self.new_tokens)
        return prompt

    def decode(
        self, rows: Iterable[Row], batch: int | None, stop: Collection[int] | None = None
    ) -> Iterator[Row]:
        stop = self.chat.stop if stop is None else stop
        return decode(self.model, rows, self.new_tokens, stop, self.verdicts.watch, batch)

    def output(self, row: Row, layer: int, kind: Literal["reading", "answer"]) -> Output:
        text, cut_off = self.chat.reply(self.verdicts.text(row.written), row.cut_off)
        return Output(layer, text, kind, cut_off, self.verdicts.p_true(row, text))


class Target(Writer):
    """The target prompt, with vectors in the place of its placeholders at one layer."""

    def __init__(self, model: Model, prompts: Prompts, new_tokens: int, layer: int) -> None:
        check_target_layer(model, layer)
        super().__init__(model, prompts.target, new_tokens)
        self.placeholder, self.layer = prompts.placeholder, layer

    def rows(self, vectors: Tensor, reply: str = "") -> list[Row]:
        """For vectors [rows, placeholders, hidden]. Each reading begins with `reply`."""
        prompt, positions = self.prompt(vectors.shape[1], reply)
        patches = [Patch(self.layer, positions, of_row) for of_row in vectors]
        return [Row(prompt.prefix, prompt.tokens, patch) for patch in patches]

    def prompt(self, count: int, reply: str = "") -> tuple[Encoded, list[int]]:
        """The prompt with `count` placeholders, and their places among its tokens."""
        text = self.placeholders(count)
        prompt = self.encode(text, reply)
        pieces = [text[start:end].strip() for start, end in prompt.spans]
        if list(filter(None, pieces)) != [self.placeholder.strip()] * count:
            raise LatentGraphError(
                f"The placeholder {self.placeholder!r} is several tokens for {self.model.name}. "
                "Choose one that is a single token."
            )
        return prompt, [index for index, piece in enumerate(pieces) if piece]

    def placeholders(self, count: int) -> str:
        return " ".join([self.placeholder] * count)


def check_target_layer(model: Model, layer: int) -> None:
    if not 0 <= layer < model.depth:  # after the last block, no output would change
        raise LatentGraphError(f"--target-layer must be from 0 to {model.depth - 1}.")
