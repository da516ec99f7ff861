"""Makes the references that end docs/configuration.md and docs/commands.md. `make screenshot` runs this."""

import json
from itertools import groupby

import click
import yaml

from alf_tui.cli import _commands, _words
from alf_tui.config import editors
from tests.support.machine import ROOT

MARK = "<!-- The rest is made by `make screenshot`, from the code. -->\n"
SCHEMA = json.loads(editors.text())


class _Editor(yaml.SafeLoader):
    """YAML 1.2, in which `on`, `off`, `yes` and `no` are words."""

    bool_values = {"true": True, "false": False}


_Editor.add_constructor(
    "tag:yaml.org,2002:bool", lambda loader, node: loader.bool_values.get(node.value.lower(), node.value)
)


def as_an_editor_reads(text):
    return yaml.load(text, _Editor)


def config_keys(schema=SCHEMA, path=""):
    """Each key's dotted path and its schema, with a section's keys after it."""
    if "$ref" in schema:
        schema = SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]
    for name, about in schema.get("properties", {}).items():
        key = f"{path}.{name}".lstrip(".")
        yield key, about | {"required": name in schema.get("required", ())}
        yield from config_keys(about, key)
    for each in schema.get("anyOf", ()):
        yield from config_keys(each, path)
    for part, step in (("additionalProperties", ".NAME"), ("items", "[]")):
        if isinstance(schema.get(part), dict):
            yield from config_keys(schema[part], path + step)


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _key(name, about):
    description, _, found = about["description"].partition(" Default: ")
    value = about.get("default", "")
    if not isinstance(value, str) or "\n" in value:
        value = json.dumps(value)
    default = "required" if about["required"] else f"`{value}`" if value else found.rstrip(".")
    forms = [about, *about.get("anyOf", ())]
    words = [f"`{word}`" for form in forms if "type" in form for word in form.get("enum", ())]
    return f"`{name}`", default, description + f" One of {', '.join(words)}." * bool(words)


def configuration():
    sections = [
        list(keys) for _, keys in groupby(config_keys(), lambda key: key[0].split(".")[0].rstrip("[]"))
    ]
    heads = ["key", "default", "is"]
    yield from ("## Every key", table(heads, [_key(*own) for own, *inner in sections if not inner]))
    for (name, about), *inner in (section for section in sections if section[1:]):
        yield from (f"### `{name}`", about["description"], table(heads, [_key(*key) for key in inner]))


def _parameter(param):
    if isinstance(param, click.Argument):
        return param.human_readable_name
    if isinstance(param.type, click.Choice):
        return f"{param.opts[0]} {'|'.join(param.type.choices)}"
    kind = "N" if "range" in param.type.name else param.metavar or param.type.name.upper()
    return param.opts[0] if param.is_flag else f"{param.opts[0]} {kind}"


def commands():
    yield from ("## Words", table(["word", "is"], [("TARGET", _words.TARGET), ("KEY", _words.KEY)]))
    yield from (
        "## Exit codes",
        table(["code", "means"], [(str(c), means) for c, means in _commands.EXITS.items()]),
    )
    group = _commands.choose(["--help"])
    for purpose, names in _commands.GROUPS.items():
        rows = []
        for name in names:
            command = group.get_command(click.Context(group), name)
            needed = [each for each in command.params if each.required or isinstance(each, click.Argument)]
            usage = [_parameter(each) if each.required else f"[{_parameter(each)}]" for each in needed]
            prose, _, verbatim = command.help.partition("\b")
            lines = [
                " ".join(prose.split()),
                *(f"`{line.strip()}`" for line in verbatim.strip().splitlines()),
            ]
            own = [each for each in command.params if each.help not in (_words.TARGET, _words.KEY)]
            lines += [f"`{_parameter(each)}`: {each.help}" for each in own]
            rows.append((f"`{' '.join([name, *usage])}`", "<br>".join(lines)))
        yield from (f"## {purpose}", table(["command", "does"], rows))


MADE = {ROOT / "docs/configuration.md": configuration, ROOT / "docs/commands.md": commands}


def text(page):
    return page.read_text().partition(MARK)[0] + MARK + "".join(f"\n{part}\n" for part in MADE[page]())


if __name__ == "__main__":
    for page in MADE:
        page.write_text(text(page))
