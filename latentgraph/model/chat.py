"""A prompt in the model's own chat template, as tokens that know their place in the text."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Prompt
from latentgraph.model.model import Model

SLOT = "\ue000"  # a private-use character, standing where the last user turn's text goes
# Some templates insert today's date, but a run must not depend on the day.
TODAY, DATE = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)"""), datetime(2024, 7, 26)

Span = tuple[int, int]


@dataclass(frozen=True)
class Encoded:
    prefix: tuple[int, ...]  # the tokens before the text
    tokens: list[int]  # the text's tokens, then the rest of the template
    spans: list[Span]  # for each of the text's tokens, its characters in the text


class Chat:
    """A prompt whose last user turn is left open for a text."""

    def __init__(self, model: Model, prompt: Prompt) -> None:
        self.tokenizer, self.prompt = model.tokenizer, prompt
        check_chats(model.name, self.tokenizer)
        self.head, self.tail = self._frame(model.name)
        self.stop = self._stop_tokens(model.network.generation_config.eos_token_id)

    def encode(self, text: str) -> Encoded:
        ids, spans = self._tokenize(text)
        start, end = len(self.head), len(self.head) + len(text)
        first = next(index for index, span in enumerate(spans) if span[1] > start)
        inside = [(max(a, start) - start, min(b, end) - start) for a, b in spans[first:] if a < end]
        return Encoded(tuple(ids[:first]), ids[first:], inside)

    def parts(self, text: str) -> list[str]:
        """For each token of the whole prompt: system, example N, claim or template."""
        pieces = [("system", self.prompt.system)] + [
            (f"example {number}", piece)
            for number, example in enumerate(self.prompt.examples, 1)
            for piece in (example.claim, example.answer)
        ]
        places, end = [("claim", len(self.head), len(self.head) + len(text))], 0
        for part, piece in pieces:
            if (start := self.head.find(piece.strip(), end)) >= 0:
                end = start + len(piece.strip())
                places.append((part, start, end))
        return [
            next((part for part, start, end in places if a < end and b > start), "template")
            for a, b in self._tokenize(text)[1]
        ]

    def _tokenize(self, text: str) -> tuple[list[int], list[Span]]:
        """The template's special tokens are special; the same characters in the text are text."""
        whole = self.head + text + self.tail
        ids, spans = _tokens(self.tokenizer, whole)
        start, end = len(self.head), len(self.head) + len(text)
        added = self.tokenizer.backend_tokenizer.get_added_tokens_decoder()
        marks = [index for index, token in enumerate(ids) if token in added]
        inside = [i for i in marks if spans[i][1] > start and spans[i][0] < end]
        if any(added[ids[index]].special for index in inside):
            # Text between two added tokens is tokenised on its own, so only that part is redone.
            first = max((index + 1 for index in marks if index < inside[0]), default=0)
            last = min((index for index in marks if index > inside[-1]), default=len(ids))
            left = spans[first - 1][1] if first else 0
            right = spans[last][0] if last < len(ids) else len(whole)
            ids[first:last], plain = _tokens(self.tokenizer, whole[left:right], as_text=True)
            spans[first:last] = [(left + a, left + b) for a, b in plain]
        return ids, spans

    def _frame(self, name: str) -> tuple[str, str]:
        system, examples = self.prompt.system, self.prompt.examples
        turns = [text for example in examples for text in (example.claim, example.answer)] + [SLOT]
        folded = [f"{system}\n\n{turns[0]}", *turns[1:]]
        # Some templates reject a system turn, and some drop it without a word.
        for rendered in (self._render(system, turns), self._render("", folded)):
            if rendered.count(SLOT) == 1 and all(t.strip() in rendered for t in [system, *turns]):
                head, tail = rendered.split(SLOT)
                return head, tail
        raise LatentGraphError(f"{name}'s chat template rejects or alters the prompt's turns.")

    def _render(self, system: str, turns: list[str], reply: bool = True) -> str:
        messages = [{"role": "system", "content": system}] if system else []
        messages += [
            {"role": "assistant" if index % 2 else "user", "content": text}
            for index, text in enumerate(turns)
        ]
        template = self.tokenizer.get_chat_template()
        try:
            return self.tokenizer.apply_chat_template(
                messages,
                chat_template=TODAY.sub(lambda call: repr(DATE.strftime(call[2])), template),
                tokenize=False,
                add_generation_prompt=reply,
                enable_thinking=False,
            )
        except TemplateError:
            return ""

    def _stop_tokens(self, configured: int | list[int] | None) -> set[int]:
        """The model's end tokens, and the one with which its template closes a reply."""
        after = self._render("", ["Hello", SLOT], reply=False).partition(SLOT)[2].strip()
        added = self.tokenizer.added_tokens_decoder
        closing = [token for token in _tokens(self.tokenizer, after)[0][:1] if token in added]
        ends = configured if isinstance(configured, list) else [configured]
        return {t for t in [*ends, *closing, self.tokenizer.eos_token_id] if t is not None}


def check_chats(name: str, tokenizer: Any) -> None:
    if not tokenizer.chat_template:
        raise LatentGraphError(
            f"{name} has no chat template, so it is probably a base model. "
            "Use its instruction-tuned version."
        )
    if not tokenizer.is_fast:
        raise LatentGraphError(f"{name}'s tokenizer cannot say where its tokens lie.")


def _tokens(tokenizer: Any, text: str, as_text: bool = False) -> tuple[list[int], list[Span]]:
    # The template writes any BOS itself.
    encoding = tokenizer(
        text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=as_text
    )
    return encoding.input_ids, encoding.offset_mapping
