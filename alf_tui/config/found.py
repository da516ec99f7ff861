"""What can be found without being told, and the configuration file that pins it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from alf_tui.branches.trunk import Trunk
from alf_tui.config import editors, toolchains
from alf_tui.config.agents import AgentConfig
from alf_tui.config.schema import Config
from alf_tui.errors import UsageError
from alf_tui.forges.choose import forge_name
from alf_tui.project import Project
from seats import files
from seats.agents.adapter import Agent, Presence
from seats.agents.registry import ADAPTERS
from seats.repository import Repository
from seats.sandbox.choose import NoSandbox, choose

NO_AGENT = (
    "No coding agent is installed. Install Claude Code (npm install -g @anthropic-ai/claude-code) or Codex"
    " (npm install -g @openai/codex), or name an `acp` or `command` agent in .alf/config.yaml. PATH was"
    f" searched for {', '.join(adapter.program for adapter in ADAPTERS.values() if adapter.program)}."
)
_LOCAL = "drafts are branches under alf/, and nothing is pushed"
_HOSTED = "branches under alf/ are pushed to origin, and opened as draft pull requests"
_SUGGESTED = ("claude", "codex")  # named even when absent, so that a message can say how to get one
# Naming none leaves the way open for whichever the person installs.
_NO_CREW = (
    "# While no agent is named here, every known one on PATH is used. Any program can be one:",
    "# agents:",
    "#   mine: {cli: command, vendor: acme, command: [python3, /opt/agent.py]}",
)


def _known() -> list[Agent]:
    return [AgentConfig(cli=name).pinned(name) for name, adapter in ADAPTERS.items() if adapter.program]


def _installed(agent: Agent) -> bool:
    return ADAPTERS[agent.cli].installed(agent)


def complete(given: dict[str, Any], project: Project) -> dict[str, Any]:
    """The configuration as given, with what it leaves out."""
    missing: dict[str, Any] = {}
    if "agents" not in given:
        agents = [agent for agent in _known() if agent.cli in _SUGGESTED or _installed(agent)]
        missing["agents"] = {agent.name: {"cli": agent.cli, "model": agent.model} for agent in agents}
    if "checks" not in given:  # the setup that is found only makes sense with the checks that are found
        chain = _toolchain(project)
        missing |= {"setup": chain.setup, "checks": chain.checks}
    return missing | given


@dataclass(frozen=True)
class Survey:
    project: Project
    lines: list[tuple[str, str]]
    problems: list[str]
    text: str
    agents: dict[Agent, Presence]

    def write(self) -> None:
        files.write(self.project.config_file, self.text)
        editors.write(self.project)


def survey(project: Project) -> Survey:
    repository, problems = Repository(project.checkout, project.git_dir), []

    def found(look: Callable[[], str], otherwise: str) -> str:
        try:
            return look()
        except (UsageError, NoSandbox) as error:
            problems.append(str(error))
            return otherwise

    base = found(lambda: Trunk(repository, None).name, "main")
    forge = found(lambda: forge_name(repository, None), "local")
    sandbox = found(lambda: choose("auto").name, "none")
    chain, agents = _toolchain(project), probe(filter(_installed, _known()))
    usable = [agent for agent, presence in agents.items() if presence.signed_in]
    if not agents:
        problems.append(NO_AGENT)
    elif not usable:
        remedies = " ".join(f"For {agent.name}, {presence.detail}." for agent, presence in agents.items())
        problems.append(f"No coding agent is signed in. {remedies}")
    builds, reviews = _roles(usable)
    alone = len({agent.vendor for agent in usable}) == 1
    lines = [
        ("base", base),
        ("forge", f"{forge}: {_LOCAL if forge == 'local' else _HOSTED}"),
        ("sandbox", sandbox),
        *((agent.name, _about(agent, presence)) for agent, presence in agents.items()),
        ("developer", builds or "none"),
        ("reviewer", (reviews or "none") + " (the builder's own vendor)" * alone),
        ("setup", chain.setup or "none found"),
        *((f"check {name}", command) for name, command in chain.checks.items()),
        *([] if chain.checks else [("checks", "none found: add yours under `checks:`")]),
    ]
    text = [
        editors.MODELINE,
        f"base: {_scalar(base)}",
        f"forge: {forge}",
        "lanes: 2",
        "sandbox: auto",
        "",
        "# Runs once a seat, and again when a lock file changes.",
        f"setup: {_scalar(chain.setup)}" if chain.setup else "# setup: make deps",
        "# Ignored files that a seat needs. They are never committed.",
        "# copy: [.env]",
        "",
        "# Shell commands that must pass on every commit.",
        "checks:",
        *([f"  {name}: {_scalar(run)}" for name, run in chain.checks.items()] or ["  # test: make test"]),
        "",
        *(_crew(list(agents)) if agents else _NO_CREW),
    ]
    return Survey(project, lines, problems, "\n".join(text) + "\n", agents)


def probe(agents: Iterable[Agent]) -> dict[Agent, Presence]:
    """Side by side, but with cores to spare: a CLI that is slow to answer is taken not to run."""
    agents = list(agents)
    with ThreadPoolExecutor((os.process_cpu_count() or 1) // 2 or 1) as pool:
        answers = pool.map(lambda agent: ADAPTERS[agent.cli].probe(agent), agents)
        return dict(zip(agents, answers, strict=True))


def unused(config: Config) -> dict[str, str]:
    """The installed CLIs that the configuration leaves out, each with the line that would add it."""
    named = {entry.cli for entry in config.agents.values()}
    return {
        each.name: _entry(each).strip() for each in _known() if each.cli not in named and _installed(each)
    }


def _toolchain(project: Project) -> toolchains.Toolchain:
    def committed(name: str) -> bool:
        git = Repository(project.checkout, project.git_dir).git
        return not git.attempt("cat-file", "-e", f"HEAD:{name}", ok=(0, 1, 128))[0]

    return toolchains.detect(project.checkout, committed)


def _roles(agents: Sequence[Agent]) -> tuple[str, str]:
    """Who builds and who reviews, each in order of choice."""
    names = [agent.name for agent in agents]
    return ", ".join(names), ", ".join(names[1:] + names[:1])


def _crew(agents: Sequence[Agent]) -> list[str]:
    builds, reviews = _roles(agents)
    return [
        "agents:",
        *map(_entry, agents),
        "",
        "# The first usable agent builds; the first of another vendor reviews.",
        "roles:",
        f"  developer: {{agents: [{builds}], timeout: 45m, silence: 15m, max_usd: 8, max_turns: 200}}",
        f"  reviewer: {{agents: [{reviews}], max_usd: 4, max_turns: 80}}",
    ]


def _about(agent: Agent, presence: Presence) -> str:
    pins = ", ".join(filter(None, [agent.model, agent.effort and f"{agent.effort} effort"]))
    return "; ".join(filter(None, [pins, presence.detail]))


def _entry(agent: Agent) -> str:
    pins = {"cli": agent.cli, "model": agent.model, "effort": agent.effort}
    return f"  {agent.name}: {{{', '.join(f'{key}: {_scalar(pin)}' for key, pin in pins.items() if pin)}}}"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w.][\w ./&=-]*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
