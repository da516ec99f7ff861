"""What can be found without being told, and the configuration file that pins it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from alf_tui.branches.trunk import Trunk
from alf_tui.config import toolchains
from alf_tui.config.agents import AgentConfig
from alf_tui.errors import UsageError
from alf_tui.forges.choose import forge_name
from alf_tui.project import Project
from seats import files
from seats.agents.adapter import Agent
from seats.agents.registry import ADAPTERS
from seats.repository import Repository

NO_AGENT = (
    "No coding agent is installed. Install Claude Code (npm install -g @anthropic-ai/claude-code)"
    ", Codex (npm install -g @openai/codex), Gemini CLI, OpenCode, pi, Droid, Copilot CLI or Kimi,"
    " or name an `acp` or `command` agent in .alf/config.yaml."
)
_LOCAL = "drafts are branches under alf/, and nothing is pushed"
_HOSTED = "branches under alf/ are pushed to origin, and opened as draft pull requests"
_SUGGESTED = ("claude", "codex")  # named even when absent, so that a message can say how to get one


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
        chain = toolchains.detect(project.checkout)
        missing |= {"setup": chain.setup, "checks": chain.checks}
    return missing | given


@dataclass(frozen=True)
class Survey:
    project: Project
    lines: list[tuple[str, str]]
    problems: list[str]
    text: str

    def write(self) -> None:
        files.write(self.project.config_file, self.text)


def survey(project: Project) -> Survey:
    chain, problems = toolchains.detect(project.checkout), []
    agents = list(filter(_installed, _known()))
    named = agents or [agent for agent in _known() if agent.cli in _SUGGESTED]
    alone = len({agent.vendor for agent in agents}) == 1
    try:
        base = Trunk(Repository(project.checkout, project.git_dir), None).name
    except UsageError as error:
        base = "main"
        problems.append(str(error))
    try:
        forge = forge_name(Repository(project.checkout, project.git_dir), None)
    except UsageError as error:
        forge = "local"
        problems.append(str(error))
    if not agents:
        problems.append(NO_AGENT)
    names = [agent.name for agent in named]
    builds, reviews = ", ".join(names), ", ".join(names[1:] + names[:1])
    lines = [
        ("base", base),
        ("forge", f"{forge}: {_LOCAL if forge == 'local' else _HOSTED}"),
        *((agent.name, _about(agent)) for agent in agents),
        ("developer", builds if agents else "none"),
        ("reviewer", reviews + " (the builder's own vendor)" * alone if agents else "none"),
        ("setup", chain.setup or "none found"),
        *((f"check {name}", command) for name, command in chain.checks.items()),
        *([] if chain.checks else [("checks", "none found: add yours under `checks:`")]),
    ]
    text = [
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
        "agents:",
        *map(_entry, named),
        "",
        "# The first usable agent builds; the first of another vendor reviews.",
        "roles:",
        f"  developer: {{agents: [{builds}], timeout: 45m, silence: 15m, max_usd: 8, max_turns: 200}}",
        f"  reviewer: {{agents: [{reviews}], max_usd: 4, max_turns: 80}}",
    ]
    return Survey(project, lines, problems, "\n".join(text) + "\n")


def _about(agent: Agent) -> str:
    return ", ".join(filter(None, [agent.model, agent.effort and f"{agent.effort} effort"]))


def _entry(agent: Agent) -> str:
    pins = {"cli": agent.cli, "model": agent.model, "effort": agent.effort}
    return f"  {agent.name}: {{{', '.join(f'{key}: {_scalar(pin)}' for key, pin in pins.items() if pin)}}}"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w.][\w ./&=-]*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
