"""What all commands share."""

import json

import pandas as pd
import pytest
import typer

from latentgraph.cli import app
from latentgraph.cli.output import print_table
from latentgraph.truth.question import LABELS, read_question


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


def test_no_option_drops_a_value(cli):
    for command in commands(typer.main.get_command(app)):
        for option in command.params:
            if option.param_type_name == "option" and not (option.multiple or option.is_flag):
                words = [option.opts[0], *["1"] * option.nargs] * 2
                with pytest.raises(Exception, match=f"Give {option.opts[0]} only once"):
                    command.make_context(command.name, words)
    ran = cli("query", "facts", "--claim", "a", "--claim=b")
    assert (ran.code, "--claim only once" in ran.stderr) == (2, True)


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_terminal_gets_no_control_characters(format, capsys, monkeypatch):
    text = "\x1b[2J\x9b\rx"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_table(pd.DataFrame({text: [text]}), format)
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable()
    assert json.loads(printed) == [{text: text}] if format == "json" else "\\x1b[2J" in printed


def test_a_prompt_without_the_slot_is_a_path(tmp_path):
    (tmp_path / "p.txt").write_text("So? {statement} Answer:\n")
    for prompt in (str(tmp_path / "p.txt"), "So? {statement} Answer:"):
        assert read_question(prompt, LABELS, "logit").prompt == "So? {statement} Answer:"
