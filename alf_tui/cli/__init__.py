"""The command line. Its imports are lazy, so that Ctrl-C is caught from the first moment."""

import gc
import os
import sys

lazy import click

lazy from alf_tui.cli._commands import choose
lazy from alf_tui.errors import Delayed, Exit, LineStopped, SignedOut, UsageError
lazy from seats.text import printable


def main() -> None:
    gc.set_threshold(20_000)  # imports and a long queue make many objects and little garbage
    try:
        choose(sys.argv[1:]).main(
            prog_name="alf-tui", standalone_mode=False, help_option_names=["-h", "--help"]
        )
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(Exit.INTERRUPTED)
    except BrokenPipeError:
        os._exit(Exit.FAILED)  # flushing would only fail again
    except (UsageError, LineStopped, Delayed, OSError) as error:
        said = str(error)
        if isinstance(error, OSError) and error.filename:
            said = f"{error.filename}: {error.strerror}."
        click.echo(f"alf-tui: {printable(said)}", err=True)
        sys.exit(Exit.USAGE if isinstance(error, UsageError | SignedOut) else Exit.FAILED)
