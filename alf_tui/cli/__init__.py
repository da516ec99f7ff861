"""The command line. Each command is a module, which is imported only when it is needed."""

import importlib
import sys

import click

from alf_tui.errors import Exit, UsageError
from seats.text import printable

COMMANDS = ("ready",)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"alf_tui.cli.{cmd_name}").command
        return command


def main() -> None:
    try:
        Commands("alf-tui")()
    except UsageError as error:
        click.echo(f"alf-tui: {printable(str(error))}", err=True)
        sys.exit(Exit.USAGE)
