"""`read`: what a model writes when vectors stand in the place of a prompt's placeholders."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.core.records import (
    DEFAULT_CONFIDENCE,
    Claim,
    Curve,
    Decoded,
    Output,
    Prompt,
    Prompts,
    Question,
    Run,
)
from latentgraph.facts.curves import with_texts
from latentgraph.files.claims import clean_text
from latentgraph.ingest.imports import import_decoded
from latentgraph.ingest.settings import library_versions, made_by
from latentgraph.methods.entities.asking import PLACEHOLDER, Answers, Asker
from latentgraph.methods.paper import Paper
from latentgraph.methods.prompts import read_prompts
from latentgraph.methods.writing import Target, check_target_layer
from latentgraph.model.chat import end_tokens, prompt_format
from latentgraph.model.decoding.cohort import Patch, Row
from latentgraph.model.decoding.decoder import decode
from latentgraph.model.model import Model
from latentgraph.model.plain_text import encode
from latentgraph.store import Address, connect
from latentgraph.store.runs import load_run
from latentgraph.workbench.capturing import SLOT
from latentgraph.workbench.settings import Models, models_for, question_for, settings_for

OWN_PROMPT_TOKENS = 20
NO_PROMPTS = Prompts(Prompt("", ()), Prompt("", ()), PLACEHOLDER)


def read(
    vectors: Tensor | np.ndarray,
    *,
    prompt: str | None = None,
    question: str | None = None,
    layers: int | LayerChoice | None = None,
    direction: bool = False,
    target_layer: int | None = None,
    max_new_tokens: int | None = None,
    prompts: str | Path | None = None,
    questions: str | Path | None = None,
    run: str | None = None,
    into: str | None = None,
    claim: str | Iterable[str] | None = None,
    store: Address = None,
    **models: Unpack[Models],
) -> pd.DataFrame:
    """Reads any vectors: states, an SAE's features, a steering direction.

    Args:
        vectors: [hidden] or [rows, hidden]; for several placeholders, [rows, placeholders, hidden].
        prompt: Plain text with {x} for each placeholder. Default: the target prompt.
        question: In place of a prompt, a relation that `entities` asks for, such as "country".
        layers: The layer that each row comes from, or one for all. A question and `into` need
            it. Default: 0 to L, if there are L + 1 rows.
        direction: Under a question, the rows are differences or features, and not whole states.
        target_layer: The layer of the prompt that is patched. Default: 0.
        max_new_tokens: The longest reading. Default: 100, or 20 under your own prompt.
        prompts, questions: TOML files, in place of the built-in ones.
        run: Use this run's model, prompts, questions and settings.
        into: Store the readings as the run of this name, for queries and figures.
        claim: What to store them under: one text for all rows, or one for each.
        store: The store's folder or neo4j:// address.
        **models: `model` and `decoder`, each a name, a folder or what `load_model` gave, with
            `revision`, `decoder_revision`, `device`, `dtype` and `trust_remote_code`.

    Returns:
        A row for each, with its `text`, its `layer` where that is known, and `cut_off` and
        `p_true`, or under a question `confidence`.

    Example:
        >>> latentgraph.read(vectors, model=model, prompt="Syria: a country. {x}:", target_layer=2)
    """
    patching = {"target_layer": target_layer, "max_new_tokens": max_new_tokens}
    _check_choices(prompt, question, prompts, questions, direction, patching)
    if (into is None) != (claim is None):
        raise LatentGraphError("To store readings, give both into= and claim=.")
    stored = None if run is None else load_run(connect(store), run)
    if stored and stored.questions and prompt is None and question is None:
        raise LatentGraphError(f"The run {stored.name!r} reads by questions. Give question=.")
    files = {"prompts": prompts, "questions": questions}
    settings: Any = settings_for(stored, {**models, **patching, **files})
    asked = None if question is None else question_for(question, settings.get("questions"))
    model, decoder = models_for(stored, settings)
    rows = _as_rows(vectors, model)
    needed = into is not None or bool(asked and not direction)
    from_layers = _layers(layers, len(rows), model, needed)
    places = from_layers or [0] * len(rows)
    claims = None if claim is None else _claims(claim, places)

    made: dict[str, Any] = {"prompts": NO_PROMPTS}
    answers: list[Answers] = []
    if asked:
        subjects = [one.text for one in claims] if claims else [""] * len(rows)
        asker = Asker(decoder, source=model)
        answers = _answers(asker, asked, subjects, rows, None if direction else places)
        table = pd.DataFrame(map(_best, answers), columns=["text", "confidence"])
        outputs = [Output(layer, "") for layer in places]
        threshold = settings.get("min_confidence", DEFAULT_CONFIDENCE)
        made |= {"questions": (asked,), "min_confidence": threshold}
        made["options"] = {"question": asked.relation, "direction": direction}
    else:
        decoder.fingerprint()  # drops the cached prefixes if the weights were edited
        usual = Paper.settings | ({} if prompt is None else {"max_new_tokens": OWN_PROMPT_TOKENS})
        made |= {name: settings.get(name, usual[name]) for name in patching}
        new_tokens, layer = made["max_new_tokens"], made["target_layer"]
        if prompt is None:
            made["prompts"] = read_prompts(settings.get("prompts"))
            made["prompt_format"] = prompt_format(decoder)
            outputs = _under_target(Target(decoder, made["prompts"], new_tokens, layer), rows)
        else:
            made["options"] = {"prompt": prompt}
            outputs = _under_own_prompt(decoder, prompt, rows, layer, new_tokens)
        outputs = [replace(one, layer=place) for one, place in zip(outputs, places, strict=True)]
        table = pd.DataFrame(map(vars, outputs))[["text", "cut_off", "p_true"]]
        table = table.astype({"p_true": float})
    if into is not None and claims:
        made |= made_by(model, decoder) | {"depth": model.depth, "versions": library_versions()}
        _store(store, Run(into, method="import", **made), claims, outputs, answers)
    if from_layers:
        table.insert(0, "layer", from_layers)
    return table


def _check_choices(
    prompt: Any, question: Any, prompts: Any, questions: Any, direction: bool, patching: dict
) -> None:
    """An argument that would be ignored is refused."""
    if question is None:
        way, unused = "without a question", {"questions": questions, "direction": direction or None}
        if prompt is not None and prompts is not None:
            raise LatentGraphError("Give either prompt= or prompts=.")
    else:
        way, unused = "to a question", {"prompt": prompt, "prompts": prompts, **patching}
    for name, value in unused.items():
        if value is not None:
            raise LatentGraphError(f"{name}= does not apply {way}.")


def _as_rows(vectors: Tensor | np.ndarray, model: Model) -> Tensor:
    """[rows, placeholders, hidden]"""
    if isinstance(vectors, np.ndarray):
        if vectors.dtype.kind not in "fiu":
            raise LatentGraphError(f"The vectors must be numbers, not {vectors.dtype}.")
        vectors = torch.from_numpy(vectors.astype(np.float32))
    rows, hidden = vectors.detach().float().cpu(), model.config.hidden_size
    if rows.shape[-1:] != (hidden,) or rows.ndim > 3 or not rows.numel():
        raise LatentGraphError(
            f"The vectors must be [rows, {hidden}] for {model.name}, not {list(rows.shape)}."
        )
    if not rows.isfinite().all():
        raise LatentGraphError("The vectors hold a NaN or an infinite number.")
    return rows if rows.ndim == 3 else rows.reshape(-1, 1, hidden)


def _layers(given: int | LayerChoice | None, rows: int, model: Model, needed: bool) -> list[int]:
    """For each row, in the given order. Empty where they are neither given nor needed."""
    if given is None:
        if needed and rows != model.depth + 1:
            raise LatentGraphError(
                "Say which layer each row comes from, with layers=. To put a question to a "
                "difference or a feature, give direction=True."
            )
        return list(model.layers()) if needed else []
    parts = given.split(",") if isinstance(given, str) else given
    listed = [given] * rows if isinstance(parts, int) else parts
    layers = [layer for part in listed for layer in model.layers(parse_layers(str(part)))]
    if len(layers) != rows:
        raise LatentGraphError(f"There are {rows} rows and {len(layers)} layers.")
    return layers


def _claims(given: str | Iterable[str], layers: list[int]) -> list[Claim]:
    texts = [given] * len(layers) if isinstance(given, str) else given
    claims = [Claim(clean_text(text)) for text in texts]
    if len(claims) != len(layers):
        raise LatentGraphError(f"There are {len(layers)} rows and {len(claims)} claims.")
    if len(set(zip(claims, layers, strict=True))) < len(claims):
        raise LatentGraphError("A claim has one reading a layer. Give each row a claim of its own.")
    return claims


def _under_target(target: Target, vectors: Tensor) -> list[Output]:
    rows = target.rows(vectors)
    list(target.decode(rows, batch=None))
    return [target.output(row, 0, "reading") for row in rows]


def _under_own_prompt(
    model: Model, prompt: str, vectors: Tensor, layer: int, new_tokens: int
) -> list[Output]:
    check_target_layer(model, layer)
    if prompt.count(SLOT) != vectors.shape[1]:
        raise LatentGraphError(
            f"The prompt needs {SLOT} once for each of a row's vectors: {vectors.shape[1]}, "
            f"not {prompt.count(SLOT)}."
        )
    pieces = prompt.split(SLOT)
    text = PLACEHOLDER.join(pieces)
    [(tokens, spans)] = encode(model.tokenizer, [text])
    starts = [len(PLACEHOLDER.join(pieces[:count])) for count in range(1, len(pieces))]
    places = [next(n for n, (_, end) in enumerate(spans) if end > start) for start in starts]
    for place in places:
        if (token := text[slice(*spans[place])].strip()) != PLACEHOLDER:
            raise LatentGraphError(
                f"The placeholder runs into its neighbours, as the token {token!r}. Set {SLOT} "
                "apart with a space."
            )
    first, positions = places[0], [place - places[0] for place in places]
    rows = [Row(tokens[:first], tokens[first:], Patch(layer, positions, one)) for one in vectors]
    list(decode(model, rows, new_tokens, end_tokens(model)))
    texts = (model.tokenizer.decode(r.written, clean_up_tokenization_spaces=False) for r in rows)
    return [Output(0, text, cut_off=row.cut_off) for text, row in zip(texts, rows, strict=True)]


def _answers(
    asker: Asker, question: Question, subjects: list[str], rows: Tensor, layers: list[int] | None
) -> list[Answers]:
    """For each row, its likely answers. With no layers, the rows are directions already."""
    if rows.shape[1] != 1:
        raise LatentGraphError("A question has one placeholder, so give [rows, hidden].")
    if layers is None:  # a standardised state has a length of about 1
        directions = torch.nn.functional.normalize(rows[:, 0], dim=-1)
    else:
        directions = asker.calibrations[question].standardised(rows[:, 0], layers)
    pairs = zip(subjects, directions, strict=True)
    return asker.answers([asker.pinned(question, subject, one[None]) for subject, one in pairs])


def _best(answers: Answers) -> tuple[str, float]:
    best = max(answers, key=answers.__getitem__, default=None)
    return ("", np.nan) if best is None else (best, answers[best][0])


def _store(
    store: Address, run: Run, claims: list[Claim], outputs: list[Output], answers: list[Answers]
) -> None:
    rows_of: dict[Claim, list[int]] = defaultdict(list)
    for row in sorted(range(len(claims)), key=lambda row: outputs[row].layer):
        rows_of[claims[row]].append(row)

    def decoded(claim: Claim, rows: list[int]) -> Decoded:
        own = tuple(outputs[row] for row in rows)
        if not (run.questions and run.min_confidence):
            return Decoded(claim, own)
        curves = []
        for answer in dict.fromkeys(answer for row in rows for answer in answers[row]):
            found = {outputs[r].layer: answers[r][answer][0] for r in rows if answer in answers[r]}
            confidences = tuple(round(value, 4) for value in found.values())
            curves.append(
                Curve(claim.text, run.questions[0].relation, answer, (*found,), confidences)
            )
        return with_texts(Decoded(claim, own, curves=tuple(curves)), run.min_confidence)

    import_decoded(connect(store, create=True), run, [decoded(*one) for one in rows_of.items()])
