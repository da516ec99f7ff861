"""Gates on a diff's bulk. Each gives a message for the Developer, or None."""

import re
from collections import Counter
from collections.abc import Sequence

from alf_tui.gates.diff import FileChange, Line, is_code, is_lock_file, is_test
from seats.text import one_line

_BLOCK = 12  # lines of logic that must match in a row to be a copy
_COPIED = 150  # copied lines that make it mass copy-paste, if they are also this share of what is added:
_COPIED_SHARE = 1 / 3

_NOT_WRITTEN_BY_HAND = re.compile(
    r"(?:^|/)(?:fixtures?|__snapshots__|vendor|third_party|migrations|generated|gen|locales?|examples?)/"
    r"|\.(?:pb|gen|generated|min|d)\.|_pb2|\.pyi$"
)
_GENERATED = re.compile(r"(?i)do not edit|@generated|auto-?generated")
_LOGIC = re.compile(r"\w\(|[\w\]] ?[:+-]?= ?[a-zA-Z_]|^(?:if|else|for|while|return|raise|throw|try)\b")
_NO_LOGIC = re.compile(r"""[#*"'\[{(@]|//|/\*|(?:import|from|use|using)\b|.*,$""")
_CONFLICT = re.compile(r"(<{7}|>{7})(?: |\r?$)")


def too_large(changes: Sequence[FileChange], files: int, lines: int) -> str | None:
    sizes = {c.path: len(c.added) + len(c.removed) for c in changes if not is_lock_file(c.path)}
    over = []
    if len(sizes) > files:
        over.append(f"touches {len(sizes):,} files (the limit is {files:,})")
    if (total := sum(sizes.values())) > lines:
        over.append(f"adds or removes {total:,} lines (the limit is {lines:,})")
    if not over:
        return None
    largest = ", ".join(f"{one_line(path)} ({size:,})" for path, size in Counter(sizes).most_common(5))
    return (
        f"The change {' and '.join(over)}, lock files aside. Most lines are in: {largest}. "
        "Remove generated files, reformatting and whatever else the ticket does not need. "
        "If it cannot be done within the limit, stop and say so."
    )


def copy_paste(changes: Sequence[FileChange]) -> str | None:
    """Long runs of logic that the change adds more than once. Tests, data and generated code may repeat."""
    first_seen: dict[tuple[str, ...], tuple[str, int, int]] = {}
    moved = Counter(block for change in changes for block in _blocks(_logic(change.removed)))
    copied: set[tuple[str, int]] = set()
    example, total = "", 0
    for change in filter(_is_written_by_hand, changes):
        lines = _logic(change.added)
        total += len(lines)
        for n, block in enumerate(_blocks(lines)):
            path, place, number = first_seen.setdefault(block, (change.path, n, lines[n].number))
            if (path == change.path and n - place < _BLOCK) or len(set(block)) < _BLOCK // 2:
                continue
            if moved[block] > 1:  # these copies were there before
                moved[block] -= 1
                continue
            copied.update((change.path, line.number) for line in lines[n : n + _BLOCK])
            example = (
                example or f"{one_line(change.path)}:{lines[n].number} repeats {one_line(path)}:{number}"
            )
    if len(copied) < max(_COPIED, total * _COPIED_SHARE):
        return None
    return (
        f"{len(copied):,} of the {total:,} added lines of logic are copies of others; for example {example}. "
        "Write the shared logic once and call it from each place."
    )


def conflict_markers(changes: Sequence[FileChange]) -> str | None:
    places = []
    for change in changes:
        markers = [line for line in change.added if _CONFLICT.match(line.text)]
        # Documents and test data may show a conflict on purpose, but a document does so in a fence.
        if markers and (is_code(change.path) or not (is_test(change.path) or _is_fenced(change, markers[0]))):
            places.append(f"{one_line(change.path)}:{markers[0].number}")
    if not places:
        return None
    return f"Conflict markers are left at {', '.join(places[:10])}. Resolve each and delete its markers."


def _is_fenced(change: FileChange, marker: Line) -> bool:
    above = (line for line in change.added if line.number < marker.number)
    return sum(line.text.startswith(("```", "~~~")) for line in above) % 2 == 1


def _is_written_by_hand(change: FileChange) -> bool:
    return (
        is_code(change.path)
        and not (is_test(change.path) or _NOT_WRITTEN_BY_HAND.search(change.path))
        and not any(_GENERATED.search(line.text) for line in change.added[:10])
    )


def _logic(lines: Sequence[Line]) -> list[Line]:
    """The lines that do something, as opposed to comments, imports, brackets and rows of a table."""
    tidy = (Line(line.number, " ".join(line.text.split())) for line in lines)
    return [line for line in tidy if _LOGIC.search(line.text) and not _NO_LOGIC.match(line.text)]


def _blocks(lines: Sequence[Line]) -> list[tuple[str, ...]]:
    texts = [line.text for line in lines]
    return [tuple(texts[n : n + _BLOCK]) for n in range(len(texts) - _BLOCK + 1)]
