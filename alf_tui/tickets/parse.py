"""One ticket, read from its Markdown alone. The readiness gate then sets it among the others."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from alf_tui.tickets.blockers import NUMBER, Statement, ticket_id
from alf_tui.tickets.fields import Field, Kind, label, read_fields, split_labels
from alf_tui.tickets.markdown import CODE_SPAN, LINE_END, Line, scan
from alf_tui.tickets.notes import blank_comments, without_comments, without_notes
from alf_tui.tickets.traits import NO_TRAITS, Traits, read_traits, trait_lines

_DONE = re.compile(
    r"[\W_]*(?:x\] \W*)?(?:done|closed|resolved|completed?|finished|fixed|implemented|merged|shipped"
    r"|won['’]?t[ _-]?(?:fix|do)|cancell?ed|dropped|abandoned|rejected|superseded|obsolete|duplicate)"
    r"(?![^\W_]|-\w|\?)",
    re.I,
)
_TITLE_NUMBER = re.compile(
    rf"(?:(task|ticket|issue) )?(t-?|#)?({NUMBER})(?:( ?[:：·|—–)]|\. | - )| |$) ?", re.I
)
_PLACEHOLDER = re.compile(
    r"(?<![\w/.-])(?:(?i:tbd|tbc)|TODO|FIXME)(?![^\W_]|[/-]\w|\.\w)|\?{3}|(?i:^to ?do ?:|\blorem ipsum\b)"
)
# What is left of a template that nobody filled in.
_UNFILLED = re.compile(
    r"<[^<>=]* [^<>=]*>|\[[^\[\]]+\]|\{\{[^{}]*\}\}|\.{3}|…|todo|placeholder|(?:acceptance )?criterion \d"
    r"|to be (?:determined|decided|defined|confirmed)",
    re.I,
)


@dataclass(frozen=True)
class Parsed:
    """What a ticket says. Line numbers count from 0 in its file, less any note."""

    id: str
    title: str
    source: str
    text: str = ""
    essence: str = ""
    what: str = ""
    criteria: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()  # on what blocks it
    placeholder: str = ""  # the first line that holds one
    done: bool = False
    unreadable: str = ""  # why, and what to do about it
    traits: Traits = NO_TRAITS
    top: int = 0  # the line above which a note or a new status goes
    statuses: tuple[tuple[int, bool], ...] = ()  # each one's line, and whether its label is on it
    label_lines: tuple[int, ...] = ()
    comment_lines: tuple[int, ...] = ()  # of a Comments section


def parse_ticket(text: str, id: str, source: str = "", title: str = "", default_title: str = "") -> Parsed:
    """Read a ticket file's text or an issue's body. `title` is for a tracker that keeps its own."""
    text = LINE_END.sub("\n", without_notes(text.removeprefix("\ufeff")))
    lines = scan(blank_comments(text))
    heading = title_heading(lines)
    ticket = parse_lines(lines, heading, without_comments(text), id, source)
    return replace(ticket, title=title or ticket.title or default_title)


def parse_lines(lines: Sequence[Line], heading: Line | None, text: str, id: str, source: str) -> Parsed:
    """`heading` is the one of `lines` that holds the title."""
    lines = list(split_labels(lines))
    fields = read_fields([line for line in lines if line is not heading])

    def labelled(*kinds: Kind) -> list[Field]:
        return [field for field in fields if field.kind in kinds]

    def under(*kinds: Kind) -> list[Line]:
        return [line for field in labelled(*kinds) for line in field.lines]

    comments = {line.number for field in labelled(Kind.COMMENTS) for line in field.own}
    what = under(Kind.WHAT if labelled(Kind.WHAT) else Kind.SUMMARY)
    if labelled(Kind.CRITERIA):
        checklist = under(Kind.CRITERIA)
    else:
        listed = {line.number for line in under(Kind.BLOCKERS, Kind.DEPENDENCIES) if _is_reference(line)}
        listed |= comments
        checklist = list(_boxes(line for line in lines if line.number not in listed))
        what = [line for line in what if not line.box]
    criteria = [line.text for line in _paragraphs(checklist) if line.box and line.text]
    statuses = _statuses(labelled(Kind.STATUS))
    unsaid = {_key(line) for field in statuses for line in _status_lines(field)}
    said = [line for line in lines if line.number not in comments and line is not heading]
    # Among what is to be built, `Label: Save` is more likely about a button.
    work = {line.number for line in [*what, *checklist] if not re.match(r"\W*labels", line.text, re.I)}
    labels = [line for name, line, _ in trait_lines(said) if name == "label" and line.number not in work]
    unsaid |= set(map(_key, labels))
    titles = [line.text for line in [*under(Kind.TITLE), *filter(None, [heading])] if line.text]
    return Parsed(
        id=id,
        title=_bare_title(next(iter(titles), ""), id),
        source=source,
        text=text,
        essence=_essence(line for line in lines if line.number not in comments and _key(line) not in unsaid),
        what="\n".join(("- " if line.depth > 0 else "") + line.text for line in what).strip(),
        criteria=tuple(criteria),
        statements=tuple(
            _statements(labelled(Kind.BLOCKERS, Kind.DEPENDENCIES), bool(labelled(Kind.CRITERIA)))
        ),
        placeholder=_placeholder(what, checklist),
        done=any(_DONE.match(field.value.text) for field in statuses if field.value),
        traits=read_traits(said),
        top=_top(lines, heading),
        statuses=tuple(_status_place(field) for field in statuses),
        label_lines=tuple(line.number for line in labels),
        comment_lines=tuple(sorted(comments)),
    )


def _key(line: Line) -> tuple[int, str]:
    return line.number, line.text


def title_heading(lines: Sequence[Line]) -> Line | None:
    """The first heading, unless it labels a field. `# Comments` or `# Status` at the top is a title."""
    first = next((line for line in lines if line.heading), None)
    kind = (label(first) or (Kind.UNKNOWN, ""))[0] if first else None
    if not first or kind in (Kind.WHAT, Kind.CRITERIA, Kind.BLOCKERS):
        return None
    return first if first.heading == 1 or kind is Kind.UNKNOWN or _TITLE_NUMBER.match(first.text) else None


def _bare_title(title: str, id: str) -> str:
    title = title.replace("**", "")
    number = _TITLE_NUMBER.match(title)
    if number and (number[1] or number[4] or ticket_id(number[3]) == id):
        return title[number.end() :]
    return title


def _top(lines: Sequence[Line], heading: Line | None) -> int:
    """Under the title, if the ticket opens with one, and else under the front matter."""
    body = [line for line in lines if not line.front]
    if not body:
        return lines[-1].number + 1
    if heading and heading is next(line for line in body if not line.blank):
        below = (line.number for line in body if line.number > heading.number and not line.joined)
        return next(below, body[-1].number + 1)
    return body[0].number


def _statuses(fields: list[Field]) -> list[Field]:
    """The front matter's and the first in the body. A later `Status:` is about something else."""
    return [f for f in fields if f.label.front][:1] + [f for f in fields if not f.label.front][:1]


def _status_value(status: Field) -> Line | None:
    value = status.value
    return value if value and not (value.box or value.code or value.heading) else None


def _status_lines(status: Field) -> list[Line]:
    if status.label.front:
        return status.own
    return [status.label, *filter(None, [_status_value(status)])]


def _status_place(status: Field) -> tuple[int, bool]:
    line = _status_value(status) or status.label
    if status.label.front and status.label.text.rstrip().endswith(":"):
        line = next((below for below in status.own[1:] if below.text.strip()), line)
    return line.number, line.number == status.label.number


def _essence(lines: Iterable[Line]) -> str:
    return " ".join(word for line in lines for word in (("[ ] " if line.box else "") + line.text).split())


def _boxes(lines: Iterable[Line]) -> Iterable[Line]:
    """The boxes, with the lines they wrap onto and the bullets under them."""
    depth = 0
    for line in lines:
        if line.box:
            depth = line.depth
        elif line.blank or line.heading or 0 < line.depth <= depth or (depth and label(line)):
            depth = 0
        if depth:
            yield line


def _paragraphs(lines: Iterable[Line]) -> list[Line]:
    """Each paragraph or list item as one line, without the code."""
    groups: list[list[Line]] = []
    wraps = False
    for line in lines:
        if line.blank or line.code:
            wraps = False
        elif wraps and not (line.depth or line.heading):
            groups[-1].append(line)
        else:
            groups.append([line])
            wraps = not line.heading
    return [
        Line(first.number, " ".join(line.text for line in group), depth=first.depth, box=first.box)
        for group in groups
        for first in group[:1]
    ]


def _is_reference(line: Line) -> bool:
    return line.box and bool(re.match(r"\W*(?:#\d|0\d|(?:task|ticket|issue) #?\d|\d+\W*$)", line.text, re.I))


def _statements(fields: list[Field], boxes_too: bool) -> Iterable[Statement]:
    explicit = any(field.kind is Kind.BLOCKERS and field.value for field in fields)
    for field in fields:
        parts = _paragraphs(_one_reference_a_line(field.lines))
        parts = [part for part in parts if part.text and (boxes_too or not part.box or _is_reference(part))]
        said = _statement_end(field)
        for n, part in enumerate(parts):
            introduces = part.text.endswith(":") and n + 1 < len(parts)
            remark = n > 0 and (not part.depth or 0 < parts[0].depth < part.depth or part.number > said)
            aside = introduces or remark or (explicit and field.kind is Kind.DEPENDENCIES)
            yield Statement(part.text, aside)


def _statement_end(field: Field) -> float:
    """The line where the statement is over. One that starts beside its label ends with its paragraph."""
    value = field.value
    if not value or value.number != field.label.number or value.text.endswith(":"):
        return math.inf
    return next((line.number for line in field.lines if line.blank), math.inf)


def _one_reference_a_line(lines: list[Line]) -> Iterable[Line]:
    """Blockers put one under another without bullets are a list, not a wrapped sentence."""
    brackets = 0
    for line in lines:
        if not (brackets > 0 or line.depth or line.code) and re.match(r"\W*(?:task )?\d", line.text, re.I):
            yield Line(line.number, line.text, depth=1)
        else:
            yield line
        brackets += line.text.count("(") - line.text.count(")")


def _placeholder(what: list[Line], checklist: list[Line]) -> str:
    said = _paragraphs(what)
    criteria = _paragraphs(checklist)
    for line in [*said[: len(said) == 1], *criteria]:
        if _UNFILLED.fullmatch(line.text.strip("*_ ").removesuffix(".") or line.text) or line.text == "...":
            return line.text
    for line in [*said, *criteria]:
        prose = CODE_SPAN.sub("code", line.text).replace("__", " ").strip("*_")
        if found := _PLACEHOLDER.search(prose):
            return prose[max(0, found.start() - 60) : found.end() + 40]
    return ""
