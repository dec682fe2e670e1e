"""Prompt files, layer choices, and text on its way to terminals and spreadsheets."""

import csv
import io
import json

import pandas as pd
import pytest

from latentgraph.cli.output import print_table
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import parse_layers
from latentgraph.methods.prompts import read_prompts


@pytest.mark.shared_data
def test_the_default_prompts_are_the_papers(shared):
    paper = (shared.parent / "reference" / "unveiling-llms.txt").read_text(encoding="utf-8")
    for typeset, plain in {"$\\wedge$": "∧", "$\\lnot$": "¬", "\N{NO-BREAK SPACE}": " "}.items():
        paper = paper.replace(typeset, plain)
    prompts = read_prompts()
    for prompt, last in ((prompts.source, "$INPUT"), (prompts.target, prompts.placeholder)):
        turns = "".join(f"{e.claim} [/INST] {e.answer} </s><s>[INST] " for e in prompt.examples)
        assert f"<s>[INST] <<SYS>>\n{prompt.system}\n<</SYS>>\n\n{turns}{last} [/INST]" in paper


def test_a_prompt_file_replaces_only_what_it_names(tmp_path):
    (tmp_path / "p.toml").write_bytes(b'\xef\xbb\xbf[target]\r\nsystem = "Be brief."\r\n')
    mine, paper = read_prompts(tmp_path / "p.toml"), read_prompts()
    assert mine.target.system == "Be brief."
    assert (mine.source, mine.target.examples) == (paper.source, paper.target.examples)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[targte]", "key 'targte'"),
        ("[target]\nexample = []", "key 'example'"),
        ("target = 3", "must be a dict"),
        ("[[target.examples]]\nclaim = 'a'", "claim and answer"),
        ("placeholder = ' '", "placeholder"),
        ("[target", "Cannot read"),
    ],
)
def test_a_mistake_in_a_prompt_file_is_named(tmp_path, text, message):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(LatentGraphError, match=message):
        read_prompts(tmp_path / "p.toml")


def test_layer_choices():
    assert parse_layers("16, 0 - 2,1") == parse_layers([2, 16, 0, 1]) == (0, 1, 2, 16)
    for bad in ("", "3-1", "-1", "a", "1,,2", "0-99999999", []):
        with pytest.raises(LatentGraphError):
            parse_layers(bad)


def test_text_stays_text(capsys):
    names = ["=1+1", "@SUM(A1)", "-5", "\x1b[2J[red]x", 'a,"b"\nc', None]
    table = pd.DataFrame({"name": names, "n": pd.array([1, None, -3, 4, 5, 6], dtype="Int64")})
    cells = list(csv.reader(io.StringIO(tables.to_csv(table))))[1:]
    assert [row[0] for row in cells] == ["'=1+1", "'@SUM(A1)", "-5", *names[3:5], ""]
    assert [row[1] for row in cells] == ["1", "", "-3", "4", "5", "6"]
    assert [row["name"] for row in json.loads(tables.to_json(table))] == names
    print_table(table)
    assert "\\x1b[2J[red]x" in capsys.readouterr().out
