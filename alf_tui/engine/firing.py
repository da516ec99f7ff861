"""From a task's triggers to its runs. Nothing here has an effect."""

import os
import re
from collections.abc import Callable, Collection, Sequence

from pydantic import BaseModel

from alf_tui.config.tasks import Task
from alf_tui.engine.triggers import Clock, Trigger, World
from alf_tui.engine.workflow import Workflow


class Firing(BaseModel):
    key: str  # its run's, chosen before the run exists, so that asking twice starts one
    subject: str
    chain: list[str]
    reason: list[str] = []  # its trigger and the fact, where that may cease to hold while it waits
    released: bool = False


class Books(BaseModel):
    """One task's. They are stored whole, so an event is either still to be seen or in the queue."""

    seen: dict[str, list[str]] = {}  # by trigger
    count: int = 0
    queue: list[Firing] = []
    last: float = 0


def triggers(workflow: Workflow, settings: Task) -> list[Trigger]:
    """A `cron` in the configuration replaces the workflow's own clock."""
    if not settings.cron:
        return list(workflow.when)
    return [*(each for each in workflow.when if not isinstance(each, Clock)), Clock(settings.cron)]


def notice(books: Books, workflow: Workflow, settings: Task, trigger: Trigger, world: World) -> None:
    """Queue the trigger's new events. A task is in a chain at most once, so every chain ends."""
    name, facts = _name(trigger, world), trigger.facts(world)
    begun = name in books.seen or trigger.standing
    new, books.seen[name] = trigger.sift(books.seen.get(name, []), list(facts))
    books.queue = [
        each for each in books.queue if each.released or each.reason[:1] != [name] or each.reason[1] in facts
    ]
    for fact in new if begun else ():
        if (
            not (event := facts[fact]())
            or workflow.name in event.chain
            or any(each.subject == event.subject and not each.released for each in books.queue)
        ):
            continue
        books.count += 1
        if books.count % (settings.every or workflow.every) == 0:
            chain = [*event.chain, workflow.name]
            key, reason = _key(workflow, event.subject), [name, fact] * trigger.standing
            books.queue.append(Firing(key=key, subject=event.subject, chain=chain, reason=reason))


def forget_others(books: Books, current: Sequence[Trigger], world: World) -> None:
    """One that comes back begins afresh, and not with all that happened while it was away."""
    names = {_name(trigger, world) for trigger in current}
    books.seen = {name: facts for name, facts in books.seen.items() if name in names}


def release(
    books: Books, settings: Task, now: float, started: Callable[[str], object], busy: Collection[str]
) -> list[Firing]:
    """The firings whose runs are to start. The rest wait for the throttle, or for a run on their subject."""
    released = [each for each in books.queue if each.released]
    books.queue = [each for each in books.queue if not (each.released and started(each.key))]
    taken = {*busy, *(each.subject for each in released)}
    for each in books.queue:
        if each.subject not in taken and not 0 <= now - books.last < (settings.throttle or 0):
            each.released, books.last = True, now
    return [each for each in books.queue if each.released]


def _name(trigger: Trigger, world: World) -> str:
    return trigger.cron if isinstance(trigger, Clock) else trigger.says(world.config)


def _key(workflow: Workflow, subject: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", subject.lower()))[:24].strip("-")
    return f"{workflow.name}/{words or 'run'}-{os.urandom(3).hex()}"
