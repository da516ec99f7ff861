"""What the map knows of one blob."""

from typing import NamedTuple


class MapError(Exception):
    """The map cannot be built or read. The line goes on without it."""


class Definition(NamedTuple):
    name: str
    kind: str  # class, type, module, impl, function, variable; or method, field, local by where it stands
    line: int  # of its name
    first: int  # with its decorators
    last: int
    owner: str  # the class or other definition that it is in
    depth: int
    indent: int
    signature: str
    words: str

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def member(self) -> bool:
        return self.kind in ("method", "field")


class Parsed(NamedTuple):
    """As it goes from a parser to the cache. The JSON stays text, so the engine does no work on it."""

    skipped: str = ""  # why
    size: int = 0  # how many definitions
    definitions: str = "[]"
    uses: str = "{}"  # each name's lines; negative where it follows a dot, as a member does
    imports: str = "{}"  # each module's first line, by its path with slashes
    terms: str = ""
