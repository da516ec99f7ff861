"""A ticket's labelled parts, whether the label is a heading, bold text, `Key: value` or front matter."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

lazy import yaml

from alf_tui.tickets.markdown import Line


class Kind(Enum):
    TITLE = auto()
    WHAT = auto()
    SUMMARY = auto()  # stands in for WHAT where there is none
    CRITERIA = auto()
    BLOCKERS = auto()
    DEPENDENCIES = auto()  # blockers too, though beside BLOCKERS it may well list libraries
    STATUS = auto()
    COMMENTS = auto()
    OTHER = auto()  # of no use to the gate, but it ends the field before it
    UNKNOWN = auto()


_NAMES = {
    Kind.TITLE: "title",
    Kind.WHAT: "what to build, what to do, description, what",
    Kind.SUMMARY: "summary, goal, objective, desired behavior, desired behaviour, user story",
    Kind.CRITERIA: "acceptance criteria, acceptance criterion, acceptance, criteria, done when, ac,"
    "definition of done, success criteria, acceptance tests",
    Kind.BLOCKERS: "blocked by, blockedby, blocked on, blockers, blocker, depends on, dependson, depends",
    Kind.DEPENDENCIES: "dependencies, dependency, deps, prerequisites",
    Kind.STATUS: "status",
    Kind.COMMENTS: "comments",
    Kind.OTHER: "verification, verify, checkpoint, files, files likely touched, estimated scope, estimate,"
    "out of scope, non goals, notes, parent, type, category, priority, labels, owner, assignee, source,"
    "spec, blocks, size, user stories covered, open questions, test plan",
}
_KINDS = {name.strip(): kind for kind, names in _NAMES.items() for name in names.split(",")}

_BOLD = re.compile(r"[^\w*`\[]{0,4}(\*{1,3}|_{1,3})([^*]{1,80}?)( ?[:：] ?)?\1(?: ?([:：]|[-–—](?= )))? ?")
_PLAIN = re.compile(r"([^:：`\[]{1,60}?) ?[:：](?!//) ?")
_NEXT_LABEL = re.compile(r"(?<= )(?=\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：]))|(?<= [|·] )(?=\w[\w ]{1,20}:)")
_UNPUNCTUATED = re.compile(r"(?:blocked by|depends on) (?=#?\d|tasks? \d|none\b)", re.I)
_UNMISTAKABLE = re.compile(r"\W*(?:what to build|acceptance criteria)\b", re.I)  # whatever follows
_ENTRY = re.compile(r"( *)[\"']?(\w[\w -]*+)[\"']?:(.*)")
_WORD = re.compile(r"[^\W\d_]+")  # so a label may be numbered


@dataclass(slots=True)
class Field:
    kind: Kind
    label: Line
    lines: list[Line] = field(default_factory=list)  # its value, starting with the rest of the label's line
    own: list[Line] = field(default_factory=list)  # the same lines as they were written, and the label
    grouped: bool = False  # its value opened with a label of its own, so more of those may follow

    @property
    def value(self) -> Line | None:
        return next((line for line in self.lines if not line.blank), None)

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.own.append(line)


def label(line: Line) -> tuple[Kind, str] | None:
    """The kind of label that `line` starts with, and the text after it."""
    text = line.text
    if line.code or line.box or not text:
        return None
    if bold := _BOLD.match(text):
        name, _, inner = bold[2].partition(":")
        rest = f"{inner} {text[bold.end() :]}".strip()
        kind = _kind(name)
        if bold[3] or bold[4] or inner or not rest or kind is Kind.BLOCKERS:
            return kind, rest
    if (plain := _PLAIN.match(text)) and (kind := _kind(plain[1])) is not Kind.UNKNOWN:
        return kind, text[plain.end() :]
    if text[0].isupper() and (bare := _UNPUNCTUATED.match(text)):
        return Kind.BLOCKERS, text[bare.end() :]
    if line.heading:
        opening = _UNMISTAKABLE.match(text) if line.heading > 1 else None
        return _kind(opening[0] if opening else text), ""
    if not line.depth and len(text) < 20 and text[0].isupper() and " " in text and text[-1].isalpha():
        kind = _kind(text)
        if kind in (Kind.WHAT, Kind.CRITERIA, Kind.BLOCKERS):
            return kind, ""
    return None


def _kind(name: str) -> Kind:
    """A label may carry a remark or a translation: either side of a bracket or slash can name it."""
    for part in re.split(r"[(（/]| [-–—] ", name[:100].lower()):
        if not re.search(r"\d\W*$", part) and (kind := _KINDS.get(" ".join(_WORD.findall(part)))):
            return kind
    return Kind.UNKNOWN


def split_labels(lines: Sequence[Line]) -> Iterator[Line]:
    """`**Status:** open · **Blocked by:** 2` as two lines with the same number."""
    for line in lines:
        parts = [line.text] if line.front or line.heading else _NEXT_LABEL.split(line.text, 20)
        if len(parts) > 1 and "`" not in parts[0][-2:] and label(line):
            yield from (replace(line, text=part.rstrip(" |·•")) for part in parts)
        else:
            yield line


def read_fields(lines: Sequence[Line]) -> list[Field]:
    """Every field in order. A line belongs to one at most."""
    fields = _front_matter([line for line in lines if line.front])
    section: Field | None = None  # under a heading
    inline: Field | None = None  # under any other label; it interrupts the section
    for line in lines:
        if line.front:
            continue
        found = label(line)
        current = inline or section
        if found and (not current or _opens(found[0], line, current, section)):
            kind, rest = found
            opened = Field(kind, line, [Line(line.number, rest)] if rest else [], [line])
            fields.append(opened)
            if line.heading:
                section, inline = opened, None
            else:
                inline = opened
            continue
        if inline and not _continues(inline, line):
            inline, current = None, section
        if current:
            current.grouped = current.grouped or (found is not None and not current.value)
            current.add(line)
    return fields


def _opens(kind: Kind, line: Line, current: Field, section: Field | None) -> bool:
    """Whether a label starts a new field, or is only part of what the current one says."""
    if section and section.kind is Kind.COMMENTS:
        return 0 < line.heading <= section.label.heading
    if current.kind is Kind.COMMENTS:
        return bool(line.heading) and kind is not Kind.UNKNOWN
    if kind is Kind.COMMENTS and not line.heading and (line.depth or label(line) != (kind, "")):
        return False
    if current.kind not in (Kind.WHAT, Kind.SUMMARY, Kind.CRITERIA, Kind.BLOCKERS, Kind.DEPENDENCIES):
        return True
    minor = kind in (Kind.UNKNOWN, Kind.OTHER, Kind.TITLE, Kind.SUMMARY)
    if line.heading:
        return not (minor and 0 < current.label.heading < line.heading)
    if kind in (Kind.BLOCKERS, Kind.DEPENDENCIES, Kind.CRITERIA):
        return True
    if line.depth > current.label.depth:
        return kind is Kind.STATUS and line.text.startswith("**") and current.kind is not Kind.WHAT
    if current.kind in (Kind.BLOCKERS, Kind.DEPENDENCIES):
        return kind is not Kind.UNKNOWN or not re.match(r"\W*(?:tasks? |t-?)?\d", line.text, re.I)
    if kind is Kind.UNKNOWN:
        return bool(not current.label.heading and not current.grouped and current.value)
    return not (minor and current.label.heading and current.kind is not Kind.CRITERIA)


def _continues(inline: Field, line: Line) -> bool:
    """Whether an unlabelled line still belongs to a field that has no heading."""
    if line.rule or 0 < line.depth <= inline.label.depth:
        return False
    if inline.kind in (Kind.STATUS, Kind.TITLE):
        return not (inline.value or line.box or line.code)
    if inline.kind not in (Kind.BLOCKERS, Kind.DEPENDENCIES) or line.blank or not inline.value:
        return True
    last = inline.lines[-1]
    if line.depth:
        return not line.box or last.box
    if last.blank:
        return False
    return last.text.endswith((",", ";", " and")) or not re.match(r"[^\W\d][^\d:]{0,30}: ", line.text)


def _front_matter(lines: list[Line]) -> list[Field]:
    entries: list[Field] = []
    indent = None
    for line in lines:
        entry = _ENTRY.match(line.text)
        if entry and (indent is None or len(entry[1]) <= indent + 1):
            indent = len(entry[1])
            entries.append(Field(_kind(entry[2]), line, [Line(line.number, entry[3])], [line]))
        elif entries and line is not lines[-1]:
            entries[-1].add(line)
    for found in entries:
        if found.kind is Kind.WHAT:
            found.kind = Kind.SUMMARY
        elif found.kind in (Kind.CRITERIA, Kind.COMMENTS):
            found.kind = Kind.OTHER
        values = [] if found.kind in (Kind.OTHER, Kind.UNKNOWN) else _yaml_values(found.lines)
        found.lines = [Line(found.label.number, " ".join(value.split()), depth=1) for value in values]
    return entries


def _yaml_values(lines: list[Line]) -> list[str]:
    """One entry's values as text. Each is read alone, so a slip in another entry costs nothing."""
    written = "\n".join(line.text.expandtabs(2) for line in lines).rstrip()
    if written.strip() in ("null", "~"):
        return ["None"]
    if re.fullmatch(r" *\w[\w ,.-]*", written) or len(written) > 20_000:
        return [written]
    try:
        # To YAML `#12` starts a comment, which would lose a blocker. BaseLoader keeps `010` as typed.
        value = yaml.load("key: " + re.sub(r"#(?=\d)", "＃", written), yaml.BaseLoader)["key"]
    except yaml.YAMLError, RecursionError:
        return [written]
    items = (value or ["None"]) if isinstance(value, list) else [value]
    return [item.replace("＃", "#") if isinstance(item, str) else written for item in items]
