"""`--help` leaves nothing unexplained."""

import re
from pathlib import Path

import click
import pytest

from alf_tui import cli
from alf_tui.cli import _commands
from alf_tui.errors import Exit


def helped(*words):
    parser = _commands.choose([*words, "--help"])
    ctx = click.Context(parser, info_name="alf-tui")
    if words:
        ctx = click.Context(parser.get_command(ctx, words[0]), ctx, words[0])
    return ctx.command, ctx.get_help()


@pytest.mark.parametrize("name", _commands.COMMANDS)
def test_a_command_explains_itself_and_all_that_it_takes(name):
    command, text = helped(name)
    assert command.name == name and command.get_short_help_str(110).endswith(".")
    assert not command.get_short_help_str(110).endswith("...")
    assert [param.name for param in command.params if not param.help] == []
    for param in command.params:
        assert re.sub(r"\s", "", param.help) in re.sub(r"\s", "", text)


def test_the_overview_has_every_command_under_a_purpose_and_every_exit_code():
    modules = {path.stem for path in Path(cli.__file__).parent.glob("[a-z]*.py")} - {"app"}
    sections = dict(re.findall(r"^(\w[\w ]+):\n((?:  .*\n?)+)", helped()[1], re.M))
    terms = {title: re.findall(r"^  (\S+)", body, re.M) for title, body in sections.items()}
    assert sorted(name for purpose in _commands.GROUPS for name in terms[purpose]) == sorted(modules)
    assert sorted(map(int, terms["Exit codes"])) == sorted(Exit)
    assert terms["Words"] == ["TARGET", "KEY"] and "--budget" in terms["Options"]
