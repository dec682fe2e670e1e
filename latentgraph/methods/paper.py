"""The method of Bronzini et al. (2024), section 3.

1. Run the source prompt with the claim in it, and keep the claim's states at each layer.
2. Sum the states of its nouns and verbs (Equation 1).
3. Put the sum in the place of the target prompt's placeholder, and decode: that is the reading.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from torch import Tensor

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Attention, Claim, Control, Decoded, Output, Run, Token
from latentgraph.methods.base import Method, naming, noise_like
from latentgraph.methods.verdicts import Verdicts
from latentgraph.methods.weights import weigh, weighted_sum
from latentgraph.model.attention_shares import attention_shares
from latentgraph.model.chat import Chat, Encoded
from latentgraph.model.decoding.cohort import Patch, Row
from latentgraph.model.decoding.decoder import capture, checked_length, decode
from latentgraph.model.model import Model

if TYPE_CHECKING:
    from latentgraph.methods.tagger import Tagger


@dataclass
class _Pending:
    claim: Claim
    tokens: tuple[Token, ...]
    attention: tuple[Attention, ...] = ()
    outputs: list[Output] = field(default_factory=list)


class Paper(Method):
    settings: ClassVar[dict[str, Any]] = {
        "max_new_tokens": 100,
        "token_set": "last",
        "target_layer": 0,
        "attention": False,
    }

    def __init__(self, model: Model, tagger: "Tagger", run: Run, batch: int | None = None) -> None:
        super().__init__(model, tagger, run, batch)
        assert run.max_new_tokens and run.token_set and run.target_layer is not None
        self.new_tokens, self.token_set = run.max_new_tokens, run.token_set
        self.target_layer = run.target_layer
        if not 0 <= self.target_layer < model.depth:  # after the last block, no output would change
            raise LatentGraphError(f"--target-layer must be from 0 to {model.depth - 1}.")
        self.source, self.target = Chat(model, run.prompts.source), Chat(model, run.prompts.target)
        self.verdicts = Verdicts(model.tokenizer)
        self.check_prompts()

    def combine(self, states: Tensor, tokens: tuple[Token, ...]) -> Tensor:
        """From the claim's states [layers, tokens, hidden] to [layers, placeholders, hidden]."""
        return weighted_sum(states, tokens)[:, None]

    def read(self, claims: Iterable[Claim]) -> Iterator[Decoded]:
        """Yields each claim as soon as its answer and all its readings are written."""
        for row in self._decode(row for claim in claims for row in self.rows(claim)):
            pending, layer = row.tag
            text, cut_off = self._reply(self.target if row.patch else self.source, row)
            p_true = self.verdicts.p_true(row, text)
            pending.outputs.append(
                Output(layer, text, "reading" if row.patch else "answer", cut_off, p_true)
            )
            if len(pending.outputs) == len(self.layers) + 1:
                outputs = tuple(sorted(pending.outputs, key=lambda output: output.layer))
                yield Decoded(pending.claim, outputs, pending.tokens, pending.attention)

    def controls(self, claims: Iterable[Claim]) -> Iterator[Control]:
        """What the target prompt gives unpatched, and with noise for each claim's states."""

        def rows() -> Iterator[Row]:
            plain = self.target.encode(self.run.prompts.placeholder)
            yield Row(plain.prefix, plain.tokens, tag=("placeholder", None, None))
            for claim in claims:
                with naming(claim):
                    vectors = self._vectors(*self._source(claim))
                    targets = self._targets(noise_like(vectors, seed=int(claim.id, 16)))
                for layer, row in zip(self.layers, targets, strict=True):
                    row.tag = ("random", claim.id, layer)
                    yield row

        for row in self._decode(rows()):
            kind, claim_id, layer = row.tag
            yield Control(kind, *self._reply(self.target, row), claim_id, layer)

    def rows(self, claim: Claim) -> list[Row]:
        """One row for each layer's reading, and last the row for the answer."""
        with naming(claim):
            answer, tokens = self._source(claim)
            vectors = self._vectors(answer, tokens)
            readings, pending = self._targets(vectors), _Pending(claim, tokens)
            if self.run.attention:
                pending.attention = self._attention(claim, answer, readings, vectors.shape[1])
        for layer, row in zip(
            (*self.layers, self.model.depth + 1), (*readings, answer), strict=True
        ):
            row.tag = (pending, layer)
        return [*readings, answer]

    def check_prompts(self) -> None:
        """Refuses what would fail for every claim, so that no run is created for it."""
        self._target(1)
        text = self._placeholders(1)
        for chat in (self.source, self.target):
            prompt = self._encode(chat, text)
            if self.run.attention:
                attention_shares(self.model, [Row(prompt.prefix, prompt.tokens)], chat.parts(text))

    def _encode(self, chat: Chat, text: str) -> Encoded:
        prompt = chat.encode(text)
        checked_length(self.model, Row(prompt.prefix, prompt.tokens), self.new_tokens)
        return prompt

    def _source(self, claim: Claim) -> tuple[Row, tuple[Token, ...]]:
        prompt = self._encode(self.source, claim.text)
        tokens = weigh(prompt.spans, self.tagger.content_words(claim.text), self.token_set)
        return Row(prompt.prefix, prompt.tokens), tokens

    def _vectors(self, source: Row, tokens: tuple[Token, ...]) -> Tensor:
        """What is patched in: [layers, placeholders, hidden]."""
        claim_alone = Row(source.prefix, source.tokens[: len(tokens)])
        return self.combine(capture(self.model, claim_alone, self.layers), tokens)

    def _targets(self, vectors: Tensor) -> list[Row]:
        prompt, positions = self._target(vectors.shape[1])
        patches = [Patch(self.target_layer, positions, layer_vectors) for layer_vectors in vectors]
        return [Row(prompt.prefix, prompt.tokens, patch) for patch in patches]

    def _target(self, count: int) -> tuple[Encoded, list[int]]:
        """The target prompt with `count` placeholders, and their places among its tokens."""
        text, placeholder = self._placeholders(count), self.run.prompts.placeholder
        prompt = self._encode(self.target, text)
        pieces = [text[start:end].strip() for start, end in prompt.spans]
        if list(filter(None, pieces)) != [placeholder.strip()] * count:
            raise LatentGraphError(
                f"The placeholder {placeholder!r} is several tokens for {self.model.name}. "
                "Choose one that is a single token."
            )
        return prompt, [index for index, piece in enumerate(pieces) if piece]

    def _placeholders(self, count: int) -> str:
        return " ".join([self.run.prompts.placeholder] * count)

    def _attention(
        self, claim: Claim, answer: Row, readings: list[Row], placeholders: int
    ) -> tuple[Attention, ...]:
        parts, [by_block] = attention_shares(self.model, [answer], self.source.parts(claim.text))
        source = [
            Attention("source", block, parts, tuple(shares))
            for block, shares in enumerate(by_block.tolist(), 1)
        ]
        token_parts = self.target.parts(self._placeholders(placeholders))
        parts, by_reading = attention_shares(self.model, readings, token_parts)
        target = [
            Attention("target", layer, parts, tuple(shares))
            for layer, shares in zip(self.layers, by_reading.mean(1).tolist(), strict=True)
        ]
        return (*source, *target)

    def _decode(self, rows: Iterable[Row]) -> Iterator[Row]:
        stop, watch = self.source.stop & self.target.stop, self.verdicts.watch
        return decode(self.model, rows, self.new_tokens, stop, watch, self.batch)

    def _reply(self, chat: Chat, row: Row) -> tuple[str, bool]:
        return chat.reply(self.verdicts.text(row.written), row.cut_off)
