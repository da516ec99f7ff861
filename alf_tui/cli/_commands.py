"""The commands. Each is a module, which is imported only when it is needed."""

import importlib
import os

import click
lazy from click.shell_completion import CompletionItem

from alf_tui.cli import _words
from alf_tui.errors import Exit

GROUPS = {
    "Getting started": ("demo", "init", "doctor", "completion"),
    "Starting work": ("plan", "ready", "repair", "run", "serve"),
    "Reading": ("board", "show", "log", "map", "stats", "retro"),
    "Deciding": ("approve", "answer", "reject", "unpark", "cancel", "adopt"),
    "Drafts": ("note", "restack", "sweep", "review", "verify", "preview"),
    "Standing tasks": ("task", "trust", "intake"),
    "Upkeep": ("pause", "resume", "clean"),
}
COMMANDS = tuple(name for names in GROUPS.values() for name in names)
EXITS = {
    Exit.DONE: "Done.",
    Exit.NEEDS_PERSON: "Something needs you: a PARK or ASK row, a refused ticket, a failed check.",
    Exit.USAGE: "Bad usage, configuration or repository. The message names the remedy.",
    Exit.FAILED: "Anything else, such as a full disk.",
    Exit.INTERRUPTED: "Interrupted.",
}
_HELP = """A light software factory: tickets in, reviewed drafts out.

With no command it opens the board, and with a TARGET it also starts the line on it. Try `alf-tui demo`
first. `alf-tui COMMAND --help` says more of each command.
"""


class Commands(click.Group):
    """What is no command is for the app, whose options this shows as its own."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return _load(cmd_name if cmd_name in COMMANDS else "app")

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[str, click.Command, list[str]]:
        return args[0], self.get_command(ctx, args[0]), args[1:] if args[0] in COMMANDS else args

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem[str]]:
        files = [] if incomplete.startswith("-") else [CompletionItem(incomplete, "file")]
        return [*files, *super().shell_complete(ctx, incomplete)]

    def format_arguments(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Words"):
            formatter.write_dl([("TARGET", _words.TARGET), ("KEY", _words.KEY)])

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in COMMANDS)
        for purpose, names in GROUPS.items():
            with formatter.section(purpose):
                formatter.write_dl(
                    [(name.ljust(width), _load(name).get_short_help_str(200)) for name in names]
                )
        with formatter.section("Exit codes"):
            formatter.write_dl([(str(code), means) for code, means in EXITS.items()])


def _load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"alf_tui.cli.{name}").command
    for param in command.params:
        _words.explain(param)
    return command


def choose(words: list[str]) -> click.Command:
    """The parser for this command line."""
    if words and words[0] in COMMANDS:
        return Commands("alf-tui")
    if not ({"-h", "--help", "--version"} & {*words[:1]} or os.environ.get("_ALF_TUI_COMPLETE")):
        return _load("app")
    options = [param for param in _load("app").params if isinstance(param, click.Option)]
    group = Commands("alf-tui", params=options, help=_HELP, subcommand_metavar="[TARGET | COMMAND [ARGS]...]")
    return click.version_option(package_name="alf-tui")(group)
