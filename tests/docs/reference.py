"""The references in the manual that come from the code."""

import json

import yaml

from alf_tui.config import editors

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
