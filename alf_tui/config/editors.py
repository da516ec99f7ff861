"""The configuration's JSON Schema, for editors.

An editor reads `3000` as a number and `true` as a boolean, where the loader reads text. So the models' own
schema is widened to all that the loader takes.
"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from alf_tui.config.kinds import DURATION, TEXT, UNITS, any_case
from alf_tui.config.schema import Config
from alf_tui.project import Project
from seats import files

FILE = "config.schema.json"
MODELINE = f"# yaml-language-server: $schema=./{FILE}"
_QUOTED_NUMBER = {"type": "string", "pattern": r"^[0-9_.]+$"}
_SWITCH = any_case("on", "off", "yes", "no", "true", "false", "y", "n", "t", "f")


def text() -> str:
    made = Config.model_json_schema(schema_generator=_AsTyped)
    made |= {"title": "alf-tui", "type": ["object", "null"]}  # a file of comments alone is null
    return json.dumps({"$schema": _AsTyped.schema_dialect, **made}, indent=1) + "\n"


def write(project: Project) -> None:
    """Beside the configuration, where its first line points."""
    files.write(project.settings / FILE, text())


class _AsTyped(GenerateJsonSchema):
    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | TEXT

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"anyOf": [{"enum": [True, False, 1, 0, "1", "0"]}, _SWITCH]}

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _QUOTED_NUMBER]}

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _QUOTED_NUMBER]}

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        made = super().dict_schema(schema)
        if named := made.pop("patternProperties", None):  # which would let any other name pass
            [(pattern, values)] = named.items()
            made |= {"propertyNames": {"pattern": pattern}, "additionalProperties": values}
        if isinstance(values := made.get("additionalProperties"), dict):
            made["additionalProperties"] = _or_empty(values)
        return made

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        made = super().default_schema(schema)
        default = made.pop("default", None)
        if default and made.get("pattern") == DURATION:
            default = next(f"{default // size}{unit}" for unit, size in UNITS.items() if not default % size)
        # A section's defaults stand with its keys.
        shown = {} if default in (None, "", []) or isinstance(default, dict) else {"default": default}
        return _or_empty(made) | shown


def _or_empty(schema: JsonSchemaValue) -> JsonSchemaValue:
    """A key with nothing after it counts as left out."""
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
