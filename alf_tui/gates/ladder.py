"""The ladder: what becomes of each finding of a review. Evidence is checked before severity counts."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

SMALL_FIX = 20  # lines

Call = Literal["fixed", "listed", "dropped", "unverified", "open"]


class Finding(BaseModel):
    severity: Literal["critical", "important", "suggestion"]
    claim: str = Field(description="What goes wrong, for which input, and what would put it right")
    file: str | None = Field(None, description="Path from the repository's root")
    line: int | None = None
    quote: str | None = Field(None, description="The faulty code, copied exactly from that file as it is now")
    absent: str | None = Field(
        None, description="For something missing: exact text that a search does not find"
    )
    fix_lines: int | None = Field(None, description="How many lines the fix would change")


class Judged(Finding):
    call: Call
    why: str
    round: int

    @property
    def verdict(self) -> str:
        call = {"fixed": "sent to be fixed", "open": "parks the lane"}.get(self.call, self.call)
        return f"{self.severity.title()}, {call} ({self.why})"

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


@dataclass(frozen=True)
class Tree:
    """The reviewed commit."""

    read: Callable[[str], str | None]
    search: Callable[[str], Iterable[str]]  # the files that hold one line of text


def judge(finding: Finding, tree: Tree, review_round: int, *, proven: bool = False) -> Judged:
    """A `proven` finding needs no evidence in the tree, as when a check has failed."""
    path = finding.file and posixpath.normpath(finding.file.strip().replace("\0", ""))
    finding = located(finding.model_copy(update={"file": path}), tree)
    call: Call
    if fault := not proven and flaw(finding, tree):
        call, why = "unverified" if finding.severity == "critical" else "dropped", fault
    elif finding.severity == "suggestion":
        call, why = "dropped", "a suggestion does not hold up a draft"
    elif finding.severity == "critical":
        call, why = (
            ("fixed", "its evidence holds") if review_round == 1 else ("open", "it stands in round two")
        )
    elif review_round > 1:
        call, why = "listed", "there is no third round"
    elif finding.fix_lines is None:
        call, why = "listed", "the size of its fix is not given"
    elif finding.fix_lines <= SMALL_FIX:
        call, why = "fixed", f"its fix is at most {SMALL_FIX} lines"
    else:
        call, why = "listed", f"its fix is over {SMALL_FIX} lines"
    return Judged(**finding.model_dump(), call=call, why=why, round=review_round)


def located[F: Finding](finding: F, tree: Tree) -> F:
    """With the line where its quote is now: models miscount, and a fix moves what is below it."""
    first = _squeezed((finding.quote or "").strip().partition("\n")[0])
    lines = (tree.read(finding.file) or "").split("\n") if finding.file and first else []
    places = [number for number, line in enumerate(lines, 1) if first in _squeezed(line)]
    nearest = min(places, key=lambda number: abs(number - (finding.line or 0)), default=finding.line)
    return finding.model_copy(update={"line": nearest})


def flaw(finding: Finding, tree: Tree) -> str | None:
    """What is wrong with its evidence."""
    quote, absent = _squeezed(finding.quote or ""), _squeezed(finding.absent or "")
    if not (quote or absent):
        return "it gives no evidence"
    if quote and not _holder(tree, finding.file, finding.quote or ""):
        return f"its quote is not in {finding.file or 'the repository'}"
    if absent and (holder := _holder(tree, finding.file, finding.absent or "")):
        return f"what it calls missing is in {holder}"
    return None


def _holder(tree: Tree, file: str | None, text: str) -> str | None:
    """The file, or with none named any file, that holds this text."""
    lines = (line.strip() for line in text.replace("\0", "").splitlines())
    paths = [file] if file else tree.search(max(lines, key=len)[:1000])
    return next((path for path in paths if _squeezed(text) in _squeezed(tree.read(path) or "")), None)


def _squeezed(text: str) -> str:
    """A model copies code with other indents and line breaks."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", text)).strip()
