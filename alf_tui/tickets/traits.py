"""A ticket's optional one-line fields, which steer how it is built and not what."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from alf_tui.tickets.markdown import Line

_FIELD = re.compile(
    r"[*_\"']*(labels?|tags|risk|agent|merged first)(?: level)?[*_\"' ]*[:：][*_]* *(.{0,1000})", re.I
)
_LEVEL = re.compile(r"[*_]*(?:low|medium|high|critical)\b", re.I)  # under a heading, prose is no level


@dataclass(frozen=True)
class Traits:
    labels: tuple[str, ...] = ()
    risk: str = ""  # as it is written
    agent: str = ""
    elsewhere: tuple[str, ...] = ()  # tickets of related repositories, each a name and a target


NO_TRAITS = Traits()


def trait_lines(lines: Iterable[Line]) -> Iterator[tuple[str, Line, list[str]]]:
    """Each line that states a trait, with the trait's name and the values on that line."""
    listing = None  # the field whose values follow as a YAML list
    for line in lines:
        if not (line.code or line.box) and (field := _FIELD.match(line.text)):
            name = field[1].lower().replace("tags", "label").removesuffix("s")
            yield name, line, split_values(field[2])
            listing = name if line.front and not field[2] else None
        elif listing and line.front and line.text.lstrip().startswith("- "):
            yield listing, line, split_values(line.text.lstrip("- "))
        else:
            listing = None


def read_traits(lines: Iterable[Line]) -> Traits:
    found: dict[str, list[str]] = {"label": [], "risk": [], "agent": [], "merged first": []}
    written = [line for line in lines if not line.blank]
    for name, _, values in trait_lines(written):
        found[name] += values
    for heading, below in pairwise(written):
        if (
            heading.heading
            and re.fullmatch(r"risk(?: level)?:?", heading.text, re.I)
            and _LEVEL.match(below.text)
        ):
            found["risk"] += split_values(below.text)
    return Traits(
        tuple(label.casefold() for label in found["label"]),
        next(iter(found["risk"]), "").casefold(),
        next(iter(found["agent"]), ""),
        tuple(found["merged first"]),
    )


def split_values(text: str) -> list[str]:
    return [value for part in re.split("[,;]", text) if (value := part.strip(" \t[]`*\"'"))]
