"""The source and target prompts: the paper's, or a TOML file's in their place."""

import tomllib
from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Example, Prompt, Prompts

PAPER = Path(__file__).with_name("prompts.toml")


def read_prompts(path: str | Path | Prompts | None = None) -> Prompts:
    """Whatever the file leaves out stays as in the paper."""
    if isinstance(path, Prompts):
        return path
    paper, path = _load(PAPER), path or PAPER
    merged = paper | _table(_load(path), paper, f"{path}")
    source, target = (
        _prompt(paper[name] | _table(merged[name], paper[name], f"{path}: [{name}]"), path)
        for name in ("source", "target")
    )
    if not merged["placeholder"].strip():
        raise LatentGraphError(f"{path}: the placeholder is empty.")
    return Prompts(source, target, merged["placeholder"])


def _load(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise LatentGraphError(f"Cannot read prompts from {path}: {error}") from error


def _table(table: dict[str, Any], model: dict[str, Any], where: str) -> dict[str, Any]:
    """Checks keys and types against the paper's file, so that a misspelt key is not ignored."""
    for key, value in table.items():
        if key not in model:
            raise LatentGraphError(f"{where} has the key {key!r}; use {', '.join(model)}.")
        if not isinstance(value, type(model[key])):
            raise LatentGraphError(f"{where}: {key!r} must be a {type(model[key]).__name__}.")
    return table


def _prompt(table: dict[str, Any], path: str | Path) -> Prompt:
    for example in table["examples"]:
        types = isinstance(example, dict) and {key: type(text) for key, text in example.items()}
        if types != {"claim": str, "answer": str}:
            raise LatentGraphError(f"{path}: each example needs two strings, claim and answer.")
    return Prompt(table["system"], tuple(Example(**example) for example in table["examples"]))
