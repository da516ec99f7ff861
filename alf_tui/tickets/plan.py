"""A plan file: one ticket for each task heading."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from alf_tui.tickets.blockers import NUMBER, ticket_id
from alf_tui.tickets.fields import Kind, label
from alf_tui.tickets.markdown import LINE_END, Line, scan
from alf_tui.tickets.notes import without_notes
from alf_tui.tickets.parse import Parsed, parse_lines, title_heading
from seats.text import one_line

_TASK = re.compile(
    rf"(?:\[[ x]\])?[\W_]*+((?:task|ticket|issue|slice) ?#?(?:t-?)?|t-?)?({NUMBER})(?![^\W_]|-\d|['’]s)"
    r"[\]*_]*+ ?[-–—:：.·|)]* ?(.*)",
    re.I,
)
_BETWEEN_TASKS = re.compile(r"\W*(?:checkpoint|phase|milestone)\b", re.I)
_BLOCKERS = {Kind.BLOCKERS, Kind.DEPENDENCIES}
_FIELDS = {Kind.WHAT, Kind.CRITERIA, *_BLOCKERS}


@dataclass(frozen=True)
class Task:
    ticket: Parsed
    start: int  # its heading's line


@dataclass(frozen=True)
class ParsedPlan:
    text: str
    frame: Parsed  # all that is outside the tasks
    tasks: tuple[Task, ...]
    fault: str  # why a task would be lost without a word, and what to do about it

    @property
    def essence(self) -> str:
        return "\n".join([self.frame.essence, *(task.ticket.essence for task in self.tasks)])


def parse_plan(text: str, source: str = "") -> ParsedPlan:
    text = LINE_END.sub("\n", without_notes(text.removeprefix("\ufeff")))
    rows, lines = text.split("\n"), scan(text)
    tasks: list[Task] = []
    outside: list[Line] = []
    at, sections = 0, _sections(lines)
    for start, end, heading in sections:
        outside += lines[at:start]
        section = "\n".join(rows[start:end]).rstrip() + "\n"
        id = ticket_id(heading[2])
        ticket = parse_lines(lines[start:end], lines[start], section, id, source)
        tasks.append(Task(replace(ticket, title=heading[3].strip("*_ ") or f"Task {id}"), start))
        at = end
    outside += lines[at:]
    frame_text = "\n".join(rows[line.number] for line in outside)
    frame = parse_lines(outside or [Line(0, "")], title_heading(outside), frame_text, "", source)
    if sections and sections[0][0] < frame.top:  # the plan's own note goes above every task
        frame = replace(frame, top=sections[0][0])
    fault = _unnumbered(outside) or _swallowed(lines) or _run_together(lines, sections)
    return ParsedPlan(text, frame, tuple(tasks), fault)


def _sections(lines: Sequence[Line]) -> list[tuple[int, int, re.Match[str]]]:
    """Each task's first line, the line after its last, and its heading."""
    headings = [line for line in lines if line.heading]
    numbered = {line.number: found for line in headings if (found := _TASK.match(line.text))}
    # `## 2. Goals` is a mere chapter where other headings say `Task 2`.
    named = {number: found for number, found in numbered.items() if found[1]}
    starts = named or numbered
    sections = []
    for n, heading in enumerate(headings):
        if heading.number not in starts:
            continue
        later = (headings[m] for m in range(n + 1, len(headings)))
        after = next((line for line in later if line.number in starts or _ends(heading, line)), None)
        end = after.number if after else len(lines)
        groups_others = after is not None and end in starts and after.heading > heading.heading
        if groups_others or not named:
            kinds = _kinds(lines[heading.number + 1 : end])
            if not kinds & (_FIELDS - {Kind.WHAT}):
                continue
        sections.append((heading.number, end, starts[heading.number]))
    return sections


def _ends(task: Line, heading: Line) -> bool:
    if _BETWEEN_TASKS.match(heading.text):
        return True
    if heading.heading == task.heading:
        return not _kinds([heading]) & {Kind.WHAT, Kind.CRITERIA, Kind.BLOCKERS}
    return heading.heading < task.heading


def _kinds(lines: Sequence[Line]) -> set[Kind]:
    return {found[0] for line in lines if (found := label(line))}


def _unnumbered(outside: Sequence[Line]) -> str:
    heading, kinds = None, set[Kind]()
    for line in outside:
        if line.heading:
            heading, kinds = line, set()
        elif heading and heading.heading > 1 and not _BETWEEN_TASKS.match(heading.text):
            kinds |= _kinds([line]) & _FIELDS
            if len(kinds) > 1:
                return f'"{one_line(heading.text)}" reads like a task: head it "Task N: Title".'
    return ""


def _run_together(lines: Sequence[Line], sections: list[tuple[int, int, re.Match[str]]]) -> str:
    """A task whose heading is not one would become part of the task above it."""
    for start, end, heading in sections:
        kinds = Counter(
            found[0] for line in lines[start + 1 : end] if not line.depth and (found := label(line))
        )
        if sum(kinds[kind] > 1 for kind in _FIELDS) > 1:
            return f'"{one_line(heading[0])}" has its fields twice: give the second task a numbered heading.'
    return ""


def _swallowed(lines: Sequence[Line]) -> str:
    """A fence that is never closed turns every task below it into code."""
    tail = list(takewhile(lambda line: line.code, dropwhile(lambda line: line.blank, reversed(lines))))
    if tail and not re.fullmatch(r"\s*(?:`{3,}|~{3,})", tail[0].text):
        for line in reversed(tail):
            if line.text.startswith("#") and (task := _TASK.match(line.text)) and task[1]:
                return f'"{one_line(line.text)}" is in a code fence that never ends: close the fence.'
    return ""
