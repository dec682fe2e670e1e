"""The public functions' signatures, docstrings and check of arguments."""

import ast
import inspect
import pickle
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import torch

import latentgraph
from latentgraph import Claim, LatentGraphError
from latentgraph.core.arguments import checked
from latentgraph.files.claims import Claims
from latentgraph.truth.sets import Sources

FUNCTIONS = [name for name in latentgraph.__all__ if name.islower()]


def test_type_checkers_see_the_names_that_python_finds():
    nodes = ast.walk(ast.parse(inspect.getsource(latentgraph)))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    seen = {one.asname: node.module for node in imports for one in node.names if one.asname}
    assert seen == {name: f"latentgraph.{home}" for name, home in latentgraph._HOMES.items()}


def test_the_package_and_its_help_import_nothing_heavy():
    code = "import sys, latentgraph.cli; print({'torch', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_refuses_a_wrong_type(name):
    function = getattr(latentgraph, name)
    parameters = inspect.signature(function).parameters.values()
    named = [one for one in parameters if one.kind is not one.VAR_KEYWORD]
    required = {one.name: object() for one in named if one.default is one.empty}
    for one in named:
        if one.annotation is not Any:
            with pytest.raises(LatentGraphError, match=f"argument {one.name} must be"):
                function(**{one.name: object()} | required)
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("name", "args", "keywords", "message"),
    [
        ("query", ["facts"], {"clam": "x"}, "no keyword 'clam'. Did you mean 'claim'?"),
        ("ingest_claims", [["A b"]], {"layer": 1}, "Did you mean 'layers'?"),
        ("ingest_claims", [["A b"]], {"token_set": "word"}, "Did you mean 'words'?"),
        ("demo", [], {"controls": "2"}, "controls must be a whole number"),
        ("serve", [], {"model": 3}, "model must be text or a Path or a Model"),
        ("probe", [], {"devise": "cpu"}, "Did you mean 'device'?"),
        ("probe", [{"mine": ["A b"]}], {}, "but holds 'A b'"),
        ("submit", [pd.DataFrame({"claim": ["A b"]})], {}, "not a value of type DataFrame"),
        ("submit", [{"A b": True}], {}, "claims must be"),
        ("show", [], {}, "missing a required argument: 'claim'"),
        ("show", ["A b", "a.db"], {}, "show(claim, store=, run=, prior_apart=): too many"),
    ],
)
def test_a_wrong_call_is_named(name, args, keywords, message):
    with pytest.raises(LatentGraphError, match=re.escape(message)):
        getattr(latentgraph, name)(*args, **keywords)


@pytest.mark.parametrize(
    ("hint", "given", "passed"),
    [
        (int | None, np.int64(3), 3),
        (float, np.float32(0.5), 0.5),
        (str | float, 3, 3.0),
        (bool, np.True_, True),
        (str, np.str_("a"), "a"),
        (str | None, Path("a"), "a"),
        (str | None, torch.device("cpu"), "cpu"),
        (str | Path, Path("a"), Path("a")),
        (str | Iterable[int], np.arange(2), [0, 1]),
        (Claims, pd.Series(["A b"], index=[7]), ["A b"]),
        (Claims, iter(["A b", Claim("C d")]), ["A b", Claim("C d")]),
        (Sources, iter([Path("a"), "b"]), [Path("a"), "b"]),
        (Sources, {"a": iter([Claim("C d")])}, {"a": [Claim("C d")]}),
        (Iterable[tuple[str, str]], np.array([["a", "b"]]), [("a", "b")]),
    ],
)
def test_what_stands_for_a_value_is_taken(hint, given, passed):
    def function(value: hint):
        return value

    assert repr(checked(function)(given)) == repr(passed)
