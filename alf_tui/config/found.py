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
from seats.agents.registry import ADAPTERS
from seats.repository import Repository

NO_AGENT = (
    "No coding agent is installed. Install Claude Code (npm install -g @anthropic-ai/claude-code)"
    " or Codex (npm install -g @openai/codex), or name a `command` agent in .alf/config.yaml."
)
_LOCAL = "drafts are branches under alf/, and nothing is pushed"
_HOSTED = "branches under alf/ are pushed to origin, and opened as draft pull requests"
_KNOWN = {name: {"cli": name} for name, adapter in ADAPTERS.items() if adapter.program}


def complete(given: dict[str, Any], project: Project) -> dict[str, Any]:
    """The configuration as given, with what it leaves out."""
    missing: dict[str, Any] = {"agents": _KNOWN}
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
    known = [AgentConfig.model_validate(entry).pinned(name) for name, entry in _KNOWN.items()]
    agents = [agent for agent in known if ADAPTERS[agent.cli].installed(agent)]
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
    names = [agent.name for agent in agents or known]
    builds, reviews = ", ".join(names), ", ".join(names[1:] + names[:1])
    lines = [
        ("base", base),
        ("forge", f"{forge}: {_LOCAL if forge == 'local' else _HOSTED}"),
        *((agent.name, f"{agent.model}, {agent.effort} effort") for agent in agents),
        ("developer", builds if agents else "none"),
        ("reviewer", reviews + " (the builder's own vendor)" * (len(agents) == 1) if agents else "none"),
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
        *(f"  {a.name}: {{cli: {a.cli}, model: {a.model}, effort: {a.effort}}}" for a in agents or known),
        "",
        "# The first usable agent builds; the first of another vendor reviews.",
        "roles:",
        f"  developer: {{agents: [{builds}], timeout: 45m, silence: 15m, max_usd: 8, max_turns: 200}}",
        f"  reviewer: {{agents: [{reviews}], max_usd: 4, max_turns: 80}}",
    ]
    return Survey(project, lines, problems, "\n".join(text) + "\n")


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w.][\w ./&=-]*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
