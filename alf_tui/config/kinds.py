"""The kinds of value that the configuration's sections are made of."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

_UNITS = {"s": 1, "m": 60, "h": 3600}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(r"(\d+(\.\d+)? *[smh] *)+", value.lower()):
        raise ValueError("give a number with s, m or h, such as 90s or 45m")
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([\d.]+) *(.)", value.lower()))


def _inside(path: str) -> str:
    if path.startswith(("/", "~")) or {"..", ".git"} & set(path.split("/")) or not path.strip("./"):
        raise ValueError("give a path inside the repository, such as .env")
    return path.removeprefix("./").rstrip("/")


one_or_more = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Duration = Annotated[float, BeforeValidator(_seconds), Field(gt=0)]
Words = Annotated[list[str], one_or_more]
Inside = Annotated[str, AfterValidator(_inside)]
Command = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
