"""Which threads are due, and how often each has been swept."""

from collections.abc import Collection

from alf_tui.engine.factory import Factory
from alf_tui.forges.forge import CiCheck, Thread
from alf_tui.store.runs import Status
from alf_tui.workflows.guardian.data import Item
from alf_tui.workflows.ticket.data import CI
from alf_tui.workflows.ticket.watch_drafts import look


def due(
    factory: Factory, targets: Collection[str] | None, *, sweep: str | None = None
) -> dict[str, list[tuple[Item, CiCheck | None]]]:
    """By draft, the threads and failed checks that no sweep has taken, or only this one."""
    claims, found = factory.facts("swept"), {}
    for key, seen in look(factory, fresh=sweep is not None).items():
        run = factory.ledger.get(key)
        if not (run and run.card.pr and seen.head and (seen.threads or seen.ci)):
            continue
        if targets is not None and run.target and run.target not in targets:
            continue
        waits = run.status is Status.WAITING and "rework" in run.accepts and seen.head == run.card.sha
        if not waits or seen.state != "open" or (seen.hold and factory.forge.hosted):
            continue
        threads: list[tuple[Thread, CiCheck | None]] = [(thread, None) for thread in seen.threads]
        failed = (check for check in seen.ci or () if check.state == "failed")
        threads += [(Thread(CI + check.name, seen.head, check.name, True, ""), check) for check in failed]
        items = [
            (Item(owner=key, draft=run.card.pr, sha=seen.head, thread=each), check) for each, check in threads
        ]
        new = [(item, check) for item, check in items if claims.get(_name(item)) in (None, sweep)]
        if new:
            found[key] = new
    return found


def claim(factory: Factory, item: Item, sweep: str) -> None:
    factory.facts("swept").set(_name(item), sweep)


def faults(factory: Factory, item: Item) -> int:
    """Count this comment as a fault in its thread, and say how many there have been. Safe to repeat."""
    facts, name = factory.facts("faults"), f"{item.owner} {item.thread.id}"
    lasts = list(dict.fromkeys([*(facts.get(name) or []), item.thread.last]))
    facts.set(name, lasts)
    return len(lasts)


def _name(item: Item) -> str:
    return f"{item.owner} {item.thread.id} {item.thread.last}"
