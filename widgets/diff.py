"""A git diff, file by file, with syntax colours and with notes at their lines."""

import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from widgets.page import Block
from widgets.text import Line, Para, para
lazy from widgets.syntax import highlight, lexer_for

_FILE = re.compile(r"^diff --git ", re.M)
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_CHUNK = 200  # lines that are coloured together, when one of them is first shown
_SIGNS = {"+": ("success bold", "added"), "-": ("error bold", "removed"), " ": ("", "")}


@dataclass(frozen=True)
class File:
    path: str
    status: str  # added, deleted, renamed or changed
    remarks: Sequence[str]  # git's own lines about modes, renames and binary content
    hunks: str
    added: int
    removed: int


def files(diff: str) -> list[File]:
    found = []
    for part in _FILE.split(diff)[1:]:
        head, mark, hunks = part.partition("\n@@ ")
        names, *lines = head.rstrip("\n").split("\n")
        renamed = [line.removeprefix("rename to ") for line in lines if line.startswith("rename to ")]
        # Without a rename the two names are as long as each other, whatever spaces they hold.
        path = (
            _unquoted(renamed[0]) if renamed else _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")
        )
        status = (
            "added"
            if "\nnew file" in head
            else "deleted"
            if "\ndeleted file" in head
            else "renamed"
            if renamed
            else "changed"
        )
        remarks = [
            line for line in lines if not line.startswith(("index ", "--- ", "+++ ", "new file mode 100644"))
        ]
        found.append(File(path, status, remarks, mark[1:] + hunks, hunks.count("\n+"), hunks.count("\n-")))
    return found


def _unquoted(name: str) -> str:
    """git quotes an unusual name as C does, byte by byte."""
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


@dataclass(eq=False)
class _Chunk:
    path: str
    printable: Callable[[str], str]
    lines: list[str] = field(default_factory=list)  # each with its sign


@lru_cache(32)
def _coloured(chunk: _Chunk) -> Sequence[Line]:
    code = [chunk.printable(line[1:]).expandtabs(4) for line in chunk.lines]
    coloured: dict[int, Line] = {}
    for other in "+-":  # the old text and the new, each as it reads on its own
        side = [index for index, line in enumerate(chunk.lines) if line[0] != other]
        coloured |= zip(
            side, highlight([code[index] for index in side], lexer_for(file=chunk.path)), strict=True
        )
    return [coloured[index] for index in range(len(code))]


class _Code(NamedTuple):
    chunk: _Chunk
    place: int
    number: str

    @property
    def text(self) -> str:
        """With its sign."""
        return self.chunk.lines[self.place]

    def rows(self, room: int) -> Sequence[Line]:
        sign = self.text[0]
        tone, fill = _SIGNS[sign]
        lead = ((self.number, "faint"), (f" {sign} ", tone))
        return Para(_coloured(self.chunk)[self.place], lead, fill=fill).rows(room)


def new_lines(shown: Sequence[Block]) -> list[tuple[int, int, str]]:
    """Those of the file as it now is: each one's place among the blocks, its number and its signed text."""
    return [
        (place, int(block.number), block.text)
        for place, block in enumerate(shown)
        if isinstance(block, _Code) and block.text[0] != "-"
    ]


def blocks(
    file: File, notes: Mapping[int, Sequence[Block]], printable: Callable[[str], str]
) -> tuple[list[Block], set[int]]:
    """The file's lines with the notes of each new line under it, and the lines whose notes were placed."""
    shown: list[Block] = [para(printable(remark), "muted") for remark in file.remarks]
    placed: set[int] = set()
    lines = file.hunks.removesuffix("\n").split("\n") if file.hunks else []
    digits = len(
        str(
            max([int(number) for pair in _HUNK.findall(file.hunks) for number in pair], default=0)
            + len(lines)
        )
    )
    old = new = 0
    chunk = _Chunk(file.path, printable)
    for line in lines:
        hunk = _HUNK.match(line)
        if hunk or len(chunk.lines) == _CHUNK:
            chunk = _Chunk(file.path, printable)
        if hunk:
            old, new = int(hunk[1]), int(hunk[2])
            shown += [para()] * bool(shown) + [para(printable(line).expandtabs(4), "secondary")]
        elif (line := line or " ")[0] not in _SIGNS:
            shown.append(para(printable(line), "muted"))
        else:
            shown.append(_Code(chunk, len(chunk.lines), str(old if line[0] == "-" else new).rjust(digits)))
            chunk.lines.append(line)
            if line[0] != "-" and new in notes:
                shown += notes[new]
                placed.add(new)
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return shown, placed
