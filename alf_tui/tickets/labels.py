"""Changing a ticket's labels, in the form they already have."""

import re
from collections.abc import Collection

from alf_tui.tickets.markdown import LINE_END
from alf_tui.tickets.notes import Note, insertion, line_starts
from alf_tui.tickets.parse import Parsed
from alf_tui.tickets.status import Edit, edited, new_field
from alf_tui.tickets.traits import split_values

SPEC = "alf:spec"  # unless the configuration names another
_VALUE = r"(?P<value>.*?)\s*(?:$|<!--| [|·•] | \*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：]))"
_FIELD = re.compile(rf"(?<![^\W_])(?:labels?|tags)[*_\"'\s]*[:：][*_]*{_VALUE}", re.I)
_ITEM = re.compile(r"(\s*- )(.*)")


def set_labels(text: str, notes: list[Note], ticket: Parsed, wanted: Collection[str]) -> str:
    """The whole file, from its text without notes and the notes, with just those labels on `ticket`."""
    starts, keep = line_starts(text), {label.casefold() for label in wanted}
    new = list(
        {each.casefold(): each for each in wanted if each.casefold() not in ticket.traits.labels}.values()
    )
    rows = {n: LINE_END.split(text[starts[n] : starts[n + 1]])[0] for n in ticket.label_lines}
    edits: list[Edit] = []
    for number, row in rows.items():
        start = starts[number]
        if field := _FIELD.search(row):
            below = rows.get(number + 1, "")
            if not field["value"] and _ITEM.match(below) and not _FIELD.search(below):
                continue  # a YAML list follows
            old = split_values(field["value"])
            if (values := [*(each for each in old if each.casefold() in keep), *new]) != old:
                edits.append((start + field.start("value"), start + field.end("value"), _like(field, values)))
        elif item := _ITEM.match(row):
            old = split_values(item[2])
            if (values := [*(each for each in old if each.casefold() in keep), *new]) != old:
                lines = insertion(text, start, [item[1] + each for each in values])
                edits.append((start, starts[number + 1], lines))
        else:
            continue
        new = []
    if new:
        edits.append(new_field(text, starts[ticket.top], f"**Labels:** {', '.join(new)}"))
    return edited(text, notes, edits)


def _like(field: re.Match[str], values: list[str]) -> str:
    old = field["value"].strip()
    mark = next((mark for mark in "`\"'" if old.lstrip("[ ").startswith(mark)), "")
    if old.startswith("["):
        return f" [{', '.join(mark + each + mark for each in values)}]"
    listed = ", ".join(f"`{each}`" if mark == "`" else each for each in values)
    return listed and (f" {listed}" if mark == "`" else f" {mark}{listed}{mark}")
