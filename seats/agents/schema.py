"""Envelope schemas, as pydantic writes them and as the CLIs need them."""

import json
import os
import threading
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

_UNIONS = ("anyOf", "oneOf")
# What a strict schema may say. The engine validates against the whole schema afterwards.
_STRICT_KEYS = ("type", "description", "enum", "minimum", "maximum", "minItems", "maxItems")


def write_schema(inputs: Path, schema: Schema) -> Path:
    """Atomically, since the job that reads it may be running already, and about to be adopted."""
    inputs.mkdir(parents=True, exist_ok=True)
    part = inputs / f".schema.{os.getpid()}.{threading.get_ident()}"
    part.write_text(json.dumps(schema))
    return part.replace(inputs.absolute() / "schema.json")


def resembles(value: dict[str, Any], schema: Schema) -> bool:
    """Whether `value` has an envelope's outline: the required keys, and a listed value where one is due."""
    for shape in _shapes(schema, schema):
        properties = shape.get("properties", {})
        known = value.keys() & properties.keys()
        whole = known and value.keys() >= set(shape.get("required", ()))
        if whole and all(_listed(value[key], properties[key], schema) for key in known):
            return True
    return False


def strict(schema: Schema) -> Schema:
    """`schema` for OpenAI's strict mode: no other keys, and every key required, an optional one as null."""
    result = _strict(_resolve(schema, schema))  # the root may not be a reference
    if "$defs" in schema:
        result["$defs"] = {name: _strict(node) for name, node in schema["$defs"].items()}
    return result


def without_filler(value: Any, schema: Schema, node: Schema | None = None) -> Any:
    """`value` without the nulls that `strict` made the model send in place of leaving a key out."""
    for shape in _shapes(schema if node is None else node, schema):
        if isinstance(value, list) and "items" in shape:
            return [without_filler(item, schema, shape["items"]) for item in value]
        properties = shape.get("properties", {})
        if isinstance(value, dict) and properties.keys() & value.keys() and _tags_fit(value, shape):
            return {
                key: without_filler(item, schema, properties.get(key, {}))
                for key, item in value.items()
                if item is not None or key in shape.get("required", ()) or key not in properties
            }
    return value


def _strict(node: Schema) -> Schema:
    if "$ref" in node:
        return {"$ref": node["$ref"]}  # it may have nothing beside it
    result = {key: node[key] for key in _STRICT_KEYS if key in node}
    if "const" in node:
        result["enum"] = [node["const"]]
    if choices := _choices(node):
        result["anyOf"] = [_strict(choice) for choice in choices]
    if node.get("type") == "array":
        result["items"] = _strict(node.get("items", {}))
    if node.get("type") == "object":
        if "properties" not in node:
            raise ValueError("A strict schema cannot hold an object with free keys; use a list of objects")
        result["properties"] = {
            key: _strict(child) if key in node.get("required", ()) else _nullable(_strict(child))
            for key, child in node["properties"].items()
        }
        result |= {"required": list(node["properties"]), "additionalProperties": False}
    return result


def _nullable(node: Schema) -> Schema:
    said = {"description": node.pop("description")} if "description" in node else {}
    null = {"type": "null"}
    return {**said, "anyOf": [*(choice for choice in node.get("anyOf", [node]) if choice != null), null]}


def _resolve(node: Schema, root: Schema) -> Schema:
    return root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def _choices(node: Schema) -> list[Schema]:
    return [choice for union in _UNIONS for choice in node.get(union, ())]


def _shapes(node: Schema, root: Schema) -> list[Schema]:
    """What `node` may be, with references followed and unions spread."""
    node = _resolve(node, root)
    return [shape for choice in _choices(node) for shape in _shapes(choice, root)] or [node]


def _listed(value: object, node: Schema, root: Schema) -> bool:
    return any(
        value in shape.get("enum", [shape.get("const", value)])
        and (value is None or shape.get("type") != "null")
        for shape in _shapes(node, root)
    )


def _tags_fit(value: dict[str, Any], shape: Schema) -> bool:
    """Whether `shape` is the member of a tagged union that `value` belongs to."""
    tags = {key: node["const"] for key, node in shape["properties"].items() if "const" in node}
    return all(value.get(key) in (tag, None) for key, tag in tags.items())
