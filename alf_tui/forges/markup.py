"""Outside text in a draft's Markdown. It may keep emphasis, lists and code, and can do nothing else."""

import re

from seats.text import one_line, printable

_SPAN_OR_MARK = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|[\\`<\[]")
_STRUCTURE = re.compile(r"^([\s>*+\d.)-]*?)(#|~~~|[-=_*](?=[-=_*\s]*$))")


def inline(text: str) -> str:
    return _escaped(one_line(text, 1000))


def block(text: str) -> str:
    return "\n".join(map(_escaped, printable(text).strip().split("\n")))


def code(text: str) -> str:
    line = one_line(text, 1000)
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _escaped(line: str) -> str:
    """No HTML, link or image, and no heading, rule or fence that would pass for the line's own."""
    return _STRUCTURE.sub(
        r"\1\\\2", _SPAN_OR_MARK.sub(lambda found: found[0] if found[1] else f"\\{found[0]}", line)
    )
