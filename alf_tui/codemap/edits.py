"""A file's change, seen from the file as it was."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from alf_tui.codemap.facts import Definition
from alf_tui.gates.diff import FileChange

_COMMENT = ("# ", "//", "/*")


class Edits:
    def __init__(self, change: FileChange) -> None:
        self._change = change
        self._removed = [line.number for line in change.removed]
        self._after: list[int] = []  # for each added line, the old line that it follows
        passed = 0
        for count, line in enumerate(change.added):
            kept = line.number - 1 - count  # the unchanged lines above it
            while passed < len(self._removed) and self._removed[passed] <= kept + passed + 1:
                passed += 1
            self._after.append(kept + passed)

    def moved(self, line: int) -> int | None:
        """Where an old line is now, or None if it is gone."""
        return (
            None
            if self.removes(line)
            else line - bisect_left(self._removed, line) + bisect_left(self._after, line)
        )

    def removes(self, line: int) -> bool:
        at = bisect_left(self._removed, line)
        return self._removed[at : at + 1] == [line]

    def touched(self, definitions: list[Definition]) -> list[Definition]:
        """For each edit the innermost definition that it is in, in the file's order."""
        within: dict[int, list[Definition]] = {}  # by line, outermost first
        for each in definitions:
            if each.kind != "local":
                for line in range(each.first, each.last + 1):
                    within.setdefault(line, []).append(each)
        found = {within[n][-1] for n, text in self._change.removed if n in within and _matters(text)}
        found.update(each for each in definitions if each.kind != "local" and self.removes(each.line))
        for after, lines in self._insertions():
            indent = len(lines[0]) - len(lines[0].lstrip())
            # At a definition's end, only deeper lines belong to it.
            around = [each for each in within.get(after, ()) if after < each.last or indent > each.indent]
            if lines[-1].lstrip().startswith(("@", "#[")) and after + 1 in within:
                around = within[after + 1]
            found.update(around[-1:])
        return [each for each in definitions if each in found]

    def _insertions(self) -> Iterator[tuple[int, list[str]]]:
        for after, group in groupby(zip(self._after, self._change.added, strict=True), lambda pair: pair[0]):
            if lines := [line.text for _, line in group if _matters(line.text)]:
                yield after, lines


def _matters(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(_COMMENT)
