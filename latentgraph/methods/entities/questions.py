"""The questions that mentions are asked, the built-in ones or a file's, and the list of kinds."""

import difflib
import random
import tomllib
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.names import key
from latentgraph.core.records import Question

FOLDER = Path(__file__).parent
BUILT_IN, KNOWN_FACTS = FOLDER / "questions.toml", FOLDER / "known_facts.csv"
KINDS = tomllib.loads((FOLDER / "kinds.toml").read_text(encoding="utf-8"))
NO_KIND = "word"  # catches abstract nouns, and makes no fact
# Each set of examples has one of every kind. Their order is mixed, so that it hints at nothing.
KIND_QUESTION = Question("is", "Kind of each thing:", examples=())
MOST_QUESTIONS, MOST_EXAMPLES, LONGEST_TEXT = 200, 60, 200
FORMS = {
    "relation": "text",
    "heading": "text",
    "examples": 'a table of names and answers, such as { Camel = "desert", Trout = "river" }',
    "kinds": "a list of texts",
    "answer_kinds": "a list of texts",
    "cues": "a list of texts",
}


def example_sets(question: Question) -> list[list[tuple[str, str]]]:
    """Two sets. They share no answer, so that an answer which is only copied is not in both."""
    if question == KIND_QUESTION:
        sets = [[(about["names"][n], kind) for kind, about in KINDS.items()] for n in (0, 1)]
        return [random.Random(n).sample(one, len(one)) for n, one in enumerate(sets)]
    answers = list(dict.fromkeys(key(answer) for _, answer in question.examples))
    return [[one for one in question.examples if key(one[1]) in answers[n::2]] for n in (0, 1)]


def calibration_names(question: Question) -> list[str]:
    """Built-in names of the question's kinds, taken from each in turn, and none of its examples."""
    shown = {name for examples in example_sets(question) for name, _ in examples}
    by_kind = [
        [name for name in KINDS[kind]["names"] if name not in shown]
        for kind in question.kinds or KINDS
    ]
    names = [name for name in chain(*zip_longest(*by_kind)) if name]
    if len(names) < 4:  # a user's examples took them
        return [name for about in KINDS.values() for name in about["names"][2:3]]
    return names[: 16 if question.kinds else len(KINDS)]


def kinds_within(kinds: tuple[str, ...]) -> list[bool]:
    """For each of KINDS, whether it is one of these, as an athlete is a person."""
    return [kind in kinds or about.get("within") in kinds for kind, about in KINDS.items()]


def read_questions(path: str | Path | tuple[Question, ...] | None = None) -> tuple[Question, ...]:
    if isinstance(path, tuple):
        return path
    path = path or BUILT_IN
    try:
        content = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise LatentGraphError(f"Cannot read questions from {path}: {error}") from error
    tables = content.pop("question", None)
    if content or not (isinstance(tables, list) and 1 <= len(tables) <= MOST_QUESTIONS):
        raise LatentGraphError(
            f"{path} must hold 1 to {MOST_QUESTIONS} tables headed [[question]], and nothing else."
        )
    questions: dict[str, Question] = {}
    for number, table in enumerate(tables, 1):
        try:
            question = _question(table)
            if questions.setdefault(key(question.relation), question) is not question:
                raise LatentGraphError(f"an earlier one has the relation {question.relation!r}.")
        except LatentGraphError as error:
            raise LatentGraphError(f"{path}, question {number}: {error}") from None
    return tuple(questions.values())


def _question(table: Any) -> Question:
    if not isinstance(table, dict):
        raise LatentGraphError("write it as a table headed [[question]].")
    for name, value in table.items():
        if name not in FORMS:
            raise LatentGraphError(f"there is no key {name!r}. {_choices(name, FORMS)}")
        kind = {"relation": str, "heading": str, "examples": dict}.get(name, list)
        if not isinstance(value, kind):
            raise LatentGraphError(f"{name} must be {FORMS[name]}.")
    for name in ("relation", "heading", "examples"):
        if name not in table:
            raise LatentGraphError(f"it needs the key {name}, which is {FORMS[name]}.")
    question = Question(
        relation=_text(table["relation"]).lower().replace("_", " "),
        heading=_text(table["heading"]),
        examples=tuple((_text(name), _text(one)) for name, one in table["examples"].items()),
        kinds=_kinds(table.get("kinds", [])),
        answer_kinds=_kinds(table.get("answer_kinds", [])),
        cues=tuple(_text(cue).lower() for cue in table.get("cues", [])),
    )
    if question.relation == KIND_QUESTION.relation:
        raise LatentGraphError("the relation 'is' is kept for kinds. Choose another name.")
    if len(question.examples) > MOST_EXAMPLES or min(map(len, example_sets(question))) < 2:
        raise LatentGraphError(
            f"it needs 4 to {MOST_EXAMPLES} examples, with answers so varied that they make two "
            "sets of at least two that share no answer."
        )
    return question


def _text(value: Any) -> str:
    if not (isinstance(value, str) and key(value) and len(value) <= LONGEST_TEXT):
        raise LatentGraphError(
            f"{value!r:.60} must be text in quotes, of 1 to {LONGEST_TEXT} characters."
        )
    return " ".join(value.split())


def _kinds(values: list[Any]) -> tuple[str, ...]:
    kinds = tuple(_text(value).lower().replace("organisation", "organization") for value in values)
    for kind in kinds:
        if kind not in KINDS:
            raise LatentGraphError(f"there is no kind {kind!r}. {_choices(kind, KINDS)}")
    return kinds


def _choices(word: str, known: dict[str, Any]) -> str:
    close = difflib.get_close_matches(word.lower(), known, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known)}."
