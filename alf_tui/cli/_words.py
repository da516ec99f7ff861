"""The words that several commands take. A parameter of such a name is explained and completed from here."""

import shlex
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress

import click
lazy from click.shell_completion import CompletionItem

from alf_tui.errors import UsageError
from seats.text import one_line
lazy from alf_tui.config.load import load
lazy from alf_tui.project import Project
lazy from alf_tui.store.board import BoardReader
lazy from alf_tui.store.commands import PERSONS
lazy from alf_tui.store.database import Store
lazy from alf_tui.workflows.line import survey_tasks

TARGET = "A ticket folder, one ticket file, a plan, or on a forge '#12', milestone:NAME or label:NAME."
KEY = "A row of the board: its key, such as export/3, or its id where that is unambiguous."
_MOST = 200  # more than anyone reads, and a shell takes seconds over thousands

Offers = Iterable[tuple[str, str]]  # each word, and what a shell may show beside it


class Known(click.types.StringParamType):
    """Any text. The shell offers what this repository has."""

    def __init__(self, offers: Callable[[Project, str], Offers]) -> None:
        self._offers = offers

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem[str]]:
        with suppress(UsageError, OSError, sqlite3.Error):  # a tab is no place for a message
            return [
                CompletionItem(word, help=one_line(about, 60))
                for word, about in self._offers(Project.find(), ctx.command.name or "")
                if word.startswith(incomplete) and _is_plain(word)
            ][:_MOST]
        return []


def _is_plain(word: str) -> bool:
    """Bash puts a word on the line unquoted, and a key comes from a folder's or a milestone's name."""
    rest = "".join("x" if char.isalnum() else char for char in word)
    return shlex.quote(rest) == rest and not word.startswith("-")


def keys(project: Project, command: str) -> Offers:
    """For one of the person's decisions, only the rows that take it."""
    rows = BoardReader(Store(project)).read().rows if project.database.exists() else ()
    return (
        (row.key, f"{row.flag} {row.title}")
        for row in rows
        if command not in PERSONS or command in row.accepts
    )


def agents(project: Project, command: str) -> Offers:
    return ((name, agent.model or agent.cli) for name, agent in load(project).agents.items())


def tasks(project: Project, command: str) -> Offers:
    return ((task.name, task.when) for task in survey_tasks(project)[0])


PATH = click.Path(readable=False)  # a shell offers files; the command says what is wrong with one
_WORDS: dict[str, tuple[click.ParamType[object], str | None]] = {
    "target": (PATH, TARGET),
    "key": (Known(keys), KEY),
    "agent": (Known(agents), None),
}


def explain(param: click.Parameter) -> None:
    if param.name in _WORDS:
        param.type, about = _WORDS[param.name]
        param.help = param.help or about
        if isinstance(param, click.Option):
            param.metavar = param.name.upper()
