"""`alf-tui doctor`: try everything that the line will need."""

import re
import signal
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

import click
lazy from rich.console import Console
lazy from rich.text import Text

from alf_tui.errors import Delayed, Exit, UsageError
from seats.text import one_line, printable
lazy from alf_tui.config.found import probe, unused
lazy from alf_tui.engine.instance import stand_up
lazy from alf_tui.engine.trial import Trial, trial
lazy from alf_tui.forges.hosted.forge import HostedForge
lazy from alf_tui.project import Project
lazy from alf_tui.store import line
lazy from alf_tui.store.database import Store
lazy from seats.agents.adapter import Agent, Presence
lazy from seats.agents.registry import ADAPTERS
lazy from seats.sandbox.bubblewrap import Bubblewrap

Line = tuple[bool | None, str]  # None is worth knowing, and no fault
_MARKS = {True: ("ok  ", "green"), False: ("FAIL", "red"), None: ("note", "yellow")}
_GIT = (2, 38)


@click.command("doctor")
@click.option("--live", is_flag=True, help="Give each agent one tiny real task in the sandbox. It is billed.")
def command(live: bool) -> None:
    """Check git, the agents, the sandbox and your checks.

    Exits with 2 if the line cannot work, and with 3 if only the setup or a check fails.
    """
    project = Project.find()
    with trying(project) as tried:
        works = report(needs(tried, {}, live))
        green = report(checks(project, tried))
    sys.exit(Exit.USAGE if not works else Exit.DONE if green else Exit.NEEDS_PERSON)


def trying(project: Project) -> AbstractContextManager[Trial]:
    # No later engine adopts a trial's jobs, so a closed terminal has to end them as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    return trial(project, waiting)


def waiting(what: str) -> AbstractContextManager[object]:
    """On a terminal, a spinner that leaves no trace."""
    return Console(stderr=True).status(Text(f"    {one_line(what, 200)}"))


def report(lines: Iterable[Line]) -> bool:
    """Print each as it comes. True if none failed."""
    fine = True
    for passed, text in lines:
        mark, colour = _MARKS[passed]
        click.echo(f"{click.style(mark, fg=colour)}  {textwrap.indent(printable(text), ' ' * 6).lstrip()}")
        fine &= passed is not False
    return fine


def needs(tried: Trial, probed: Mapping[Agent, Presence], live: bool = False) -> Iterator[Line]:
    """All that the line cannot work without. The agents in `probed` are not asked again."""
    yield from _repository(tried)
    yield from _sandbox(tried)
    yield from _agents(tried, probed, live)


def checks(project: Project, tried: Trial) -> Iterator[Line]:
    config = tried.factory.config
    if config.services and line.read(Store(project)).running():
        yield None, "the checks were not tried: the running line is using the services"
        return
    green = True
    for passed, text in tried.checks():
        green &= passed
        yield passed, text
    if green:
        with waiting("starting the product"):
            stood = list(stand_up(tried.context))
        yield from stood
    else:
        holds = f"a seat holds only what is committed on {tried.factory.trunk.name}"
        yield (
            None,
            f"{holds}. If it passes in your checkout, see to `setup:`, or name ignored files under `copy:`",
        )
    if not config.checks:
        yield None, "no checks are configured, so nothing tests a draft. Add yours under `checks:`"


def _repository(tried: Trial) -> Iterator[Line]:
    factory = tried.factory
    version = factory.repository.git("version")
    recent = tuple(map(int, re.findall(r"\d+", version)[:2])) >= _GIT
    yield recent, version if recent else f"{version} is too old: install {_GIT[0]}.{_GIT[1]} or later"
    yield True, f"base branch {factory.trunk.name}; forge {factory.forge.name}"
    if factory.forge.hosted:
        yield _forge(tried)
    if not factory.repository.setting("user.email"):
        yield None, "git has no identity here, so drafts are by alf-tui. Set user.name and user.email"
    if factory.repository.signs():
        yield tried.signs()


def _forge(tried: Trial) -> Line:
    forge = tried.factory.forge
    assert isinstance(forge, HostedForge)
    try:
        return True, forge.access()
    except (UsageError, Delayed) as error:
        return False, str(error)


def _sandbox(tried: Trial) -> Iterator[Line]:
    sandbox = tried.factory.sandbox
    if sandbox.seals:
        yield from ((passed, f"{sandbox.name}: {text}") for passed, text in tried.sandbox())
    yield from ((None, f"sandbox {sandbox.name}: {gap}") for gap in sandbox.gaps())
    if sandbox.name == "landlock" and (obstacle := Bubblewrap().obstacle()):
        yield None, f"bubblewrap would close these gaps, but {obstacle}"


def _agents(tried: Trial, probed: Mapping[Agent, Presence], live: bool) -> Iterator[Line]:
    config, vendors = tried.factory.config, {}
    agents = [entry.pinned(name) for name, entry in config.agents.items()]
    probed = {**probed, **probe(agent for agent in agents if agent not in probed)}
    for agent in agents:
        name, adapter, found = agent.name, ADAPTERS[agent.cli], probed[agent]
        real = adapter.behind(agent.model or "")
        model = f"{real} by {agent.vendor}" if real else agent.vendor
        about = ", ".join(filter(None, [found.version, model, agent.effort, found.detail]))
        yield (
            (True, f"{name}: {about}")
            if found.signed_in
            else (None, f"{name} is passed over: {'; '.join(filter(None, [found.version, found.detail]))}")
        )
        if found.signed_in and agent.model and not (priced := adapter.priced(agent.model)):
            unless = f", unless {name} reports its own cost" if priced is None else ""
            yield None, f"{real} has no known price, so `max_usd` does not cap {name}{unless}"
        starts, said = tried.starts(agent) if found.installed and adapter.program else (True, "")
        if said:
            yield starts, said
        works = found.signed_in and starts
        if live and works:
            works, said = tried.works(agent)
            yield works, said
        if works:
            vendors[name] = agent.vendor
    for name, entry in unused(config).items():
        yield None, f"{name} is installed, and not used. Add it to the roles, and under `agents:` as\n{entry}"
    able = {
        role: [name for name in config.role(role, writes=role == "developer").agents if name in vendors]
        for role in ("developer", "reviewer")
    }
    for role, names in able.items():
        yield bool(names), f"{role}: {', '.join(names) or 'no agent on its list is installed and signed in'}"
    if able["developer"] and {vendors[name] for name in able["reviewer"]} == {vendors[able["developer"][0]]}:
        yield None, "one vendor both builds and reviews, and every draft will say so"
