"""Prompts: Markdown templates beside their workflow, which `.alf/prompts/` may replace."""

import json
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    Template,
    TemplateError,
)
from jinja2.sandbox import SandboxedEnvironment

from alf_tui.config.schema import Role
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Stop
from alf_tui.errors import UsageError
from alf_tui.forges import markup

_STANDARDS = ("AGENTS.md", "CLAUDE.md")
_DOCUMENT = 100_000  # characters
_ADRS = 20_000


def render(context: Context[Any], template: str, values: Mapping[str, object]) -> str:
    return _fill(context, template, values, lambda templates: templates.get_template(template))


def inline(
    context: Context[Any], text: str, values: Mapping[str, object], schema: Mapping[str, object]
) -> str:
    """A prompt that is written in its workflow gets the standards, and is told how to end."""
    filled = _fill(context, f"of {context.run.step}", values, lambda templates: templates.from_string(text))
    return render(context, "inline.md", {**values, "prompt": filled.strip(), "schema": json.dumps(schema)})


def _fill(
    context: Context[Any],
    template: str,
    values: Mapping[str, object],
    find: Callable[[Environment], Template],
) -> str:
    project = context.factory.project
    folders = (project.settings / "prompts", *context.workflow.prompts, Path(__file__).parent)
    templates = _environment(folders, project.state / "templates")
    try:
        return find(templates).render(data=context.data, **values)
    except TemplateError as error:
        raise Stop("cannot_start", f"The template {template} is broken: {error}", pause=True) from None


def standing_orders(context: Context[Any], role: Role, prompt: str) -> dict[str, dict[str, str]]:
    """From the person's checkout, where no agent can have edited them."""
    project, also = context.factory.project, f"prompts/also-{prompt}"
    checkout = project.checkout
    paths = [checkout / name for name in _STANDARDS]
    try:
        paths += [project.settings / also] if project.has(also) else []
    except UsageError as error:
        raise Stop("cannot_start", str(error), pause=True) from None
    texts = {_read(path): path.name for path in reversed(paths) if path.is_file()}
    adrs, skills = _adrs(checkout / context.factory.config.planning.decisions), {}
    for name in role.skills:
        path = checkout / os.path.expanduser(name)
        try:
            skills[name] = _read(path / "SKILL.md" if path.is_dir() else path)
        except OSError as error:
            raise Stop(
                "cannot_start", f"The skill {name} cannot be read: {error.strerror}", pause=True
            ) from None
    return {
        "standards": {name: text for text, name in reversed(texts.items())},
        "skills": skills,
        "adrs": adrs,
    }


def tagged(text: str, tag: str, name: str = "") -> str:
    """Outside text between tags that it cannot close."""
    inside = re.sub(rf"(?i)<(?=\s*/\s*{tag}\s*>)", "&lt;", text.strip("\n"))
    return f"<{tag}{f' name={name!r}' if name else ''}>\n{inside}\n</{tag}>"


def _adrs(folder: Path) -> dict[str, str]:
    """The newest in full, and of the rest their titles."""
    found, room = {}, _ADRS
    for path in sorted(folder.glob("[0-9]*.md"), reverse=True)[:200]:
        text = _read(path)
        room -= len(text)
        found[path.name] = text if room > 0 else text.partition("\n")[0][:200]
    return dict(reversed(found.items()))


def _read(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_DOCUMENT).strip()


@cache
def _environment(folders: tuple[Path, ...], compiled: Path) -> Environment:
    compiled.mkdir(exist_ok=True)
    # A prompt needs no trust as a workflow does, and an agent may have drafted it, so it must not run code.
    environment = SandboxedEnvironment(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        bytecode_cache=FileSystemBytecodeCache(str(compiled)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "tagged": tagged,
        "inline": markup.inline,
        "block": markup.block,
        "code": markup.code,
    }
    return environment
