"""Outside text in a draft's Markdown. It may keep emphasis, lists and code, and can do nothing else."""

import hashlib
import re

from seats.text import one_line, printable

_SPAN_OR_MARK = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|[\\`<\[]")
_STRUCTURE = re.compile(r"^([\s>*+\d.)-]*?)(#|~~~|[-=_*](?=[-=_*\s]*$))")
_JOINER = "\u2060"  # cannot be seen, and ends a word for a forge
_LIVE = re.compile(
    rf"(?<![a-z\d])(?:@|&#0*64;|&#x0*40;|&commat;)(?=[^\s{_JOINER}])"
    r"|(?<![a-z\d])(?=(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)[\W_]{1,20}?"
    r"(?:[\w./-]{0,200}(?:[#!]\w|&num;)|gh-\d|\S{0,300}/(?:issues|pulls?)/\d|[^]\n]{0,200}\][(\[]))[a-z]"
    r"|<!--\s{0,20}alf(?=:)",
    re.I,
)


def defuse(text: str) -> str:
    """It reads the same, but mentions nobody, closes no issue and holds none of the line's markers.

    Code is not spared: a commit message has no code spans, and forges differ on where one ends.
    """
    return _LIVE.sub(rf"\g<0>{_JOINER}", text)


def without_markers(text: str) -> str:
    """For a file, where only the line's markers mean anything."""
    return text.replace("<!-- alf:", f"<!-- alf{_JOINER}:")


def digest(*parts: str) -> str:
    """Any text as a word that a marker can hold."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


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
