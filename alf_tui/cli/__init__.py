"""The command line. Each command is a module, which is imported only when it is needed."""

import importlib
import os
import sys

import click

from alf_tui.errors import Delayed, Exit, LineStopped, SignedOut, UsageError
from seats.text import printable

COMMANDS = (
    *("demo", "init", "doctor", "plan", "repair", "ready", "run", "serve", "board", "show", "log"),
    *("approve", "answer", "reject", "unpark", "cancel", "adopt", "restack", "note"),
    *("map", "sweep", "review", "verify", "preview", "stats", "retro"),
    *("task", "trust", "intake", "pause", "resume", "clean"),
)
_HELP = """A light software factory: tickets in, reviewed drafts out.

With no command it opens the board. With a TARGET (a ticket folder, one ticket or a plan) it also starts the
line on it, and takes the --lanes, --budget and --max-usd of `run`. Try `alf-tui demo` first.
"""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None


def _load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"alf_tui.cli.{name}").command
    return command


def _choose(words: list[str]) -> click.Command:
    if not (words and words[0] in (*COMMANDS, "-h", "--help", "--version")):
        return _load("app")
    group = Commands("alf-tui", help=_HELP, subcommand_metavar="[TARGET | COMMAND [ARGS]...]")
    return click.version_option(package_name="alf-tui")(group)


def main() -> None:
    try:
        _choose(sys.argv[1:]).main(
            prog_name="alf-tui", standalone_mode=False, help_option_names=["-h", "--help"]
        )
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(Exit.INTERRUPTED)
    except BrokenPipeError:
        os._exit(Exit.FAILED)  # flushing would only fail again
    except (UsageError, LineStopped, Delayed, OSError) as error:
        click.echo(f"alf-tui: {printable(str(error))}", err=True)
        sys.exit(Exit.USAGE if isinstance(error, UsageError | SignedOut) else Exit.FAILED)
