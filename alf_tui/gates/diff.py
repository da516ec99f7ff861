"""A patch as git prints it, read into one change a file."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["added", "deleted", "modified", "renamed"]

_FILE_START = re.compile(r"^(?=diff --git )", re.M)  # content cannot match: it always has a mark in front
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_HEADER = re.compile(r"^(rename from|rename to|new file|deleted file|Binary files|GIT binary) (.*)", re.M)
_LOCK_FILE = re.compile(
    r"[^/]+[.-]lock(?:b|file|\.json|\.ya?ml|\.hcl)?|npm-shrinkwrap\.json|go(?:\.work)?\.sum"
    r"|Package\.resolved|pylock(?:\.[^/]+)?\.toml"
)
_TEST = re.compile(
    r"(?:^|/)(?:(?i:tests?|__tests__|e2e|testdata)|[^/]+\.Tests?)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|(?:[._-](?:tests?|spec)|\.cy)\.(?:py|[cm]?[jt]sx?|go|rs|rb|exs?|c|cc|cpp|dart|sh|php|lua)$"
    r"|(?:[a-z\d](?:Tests?|IT)|(?:^|/)Test[A-Z]\w*)\.(?:java|kt|cs|scala|swift|php)$"
)
_CODE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|exs?|dart|lua|vue|svelte)$"
)


class Line(NamedTuple):
    number: int  # in the new file for an added line, and in the old one for a removed line
    text: str  # without its mark or its line feed


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str  # the same as `path` unless it was renamed
    status: Status
    binary: bool
    added: tuple[Line, ...]
    removed: tuple[Line, ...]
    patch: str


def parse(patch: str) -> list[FileChange]:
    """Read the output of `git diff-tree -r -p -M`, decoded with its carriage returns left as they are."""
    changes: list[FileChange] = []
    for text in _FILE_START.split(patch)[1:]:
        change = _file_change(text)
        if changes and (gone := changes[-1]).status == "deleted" and gone.path == change.path:
            # A file that became a link, or the reverse, is printed as a deletion and an addition.
            binary = gone.binary or change.binary
            changes[-1] = FileChange(
                change.path, change.path, "modified", binary, change.added, gone.removed, gone.patch + text
            )
        else:
            changes.append(change)
    return changes


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.fullmatch(path.rpartition("/")[2]))


def is_test(path: str) -> bool:
    """Whether the path is a test, or kept with the tests."""
    return bool(_TEST.search(path))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def _file_change(text: str) -> FileChange:
    head, mark, hunks = text.partition("\n@@ ")
    headers = dict(_HEADER.findall(head))
    status: Status
    if "rename to" in headers:
        status, old_path, path = "renamed", _unquote(headers["rename from"]), _unquote(headers["rename to"])
    else:
        # Both names are the same, so the first half of the line is one of them, whatever it holds.
        names = head.partition("\n")[0].removeprefix("diff --git ")
        old_path = path = _unquote(names[: len(names) // 2])[2:]
        status = "added" if "new file" in headers else "deleted" if "deleted file" in headers else "modified"
    added: list[Line] = []
    removed: list[Line] = []
    old = new = 0
    for line in (mark + hunks).split("\n"):
        if line.startswith("+"):
            added.append(Line(new, line[1:]))
            new += 1
        elif line.startswith("-"):
            removed.append(Line(old, line[1:]))
            old += 1
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        elif not line.startswith("\\"):
            old, new = old + 1, new + 1
    binary = "Binary files" in headers or "GIT binary" in headers
    return FileChange(path, old_path, status, binary, tuple(added), tuple(removed), text)


def _unquote(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode(errors="surrogateescape")
    return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="surrogateescape")
