"""Which models and settings a function of the workbench uses: the given ones, or a run's."""

from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.names import key
from latentgraph.core.records import Question, Run
from latentgraph.ingest.settings import (
    Settings,
    checked_settings,
    load_models,
    made_by,
    resumed_settings,
)
from latentgraph.methods.entities.questions import read_questions
from latentgraph.model import Loading
from latentgraph.model.model import Model


class Source(Loading, total=False):
    """The model whose states are taken."""

    model: str | Path | Model | None


class Models(Source, total=False):
    """And the one that reads them, if that is another."""

    decoder: str | Path | Model | None
    decoder_revision: str | None


def settings_for(run: Run | None, given: Any) -> Settings:
    """The given settings, with the run's in the place of those that are left out."""
    settings = checked_settings(given)
    if run is None:
        return settings
    if run.method != "import":
        return resumed_settings(run, settings)
    if run.options:
        raise LatentGraphError(f"The run {run.name!r} holds readings of `read`. Name another.")
    if "model" not in settings:
        raise LatentGraphError(f"Give --model: the run {run.name!r} was imported.")
    settings.setdefault("prompts", run.prompts)
    return settings


def models_for(run: Run | None, settings: Settings) -> tuple[Model, Model]:
    """The model and its decoder. Those of a run must have the weights that it was made with."""
    models = load_models(settings)
    if run and run.revision:
        now = made_by(*models)
        for role in ("", "decoder_"):
            for field in (f"{role}revision", f"{role}edited_weights"):
                if vars(run)[field] != now.get(field):
                    raise LatentGraphError(
                        f"The run {run.name!r} was made with other weights: its {field} is "
                        f"{vars(run)[field]}, not {now.get(field)}. Leave the run out, or give "
                        "its own model."
                    )
    return models


def question_for(relation: str, questions: Any) -> Question:
    known = read_questions(questions)
    for question in known:
        if key(question.relation) == key(relation):
            return question
    raise LatentGraphError(
        f"No question asks for {relation!r}. Choose one of "
        f"{', '.join(one.relation for one in known)}, or give --questions."
    )
