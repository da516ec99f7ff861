"""`alf-tui completion`."""

import click
lazy from click.shell_completion import shell_complete

_SHELLS = ("bash", "zsh", "fish")


@click.command("completion")
@click.argument("shell", type=click.Choice(_SHELLS), metavar="SHELL", help="bash, zsh or fish.")
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes the tab key work in your shell.

    To turn it on, add its line to ~/.bashrc, to ~/.zshrc after compinit, or to ~/.config/fish/config.fish:

    \b
        eval "$(alf-tui completion bash)"
        eval "$(alf-tui completion zsh)"
        alf-tui completion fish | source
    """
    shell_complete(ctx.find_root().command, {}, "alf-tui", "_ALF_TUI_COMPLETE", f"{shell}_source")
