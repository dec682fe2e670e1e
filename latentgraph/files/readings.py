"""Readings made elsewhere, from a table with a row for each claim and layer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim, Decoded, Output
from latentgraph.files.claims import claims_from, clean_text
from latentgraph.files.gold import read_label
from latentgraph.files.rows import at_row, is_blank, read_rows, written

MOST_CHARACTERS = 100_000
LAYERS = range(1000)
ANSWER_UNPLACED = LAYERS[-1]


def read_outputs(path: Path) -> list[Decoded]:
    claims: dict[Claim, None] = {}
    outputs: dict[str, dict[int, Output]] = {}
    for row in read_rows(path, ["claim"]):
        with at_row(path, row.number):
            claim, output = _claim(row.values), _output(row.values)
            claims[claim] = None
            known = outputs.setdefault(claim.text, {})
            if known.setdefault(output.layer, output) != output:
                raise LatentGraphError(
                    "An earlier row has another text for this claim and layer. "
                    "Give each model's readings a file and a run of their own."
                )
            check_output(output)
    if not outputs:
        raise LatentGraphError(f"{path} holds no readings.")
    answer_layer = _answer_layer([output for own in outputs.values() for output in own.values()])
    return [
        Decoded(claim, _placed(path, claim, outputs[claim.text], answer_layer))
        for claim in claims_from(claims)
    ]


def check_output(output: Output) -> None:
    if output.layer not in LAYERS:
        raise LatentGraphError(f"The layer must be 0 to {LAYERS[-1]}, not {output.layer}.")
    if len(output.text) > MOST_CHARACTERS:
        raise LatentGraphError(f"The text is longer than {MOST_CHARACTERS:,} characters.")
    if re.search("[\ud800-\udfff]", output.text):
        raise LatentGraphError("The text holds half a character (a lone surrogate). Remove it.")
    if output.p_true is not None and not 0 <= output.p_true <= 1:
        raise LatentGraphError(f"p_true must be from 0 to 1, not {output.p_true}.")


def check_order(outputs: Sequence[Output]) -> None:
    layers = [output.layer for output in outputs]
    if layers != sorted(set(layers)) or any(output.kind == "answer" for output in outputs[:-1]):
        raise LatentGraphError("A claim has each layer once, rising, and one answer after them.")


def _claim(values: dict[str, Any]) -> Claim:
    """`label` is not read: in a table of readings it is the model's, not the gold one."""
    if missing := [name for name in ("claim", "text") if name not in values]:
        raise LatentGraphError(f"No {missing[0]!r}. Each row needs a claim, a layer and a text.")
    gold = values.get("gold")
    source_id = written(values.get("sourceid"))
    return Claim(clean_text(values["claim"]), read_label(gold), source_id, written(gold))


def _output(values: dict[str, Any]) -> Output:
    kind, text = (written(values.get("kind")) or "reading").lower(), values["text"]
    if kind not in ("reading", "answer"):
        raise LatentGraphError(f"The kind must be reading or answer, not {kind[:40]!r}.")
    if isinstance(text, list | dict):
        raise LatentGraphError("The text must be one string, as the model wrote it.")
    layer = written(values.get("layer")) or (str(ANSWER_UNPLACED) if kind == "answer" else "")
    if not (whole := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", layer)):
        raise LatentGraphError(f"The layer must be a whole number from 0, not {layer[:40]!r}.")
    return Output(
        int(whole[1]),
        text if isinstance(text, str) else written(text) or "",
        "answer" if kind == "answer" else "reading",
        _cut_off(values.get("cutoff")),
        _probability(values.get("ptrue")),
    )


def _cut_off(value: Any) -> bool:
    try:
        return bool(read_label(value))
    except LatentGraphError:
        raise LatentGraphError(f"cut_off must be true or false, not {value!r:.40}.") from None


def _probability(value: Any) -> float | None:
    try:
        return None if is_blank(value) else float(str(value).replace(",", "."))
    except ValueError:
        raise LatentGraphError(f"p_true must be a number, not {value!r:.40}.") from None


def _answer_layer(outputs: list[Output]) -> int:
    """Where the other answers are, else after the last reading."""
    placed = (output for output in outputs if output.layer != ANSWER_UNPLACED)
    return max((output.layer + (output.kind == "reading") for output in placed), default=1)


def _placed(path: Path, claim: Claim, outputs: dict[int, Output], layer: int) -> tuple[Output, ...]:
    placed = tuple(
        replace(output, layer=layer) if (at, output.kind) == (ANSWER_UNPLACED, "answer") else output
        for at, output in sorted(outputs.items())
    )
    try:
        check_order(placed)
    except LatentGraphError as error:
        raise LatentGraphError(f"{path}, claim {claim.text!r}: {error}") from None
    return placed
