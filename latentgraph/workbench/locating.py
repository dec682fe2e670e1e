"""`locate`: which token of a text holds an answer, at which layer.

Each state is standardised and pinned in a question, as the method `entities` does with a
mention's. Beside that stands the logit lens, which shows only what the model is about to write.
"""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice
from latentgraph.core.records import DEFAULT_CONFIDENCE
from latentgraph.facts.forms import occurs, plain_words
from latentgraph.files.claims import clean_text
from latentgraph.ingest.settings import load_models, made_by
from latentgraph.methods.entities.asking import Asker
from latentgraph.methods.entities.prompts import BEFORE_A_CLAIM, row_after
from latentgraph.model.lens import lens_ranks
from latentgraph.store import Address
from latentgraph.truth.saving import Keeper, digest
from latentgraph.workbench.capturing import in_a_statement
from latentgraph.workbench.settings import Models, question_for, settings_for

MOST_TOKENS = 200


def locate(
    text: str,
    *,
    question: str,
    answer: str,
    layers: LayerChoice | None = None,
    questions: str | Path | None = None,
    name: str | None = None,
    store: Address = None,
    **models: Unpack[Models],
) -> pd.DataFrame:
    """Maps which token of a text holds an answer, at which layer.

    Args:
        text: The text. It is read after "Statement:", as the method `entities` reads a claim.
        question: A relation that `entities` asks for, such as "country".
        answer: The answer to look for, spelt as the question's examples are.
        layers: Such as "0-8,16", or a list. Default: all.
        questions: A TOML file of questions, in place of the built-in ones.
        name: The stored result's name. Default: made from its settings.
        store: The store's folder or neo4j:// address.
        **models: `model` and `decoder`, each a name, a folder or what `load_model` gave, with
            `revision`, `decoder_revision`, `device`, `dtype` and `trust_remote_code`.

    Returns:
        For each `layer`, `position` and `token`: the answer's `confidence`, and the `lens_rank`
        of its first token, from 1. `attrs` has the result's name and notes.

    Example:
        >>> latentgraph.locate("Kyoto is old", question="country", answer="Japan", model=model)
    """
    if not answer.strip():
        raise LatentGraphError("The answer is empty.")
    text, answer, asked = clean_text(text), clean_text(answer), question_for(question, questions)
    keeper = Keeper("locate", name, store)
    model, decoder = load_models(settings_for(None, models))
    chosen = list(model.layers(layers))
    settings = {"text": text, "question": asked.relation, "answer": answer, "layers": chosen}
    settings["questions"] = digest(vars(asked))
    if decoder is not model:
        settings |= made_by(model, decoder)
    keeper.start(model, f"{answer} as the {asked.relation}, in “{text}”", settings)

    found = in_a_statement(model, text)
    count = len(found.tokens)
    if count > MOST_TOKENS:
        raise LatentGraphError(f"The text has {count} tokens, and the limit is {MOST_TOKENS}.")
    states: Tensor = found.vectors[chosen].flatten(0, 1)
    table = pd.DataFrame(
        {
            "layer": np.repeat(chosen, count),
            "position": [*range(count)] * len(chosen),
            "token": found.tokens * len(chosen),
        }
    )
    asker = Asker(decoder, source=model)
    directions = asker.calibrations[asked].standardised(states, table["layer"].tolist())
    table["confidence"] = torch.exp(asker.log_confidences(asked, answer, directions)).tolist()
    row, spans = row_after(model.tokenizer, BEFORE_A_CLAIM, answer)
    # Before a number, the space is a token of its own.
    first_token = next(token for token, (_, end) in zip(row.tokens, spans, strict=True) if end)
    table["lens_rank"] = lens_ranks(model, states, first_token)
    return keeper.keep(table, _notes(table, text, answer, model.tokenizer.decode([first_token])))


def _notes(table: pd.DataFrame, text: str, answer: str, first_token: str) -> list[str]:
    def place(row: pd.Series) -> str:
        return f"{row['token'].strip()!r} (position {row['position']}) at layer {row['layer']}"

    best, lens = table.loc[table["confidence"].idxmax()], table.loc[table["lens_rank"].idxmin()]
    notes = [
        f"{answer} is read best from {place(best)}, with confidence {best['confidence']:.2f}. "
        f"The logit lens ranks {first_token!r} best, at {lens['lens_rank']:,}, for {place(lens)}."
    ]
    if best["confidence"] < DEFAULT_CONFIDENCE:
        notes.append(
            f"No state reaches {DEFAULT_CONFIDENCE}, from which `entities` makes a fact. That does "
            "not show that the model lacks it: `latentgraph validate` tells how well it is read."
        )
    if occurs(answer, plain_words(text)):
        notes.append(f"The text itself has {answer}, so from there on a state may merely copy it.")
    return notes
