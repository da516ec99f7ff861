"""A ticket's optional one-line fields, which steer how it is built and not what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from alf_tui.tickets.markdown import Line

_FIELD = re.compile(r"[*_\"']*(labels?|tags|risk|agent|merged first)[*_\"' ]*[:：][*_]* *(.{0,1000})", re.I)


@dataclass(frozen=True)
class Traits:
    labels: tuple[str, ...] = ()
    risk: str = ""  # as it is written
    agent: str = ""
    elsewhere: tuple[str, ...] = ()  # tickets of related repositories, each a name and a target


NO_TRAITS = Traits()


def read_traits(lines: Iterable[Line]) -> Traits:
    found: dict[str, list[str]] = {"label": [], "risk": [], "agent": [], "merged first": []}
    listing = None  # the field whose values follow as a YAML list
    for line in lines:
        if not (line.code or line.box) and (field := _FIELD.match(line.text)):
            name = field[1].lower().replace("tags", "label").removesuffix("s")
            found[name] += _values(field[2])
            listing = name if line.front and not field[2] else None
        elif listing and line.front and line.text.lstrip().startswith("- "):
            found[listing] += _values(line.text.lstrip("- "))
        else:
            listing = None
    return Traits(
        tuple(label.casefold() for label in found["label"]),
        next(iter(found["risk"]), "").casefold(),
        next(iter(found["agent"]), ""),
        tuple(found["merged first"]),
    )


def _values(text: str) -> list[str]:
    return [value for part in re.split("[,;]", text) if (value := part.strip(" \t[]`*\"'"))]
