"""`alf-tui serve`: the line, with the app in a browser."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
lazy from filelock import FileLock, Timeout

from alf_tui.cli._line import allowances, headless
from alf_tui.errors import UsageError
lazy from alf_tui.engine.options import Options
lazy from alf_tui.project import Project
lazy from alf_tui.store.database import Store
lazy from alf_tui.web.server import Door

_LINK = "serve.link"  # in the line's own folder, which no job can read
_ASKING_SECONDS = 2  # `--link` may hold the lock for a moment


@click.command("serve")
@click.argument("target", required=False)
@allowances
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, help="The port. Default: 8765; 0 takes a free one."
)
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--url", metavar="ADDRESS", help="Where a proxy of yours shows it, as in https://box.example.")
@click.option("--link", is_flag=True, help="Only print the link of the server that is running.")
def command(
    target: str | None,
    lanes: int | None,
    budget: int,
    max_usd: float | None,
    port: int,
    host: str,
    url: str | None,
    link: bool,
) -> None:
    """Run the line as `run --watch` does, and show the app in a browser.

    The link holds a token, which is new at each start. Whoever has it can approve work and start agents.
    """
    project = Project.find()
    if link:
        click.echo(_current_link(project))
        return

    Store(project).close()  # one that cannot be opened is refused before anything is served
    with _alone(project, _ASKING_SECONDS):
        door = Door(host, port, url)
        with door.open(), _published(project, door.link):
            if sys.stdout.isatty():
                click.echo(f"The app is at {door.link}")
            else:  # a job can read a log file, and the journal
                click.echo(f"Serving on {door.origin}. `alf-tui serve --link` prints the link.")
            if door.exposed:
                click.echo(f"This is plain HTTP: the token can be read on its way to {host}.", err=True)
            options = Options(target, lanes, budget, max_usd, stay=True, count_open=True, tend_all=not target)
            headless(project, options)


@contextmanager
def _alone(project: Project, patience: float) -> Iterator[None]:
    project.state.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        held = FileLock(project.state / "serve.lock").acquire(timeout=patience)
    except Timeout:
        raise _Serving("This repository is served already. `alf-tui serve --link` prints where.") from None
    with held:
        (project.state / _LINK).unlink(missing_ok=True)  # of one that was killed
        yield


class _Serving(UsageError):
    """Another process holds the lock."""


@contextmanager
def _published(project: Project, link: str) -> Iterator[None]:
    path, fresh = project.state / _LINK, project.state / f"{_LINK}.new"
    with open(fresh, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(link)
    fresh.replace(path)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def _current_link(project: Project) -> str:
    try:
        with _alone(project, 0):
            raise UsageError("This repository is not being served. `alf-tui serve` starts that.")
    except _Serving:
        try:
            return (project.state / _LINK).read_text()
        except FileNotFoundError:
            raise UsageError("The server is still starting. Ask again.") from None
