"""The kinds of value that the configuration's sections are made of."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    WithJsonSchema,
)
from pydantic_core import CoreSchema

UNITS = {"h": 3600, "m": 60, "s": 1}
DURATION = r"^(\d+(\.\d+)? *[smhSMH] *)+$"
TEXT = {"type": ["string", "number", "boolean"]}  # to the loader, every scalar is text


@dataclass(frozen=True, eq=False)
class Or:
    """Tells editors of a short form, which a validator spells out."""

    short: dict[str, Any]

    def __get_pydantic_json_schema__(self, full: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [handler(full), self.short]}


class EachOr(Or):
    """The same for each value of a mapping."""

    def __get_pydantic_json_schema__(self, full: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        made = handler(full)
        made["additionalProperties"]["anyOf"].append(self.short)
        return made


def any_case(*words: str) -> dict[str, Any]:
    """The JSON Schema of these words, whose patterns have no flag for letter case."""
    spelt = ("".join(f"[{letter}{letter.upper()}]" for letter in word) for word in words)
    return {"type": "string", "pattern": f"^({'|'.join(spelt)})$"}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(DURATION, value):
        raise ValueError("give a number with s, m or h, such as 90s or 45m")
    return sum(float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) *(.)", value.lower()))


def _inside(path: str) -> str:
    if path.startswith(("/", "~")) or {"..", ".git"} & set(path.split("/")) or not path.strip("./"):
        raise ValueError("give a path inside the repository, such as .env")
    return path.removeprefix("./").rstrip("/")


_Item = TypeVar("_Item")
OneOrMore = Annotated[
    list[_Item], BeforeValidator(lambda value: [value] if isinstance(value, str) else value), Or(TEXT)
]
Duration = Annotated[
    float, BeforeValidator(_seconds), Field(gt=0), WithJsonSchema({"type": "string", "pattern": DURATION})
]
Words = OneOrMore[str]
Inside = Annotated[str, AfterValidator(_inside)]
Command = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
