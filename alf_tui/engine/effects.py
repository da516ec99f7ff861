"""What a step does to tickets and pull requests. It is safe to repeat, and stays in its chain."""

from collections.abc import Collection
from typing import Any

from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.scrubbing import Scrubber
from alf_tui.forges.inbox import Entry, filed_as
from alf_tui.forges.markup import digest
from seats.text import printable

CAUSES = "cause"


def file_ticket(
    context: Context[Any], title: str, body: str, labels: Collection[str] = (), *, key: str = ""
) -> Entry:
    """Once for each key, which by default is the run's and the title."""
    factory, key = context.factory, key or f"{context.key}/{digest(title)}"
    for label in ("", *labels):
        _caused(context, f"filed {filed_as(key)} {label.casefold()}".strip())
    return factory.inbox.file(public(factory, title), public(factory, body), labels, key=key)


def comment(context: Context[Any], ticket_id: str, text: str) -> None:
    """The run's one comment on that ticket."""
    context.factory.inbox.comment(ticket_id, public(context.factory, text), key=context.key)


def label_ticket(
    context: Context[Any], ticket_id: str, add: Collection[str] = (), remove: Collection[str] = ()
) -> None:
    for label in add:
        _caused(context, f"ticket {ticket_id} {label.casefold()}")
    context.factory.inbox.label(ticket_id, add, remove)


def label_pull(
    context: Context[Any], pull_id: str, add: Collection[str] = (), remove: Collection[str] = ()
) -> None:
    for label in add:
        _caused(context, f"pull {pull_id} {label.casefold()}")
    context.factory.forge.label(pull_id, add, remove)


def public(factory: Factory, text: str) -> str:
    """Less secrets and this machine's paths: anyone may be able to read a ticket."""
    return Scrubber(factory)(printable(text))


def _caused(context: Context[Any], effect: str) -> None:
    """Before the effect, so that no poll can see it and take it for a person's."""
    context.factory.facts(CAUSES).set(effect, context.data.chain)
