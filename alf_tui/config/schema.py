"""What the configuration may say, and every default."""

from functools import cache
from typing import Annotated, Any, Literal

import jinja2
from jinja2 import meta
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from alf_tui.config.agents import AgentConfig
from alf_tui.config.intake import Intake
from alf_tui.config.kinds import (
    TEXT,
    Command,
    Duration,
    EachOr,
    Inside,
    OneOrMore,
    Or,
    Section,
    Words,
    any_case,
)
from alf_tui.config.product import Preview, Verify
from alf_tui.config.tasks import Labels, TaskLimits, Tasks
from alf_tui.forges.registry import ForgeName
from alf_tui.gates.risk import LEVELS, Risk
from alf_tui.gates.scope import GUARDED
from alf_tui.tickets.labels import SPEC
from seats.jobs.spec import Caps


def _takes(*names: str) -> AfterValidator:
    def check(text: str) -> str:
        try:
            unknown = meta.find_undeclared_variables(jinja2.Environment().parse(text)) - set(names)
            _compiled(text)
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"the template is broken: {error.message}") from None
        if unknown:
            raise ValueError(f"the template knows {', '.join(names)}, and not {min(unknown)}")
        return text

    return AfterValidator(check)


@cache
def _compiled(template: str) -> jinja2.Template:
    return jinja2.Environment().from_string(template)


def fill(template: str, **values: object) -> str:
    """One of the configuration's `templates`."""
    return _compiled(template).render(values)


class Check(Section):
    run: Command = Field(description="The shell command.")
    paths: Words = Field([], description="Run it only if the change touches one of these patterns.")
    timeout: Duration = Field(30 * 60, description="How long it may run.")
    exclusive: bool = Field(False, description="Never run it beside another exclusive check.")

    @model_validator(mode="before")
    @classmethod
    def _bare_command(cls, value: Any) -> Any:
        return {"run": value} if isinstance(value, str) else value


class Limits(Section):
    files: int = Field(40, gt=0, description="The most files that one change may touch.")
    diff_lines: int = Field(2000, gt=0, description="The most lines that it may add and remove.")


class Role(Section):
    agents: Words = Field(
        [],
        description="In order of choice. Default: the developer's if the role writes, else the reviewer's;"
        " failing those, all.",
    )
    timeout: Duration = Field(45 * 60, description="How long one call may run.")
    silence: Duration = Field(15 * 60, description="How long one call may print nothing.")
    max_usd: float | None = Field(
        None,
        gt=0,
        description="What all of the role's calls on a ticket may cost, until you unpark it or send it "
        "back. Default: 8 if it writes, else 4.",
    )
    max_turns: int | None = Field(
        None, gt=0, description="The most turns of one call. Default: 200 if it writes, else 80."
    )
    tools: Words | None = Field(
        None,
        description="Claude Code's permission rules, such as `Bash(git diff *)`. Default: the CLI's own "
        "tools.",
    )
    mcp: dict[str, dict[str, Any]] = Field(
        {},
        description="MCP servers by name, each as `{command, args, env}` or `{url}`. They go on the "
        "command line, so keep secrets out.",
    )
    skills: Words = Field([], description="`SKILL.md` files or their folders, which go into its prompt.")
    writes: Words = Field(
        [],
        description="Its write boundary, as patterns. Edits outside it are undone, and kept on a ref. "
        "Default: everything but `.alf/`.",
    )

    @property
    def caps(self) -> Caps:
        return Caps(self.timeout, self.silence, self.max_turns, self.max_usd)


class Services(Section):
    up: Command = Field(
        description="Runs once, before the first job, and must return. If it fails, the line pauses."
    )
    down: Command | None = Field(None, description="Runs when the line stops with no job left.")


class Route(Section):
    labels: Words = Field([], description="The ticket has one of these labels.")
    paths: Words = Field([], description="The ticket names or has changed a path that matches one of these.")
    risk: Risk | None = Field(None, description="The ticket's risk is this or higher.")
    agents: dict[str, Words] = Field(description="By role, the agents that such a ticket gets.")


class Planning(Section):
    tickets: Inside | None = Field(
        None,
        description="A folder for the ticket files. Default: sub-issues on a hosted forge, else `.scratch`.",
    )
    decisions: Inside = Field("docs/adr", description="The folder of your ADRs.")
    approve: Literal["always", "above-low"] = Field(
        "always",
        description="With `above-low`, a plan of low risk that the critic has no concern about is built "
        "once you have approved its spec.",
    )
    label: str = Field(
        SPEC,
        description="A ticket with this label is planned, not built. It is closed when its tickets are done.",
    )


_From = Annotated[
    Literal["low", "medium", "high", "off"],
    BeforeValidator(lambda given: str(given).lower()),
    Or(any_case(*LEVELS, "off")),
]


class Stages(Section):
    qa: _From = Field("high", description="The risk from which an agent tries each criterion in the product.")
    simplify: _From = Field("high", description="The risk from which an agent removes needless code.")
    security: _From = Field("high", description="The risk from which an agent reads the diff as a defender.")


class Templates(Section):
    branch: Annotated[str, _takes("target", "id", "slug")] = Field(
        "alf/{{ target }}/{{ id }}-{{ slug }}",
        description="A draft's branch, from `target`, `id` and `slug`. A name that is taken gets `-2`.",
    )
    commit: Annotated[str, _takes("subject", "summary", "title", "key", "id")] = Field(
        "{{ subject }}\n\n{{ summary | wordwrap(72, false, break_on_hyphens=false) }}\n\nTicket: {{ key }}",
        description="A draft's commit message, from `subject`, `summary`, `title`, `key` and `id`.",
    )
    body: Annotated[str, _takes("body", "title", "key")] = Field(
        "{{ body }}", description="A draft's body, from `body`, `title` and `key`."
    )


class Config(Section):
    base: str | None = Field(
        None,
        description="Where drafts are merged. A local branch that has only fallen behind origin's gives "
        "way to it. Default: origin's default branch, else `main` or `master`, else the "
        "current one.",
    )
    forge: ForgeName | None = Field(
        None, description="Where drafts go. Default: from `origin`, else `local`."
    )
    poll: Duration = Field(60, description="How often a hosted forge is asked for news.")
    bots: Words = Field(
        [], description="The logins whose comments reach an agent, besides people with write access."
    )
    call_bots: str | None = Field(
        None,
        description="A comment to post once for each reviewed version of a draft, since many bots skip "
        "drafts.",
    )
    lanes: int = Field(2, ge=1, le=2, description="How many tickets are built at once: 1 or 2.")
    sandbox: Literal["auto", "off", "bubblewrap", "landlock", "seatbelt"] = Field(
        "auto", description="What confines each job. `auto` takes the first that works here."
    )
    setup: str = Field(
        "",
        description="A shell command that runs once a seat, and again when a lock file or a manifest "
        "changes. What it makes stays in the seat, and is never committed. Default: found, if "
        "`checks` is too.",
    )
    setup_credentials: Words = Field([], description="Secret variables that `setup` alone may see.")
    copied: OneOrMore[Inside] = Field(
        [],
        alias="copy",
        description="Ignored files, folders or patterns that a seat needs. They are never committed. A "
        "linked worktree falls back on the main one's.",
    )
    checks: Annotated[dict[str, Check], EachOr(TEXT)] = Field(
        {},
        description="By name, the shell commands that must pass on every commit, in order up to the first "
        "failure. Each is a command alone, or has settings. Default: found for Python, Node, "
        "Rust, Go and make.",
    )
    limits: Limits = Field(
        Limits(),
        description="The size of one change, lock files aside. A patch over 20 MB is always refused.",
    )
    guarded: dict[str, Words] = Field(
        {},
        description="By kind, the patterns that a change may touch only if its ticket asks. `contract`, "
        "`registry`, `migration` and `ci` are built in: naming one replaces it, and `[]` turns"
        " it off.",
    )
    env: dict[str, str] = Field({}, description="Variables for every job. `$NAME` is filled in.")
    services: Services | None = Field(
        None,
        description="Commands for what the checks need, such as a database. They run in your checkout, "
        "outside the sandbox.",
    )
    writable: Words = Field(
        [], description="Folders, files or single sockets outside the seat that every job may write."
    )
    readable: Words = Field([], description="Hidden paths that every job may read.")
    agents: dict[str, AgentConfig] = Field(
        {},
        description="The agents, by a name of your choice. Default: `claude`, `codex`, and every other "
        "known CLI on `PATH`.",
    )
    roles: dict[str, Role] = Field(
        {}, description="Each role's agents and caps, by its name, such as `developer` or `reviewer`."
    )
    risk: dict[Risk, Words] = Field(
        {}, description="By level, the patterns that raise the risk of a ticket that touches them."
    )
    stages: Stages = Field(Stages(), description="The risk from which each deeper stage runs, or `off`.")
    docs: bool = Field(
        True,
        description="Whether the documents are brought up to date when a target's last ticket has merged.",
    )
    routes: list[Route] = Field(
        [],
        description="Other agents for some tickets. For each role, the first route whose conditions all "
        "hold is taken.",
    )
    planning: Planning = Field(
        Planning(), description="Where a request's tickets and decisions go, and what you approve."
    )
    verify: Verify | None = Field(
        None,
        description="How the Verifier starts the product. Without it the board suggests no verifying; `{}`"
        " is enough.",
    )
    preview: Preview | None = Field(
        None, description="How a draft's preview is started: with `start`, or with `deploy` and `stop`."
    )
    intake: Intake = Field(Intake(), description="Where reports come in and are filed.")
    tasks: Tasks = Field(
        {},
        description="The standing tasks by name, each `on`, `off` or with its settings. All are off until "
        "they are named.",
    )
    task_limits: TaskLimits = Field(TaskLimits(), description="What all standing tasks together may use.")
    labels: Labels = Field(Labels(), description="The labels that the standing tasks read and set.")
    related: dict[Annotated[str, Field(pattern=r"^[\w.-]+$")], str] = Field(
        {}, description="Other repositories, as `name: path`, which planning may read and file tickets in."
    )
    templates: Templates = Field(Templates(), description="Jinja templates for what the line writes.")

    def role(self, name: str, *, writes: bool) -> Role:
        """A role that is left out uses the developer's agents if it writes, else the reviewer's."""
        own, like = (
            self.roles.get(name, Role()),
            self.roles.get("developer" if writes else "reviewer", Role()),
        )
        max_usd, max_turns = (8, 200) if writes else (4, 80)
        filled = {
            "agents": own.agents or like.agents or list(self.agents),
            "max_usd": own.max_usd or max_usd,
            "max_turns": own.max_turns or max_turns,
        }
        return own.model_copy(update=filled)

    def guarded_paths(self) -> dict[str, list[str]]:
        return {**{kind: list(patterns) for kind, patterns in GUARDED.items()}, **self.guarded}
