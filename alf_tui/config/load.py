"""Reading the configuration, with each mistake named by its line."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, get_args
lazy import difflib

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from alf_tui.config import found
from alf_tui.config.schema import Config
from alf_tui.errors import UsageError
from alf_tui.project import CONFIG, Project

MAX_BYTES = 200_000
_MAX_VALUES = 20_000  # aliases can make a small file huge
_NULL = "tag:yaml.org,2002:null"
_PAIRS = "give `key: value` pairs"
_SHAPES = {
    "dict_type": _PAIRS,
    "model_type": _PAIRS,
    "list_type": "give a list, as in [a, b]",
    "string_type": "give plain text; put it in quotes if it has `: ` or starts with a bracket",
    "missing": "this is missing",
}
# By the key at the top, for a value of the wrong shape at or under it.
_EXAMPLES = {
    "checks": "`checks: {test: pytest -q}`",
    "agents": "`agents: {claude: {cli: claude, model: opus}}`",
    "roles": "`roles: {developer: {agents: [claude]}}`",
}
_SLIPS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "mapping values are not allowed": "Put a value in quotes if it has `: `, and line up the keys.",
}

Place = tuple[str | int, ...]


def load(project: Project) -> Config:
    """From the person's checkout, never from a seat. What it leaves out is found."""
    try:
        with project.reading("config.yaml") as path:
            there = project.configured
            if not there and path.with_suffix(".yml").exists():
                raise UsageError(f"{path.with_suffix('.yml')} is not read. Rename it to {path.name}.")
            if there and path.stat().st_size > MAX_BYTES:
                raise UsageError(f"{CONFIG} is over {MAX_BYTES // 1000} KB, which no configuration needs.")
            text = path.read_text("utf-8-sig") if there else ""
    except UnicodeDecodeError:
        raise UsageError(f"{CONFIG} is not UTF-8 text. Save it as UTF-8.") from None
    return parse(text, project)


def parse(text: str, project: Project) -> Config:
    lines: dict[Place, int] = {}
    tidy = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))
    try:
        root = yaml.compose(unicodedata.normalize("NFC", tidy), yaml.SafeLoader)
        given = {} if root is None or root.tag == _NULL else _plain(root, (), lines, count())
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = "".join(f" {remedy}" for words, remedy in _SLIPS.items() if words in str(error.problem))
        raise _mistake(
            mark.line + 1 if mark else 1, f"this is not valid YAML: {error.problem}.{hint}"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{CONFIG} is not valid YAML: {error}") from None
    try:
        config = Config.model_validate(found.complete(given, project) if isinstance(given, dict) else given)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise _mistake(_line(first["loc"], lines), _explain(first, lines, given)) from None
    lists: dict[Place, list[str]] = {
        ("roles", name, "agents"): role.agents for name, role in config.roles.items()
    }
    for number, route in enumerate(config.routes):
        lists |= {("routes", number, "agents", name): agents for name, agents in route.agents.items()}
    for place, names in lists.items():
        for name in names:
            if name not in config.agents:
                raise _mistake(
                    _line(place, lines), f"no agent is named {name}.{_nearest(name, config.agents)}"
                )
    for role_name in config.roles:
        if role_name not in ("developer", "reviewer"):
            for meant in difflib.get_close_matches(role_name.lower(), ("developer", "reviewer"), 1, 0.8):
                raise _mistake(lines["roles", role_name], f"unknown role {role_name}. Did you mean {meant}?")
    return config


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int], counter: Iterator[int]) -> Any:
    """Every scalar stays text for the schema to read: to YAML, `off` and the command `true` are booleans."""
    if next(counter) > _MAX_VALUES:
        raise _mistake(node.start_mark.line + 1, f"the file holds more than {_MAX_VALUES} values.")
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), lines, counter) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name == "<<" and isinstance(value, yaml.MappingNode):
            merged |= _plain(value, place, {}, counter)
        elif (*place, name) in lines:
            raise _mistake(line, f"{name} is already set on line {lines[*place, name]}.")
        else:
            lines[*place, name] = line
            if value.tag != _NULL:
                own[name] = _plain(value, (*place, name), lines, counter)
            elif place == ("tasks",):
                raise _mistake(line, f"say `{name}: on` or `{name}: off`.")
            elif place in (("checks",), ("agents",)):
                raise _mistake(line, f"{name} is empty. Fill it in or remove it.")
    return merged | own


def _mistake(line: int, text: str) -> UsageError:
    return UsageError(f"{CONFIG}, line {line}: {text}")


def _line(place: Place, lines: dict[Place, int]) -> int:
    return next((lines[place[:depth]] for depth in range(len(place), 0, -1) if place[:depth] in lines), 1)


def _explain(error: ErrorDetails, lines: dict[Place, int], given: Any) -> str:
    place = error["loc"]
    if error["type"] == "extra_forbidden":
        return f"unknown key {place[-1]}.{_misplaced(place, lines, given)}"
    said = _SHAPES.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input", "it")
    if said == _PAIRS and not place:
        said += ", with a space after each colon"
    elif said == _PAIRS and len(place) <= 2 and place[0] in _EXAMPLES:
        said += f", as in {_EXAMPLES[str(place[0])]}"
    elif place == ("setup",):
        said = "give one command, or join several with &&"
    return f"{'.'.join(map(str, place)) or 'the file'}: {said.removesuffix('.')}."


def _misplaced(place: Place, lines: dict[Place, int], given: dict[str, Any]) -> str:
    """A key is as often in the wrong section as it is misspelt."""
    key, here = str(place[-1]), _keys(Config, place[:-1])
    if difflib.get_close_matches(key.lower(), here, 1, 0.75):
        return _nearest(key, here)
    earlier = [each for each in lines if lines[each] < _line(place, lines)]
    if len(place) == 1 and earlier and len(earlier[-1]) == 1 and earlier[-1][0] not in given:
        return f" Indent it, if it belongs under {earlier[-1][0]}."
    if key in Config.model_fields:
        return " It belongs at the top, with no indent."
    homes = [f"{name}.NAME" for name in _EXAMPLES if key in _keys(Config, (name, "NAME"))]
    return f" It belongs under {' or '.join(homes)}." if homes else _nearest(key, here)


def _nearest(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), list(known), 1, 0)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def _keys(kind: Any, place: Sequence[str | int]) -> list[str]:
    """The keys that the schema allows at this place."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
        return _keys(fields[str(place[0])], place[1:]) if place else list(fields)
    inner = get_args(kind)
    return _keys(inner[0], place) if inner[-1] is type(None) else _keys(inner[-1], place[1:])
