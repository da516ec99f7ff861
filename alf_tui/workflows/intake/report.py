"""A report: a stranger's text, made safe to keep and to show."""

import os
import re
import unicodedata
from dataclasses import dataclass
from typing import BinaryIO

from alf_tui.config.intake import source_name
from alf_tui.errors import UsageError
from alf_tui.forges.markup import digest
from alf_tui.gates.secrets import redact
from alf_tui.tickets.markdown import LINE_END
from seats.text import one_line, printable

MAX_BYTES = 1 << 20
TOO_LARGE = "A report may be 1 MB at most. Send the part that matters."
KEY = "report/"
TOKEN = "ALF_INTAKE_TOKEN"
_KEPT = 16_000  # characters

_ACCENTED = re.compile(r".[^\0-\x7f]{1,60}")  # in pieces, as NFC takes minutes over a long run of accents
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_IS = r"""\\?["']?[ \t]{0,3}(?:=>|[=:])[ \t]{0,3}"""
# Logs hold credentials of no known shape, which only their place gives away. What is in a group stays.
_CREDENTIALS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"((?:authorization|cookie){_IS})[^\n]+",
        r"(\bbearer )[\w.~+/=-]{16,}",
        r"(://[^\s:/@]{0,80}:)[^\s/]{1,200}(?=@)",
        r"((?:passw(?:or)?d|secret|(?<!unexpected )token|(?:api|access|secret|private)[_-]?key|session_?id)"
        rf"""{_IS})(?:"[^"\n]{{1,500}}"|'[^'\n]{{1,500}}'|[^\s&]{{4,}})""",
        r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    )
]


@dataclass(frozen=True)
class Report:
    key: str  # the same for each report of one problem from one source
    source: str
    title: str
    body: str

    @classmethod
    def of(cls, source: str, title: str, body: str, fingerprint: str | None) -> Report:
        try:
            source = source_name(source)
        except ValueError as error:
            raise UsageError(f'"{one_line(source, 60)}" will not do: {error}.') from None
        if not (title := one_line(_cleaned(title[:_KEPT]), 120)):
            raise UsageError("A report needs a title.")
        body, fingerprint = _cleaned(body), (fingerprint or "").strip()
        same = digest(fingerprint) if fingerprint else digest(title, " ".join(body.split()))
        if len(body) > _KEPT:  # a traceback has its point at the end
            left_out = f"[{len(body) - _KEPT:,} characters are left out here.]"
            body = f"{body[: _KEPT // 2]}\n{left_out}\n{body[-_KEPT // 2 :]}"
        return cls(f"{KEY}{source}/{same}", source, title, body)

    def fenced(self) -> str:
        """No line of it begins a line, so none can end the fence or be a marker, whatever it hides."""
        rows = f"{self.title}\n\n{self.body}".rstrip().split("\n")
        return "\n".join(["```text", *(f"| {row}".rstrip() for row in rows), "```"])


def read_body(file: BinaryIO) -> str:
    if len(given := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise UsageError(TOO_LARGE)
    if b"\0" in given:
        raise UsageError("The report's body is not UTF-8 text. Save it as that.")
    return given.decode("utf-8-sig", errors="backslashreplace")


def _cleaned(text: str) -> str:
    text = _ACCENTED.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)
    text = redact(printable(LINE_END.sub("\n", _COLOUR.sub("", text))))
    for name, value in os.environ.items():
        if name.startswith(TOKEN) and len(value.strip()) >= 8:
            text = text.replace(value.strip(), "[redacted]")
    for pattern in _CREDENTIALS:
        text = pattern.sub(r"\1[redacted]", text)
    return text.rstrip().lstrip("\n")
