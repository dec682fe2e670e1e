"""Text with no chat template, as tokens."""

from typing import Any

from latentgraph.core.errors import LatentGraphError


def encode(tokenizer: Any, texts: list[str]) -> list[tuple[tuple[int, ...], list[tuple[int, int]]]]:
    """Tokens and their spans, with the tokenizer's own BOS and without any EOS that it adds.

    A special token's name in a text stays text.
    """
    if not tokenizer.is_fast:
        raise LatentGraphError("The model's tokenizer cannot say where its tokens lie.")
    found = tokenizer(texts, return_offsets_mapping=True, split_special_tokens=True)
    encoded = []
    for text, tokens, spans in zip(texts, found.input_ids, found.offset_mapping, strict=True):
        length = max((count for count, (a, b) in enumerate(spans, 1) if b > a), default=0)
        if not length:
            raise LatentGraphError(f"The model's tokenizer makes no token of {text!r}.")
        encoded.append((tuple(tokens[:length]), spans[:length]))
    return encoded
