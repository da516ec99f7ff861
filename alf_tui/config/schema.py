"""What the configuration may say, and every default."""

from functools import cache
from typing import Annotated, Any, Literal

import jinja2
from jinja2 import meta
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from alf_tui.config.agents import AgentConfig
from alf_tui.config.intake import Intake
from alf_tui.config.kinds import Command, Duration, Inside, Section, Words, one_or_more
from alf_tui.config.product import Preview, Verify
from alf_tui.config.tasks import Labels, TaskLimits, Tasks
from alf_tui.gates.risk import Risk
from alf_tui.gates.scope import GUARDED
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
    run: Command
    paths: Words = []  # only when the change touches one of these
    timeout: Duration = 30 * 60
    exclusive: bool = False

    @model_validator(mode="before")
    @classmethod
    def _bare_command(cls, value: Any) -> Any:
        return {"run": value} if isinstance(value, str) else value


class Limits(Section):
    files: int = Field(40, gt=0)
    diff_lines: int = Field(2000, gt=0)


class Role(Section):
    agents: Words = []
    timeout: Duration = 45 * 60
    silence: Duration = 15 * 60
    max_usd: float | None = Field(None, gt=0)
    max_turns: int | None = Field(None, gt=0)
    tools: Words | None = None
    mcp: dict[str, dict[str, Any]] = {}
    skills: Words = []
    writes: Words = []  # the write boundary; empty is everywhere but .alf/

    @property
    def caps(self) -> Caps:
        return Caps(self.timeout, self.silence, self.max_turns, self.max_usd)


class Services(Section):
    up: Command
    down: Command | None = None


class Route(Section):
    """Every condition that it gives must hold."""

    labels: Words = []  # any of them
    paths: Words = []
    risk: Risk | None = None  # this or higher
    agents: dict[str, Words]  # by role


class Planning(Section):
    tickets: Inside | None = None  # None: the forge's issues, else .scratch
    decisions: Inside = "docs/adr"
    approve: Literal["always", "above-low"] = "always"
    label: str = "alf:spec"


_From = Annotated[Literal["low", "medium", "high", "off"], BeforeValidator(lambda given: str(given).lower())]


class Stages(Section):
    """The risk from which each runs."""

    qa: _From = "high"
    simplify: _From = "high"
    security: _From = "high"


class Templates(Section):
    branch: Annotated[str, _takes("target", "id", "slug")] = "alf/{{ target }}/{{ id }}-{{ slug }}"
    commit: Annotated[str, _takes("subject", "summary", "title", "key", "id")] = (
        "{{ subject }}\n\n{{ summary | wordwrap(72, false, break_on_hyphens=false) }}\n\nTicket: {{ key }}"
    )
    body: Annotated[str, _takes("body", "title", "key")] = "{{ body }}"


class Config(Section):
    base: str | None = None
    forge: Literal["local", "github", "gitea"] | None = None  # None: from `origin`
    poll: Duration = 60
    bots: Words = []  # whose comments may reach an agent
    call_bots: str | None = None  # a comment for each draft, since many bots skip drafts
    lanes: int = Field(2, ge=1, le=2)
    sandbox: Literal["auto", "off", "bubblewrap", "landlock", "seatbelt"] = "auto"
    setup: str = ""
    setup_credentials: Words = []
    copied: Annotated[list[Inside], one_or_more] = Field([], alias="copy")
    checks: dict[str, Check] = {}
    limits: Limits = Limits()
    guarded: dict[str, Words] = {}
    env: dict[str, str] = {}
    services: Services | None = None
    writable: Words = []
    readable: Words = []
    agents: dict[str, AgentConfig] = {}
    roles: dict[str, Role] = {}
    risk: dict[Risk, Words] = {}
    stages: Stages = Stages()
    docs: bool = True
    routes: list[Route] = []
    planning: Planning = Planning()
    verify: Verify | None = None
    preview: Preview | None = None
    intake: Intake = Intake()
    tasks: Tasks = {}
    task_limits: TaskLimits = TaskLimits()
    labels: Labels = Labels()
    related: dict[Annotated[str, Field(pattern=r"^[\w.-]+$")], str] = {}
    templates: Templates = Templates()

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
