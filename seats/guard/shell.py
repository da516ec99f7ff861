"""Finds the commands in shell text without running it. It never fails: bad text gives what could be read."""

import os
import re
from collections.abc import Mapping

UNKNOWN = "\0"  # stands in a word for what only running the text would tell

_PLAIN = re.compile(r"""[^\s\\'"`$;&|()<>]+""")
_QUOTED = re.compile(r"""[^\\"`$]+""")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d@*#?$!])|\{(\w+)\}|\{[^}]*\}?)")
_ANSI = re.compile(r"\$'((?:[^\\']|\\.)*)'?", re.DOTALL)
_ANSI_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^\\`]|\\.)*)`?", re.DOTALL)
_REDIRECTION = re.compile(r"\d*(<<<|<<-?|&>>?|[<>]&|>>|>\||<>|[<>])(?!\()[ \t]*")
_GAP = re.compile(r"(?:[^\S\n]|\\\n)*(?:#.*)?")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Command:
    def __init__(self, piped_from: Command | None = None) -> None:
        self.words: list[str] = []
        self.stdin = ""  # a here-document
        self.piped_from = piped_from


def commands(text: str, variables: Mapping[str, str]) -> list[Command]:
    """In the order in which they would run, those in substitutions too."""
    found: list[Command] = []
    _Parser(text, dict(variables), found).script()
    return found


def _unescape(found: re.Match[str]) -> str:
    if found[3]:
        return {"n": "\n", "t": "\t"}.get(found[3], found[3])
    return chr(int(found[1], 16) if found[1] else int(found[2], 8))


class _Parser:
    def __init__(self, text: str, variables: dict[str, str], found: list[Command]) -> None:
        self._text, self._variables, self._found = text, variables, found
        self._at = 0
        self._documents: list[tuple[Command, str, bool]] = []  # awaited at the next line's start

    def script(self, nested: bool = False) -> None:
        command, depth = Command(), 0
        while self._take(_GAP) and (char := self._peek()):
            if redirection := self._take(_REDIRECTION):
                self._redirect(command, redirection[1])
            elif char in "<>":  # as in `<(…)`
                self._at += 2
                self.script(nested=True)
                command.words.append(UNKNOWN)
            elif char in ";&|()\n":
                self._at += 1
                self._finish(command)
                command = Command(command if char == "|" and command.words else None)
                depth += (char == "(") - (char == ")")
                if nested and depth < 0:
                    return
                if char == "\n":
                    self._read_documents()
            else:
                command.words += self._word()
        self._finish(command)

    def _finish(self, command: Command) -> None:
        if command.words:
            self._found.append(command)
        assigned = [_ASSIGNMENT.fullmatch(word) for word in command.words if word not in ("export", "local")]
        if all(assigned):
            self._variables.update((found[1], found[2]) for found in assigned if found)

    def _redirect(self, command: Command, operator: str) -> None:
        start = self._at
        word = " ".join(self._word())
        if operator == "<<<":
            command.stdin = word
        elif operator.startswith("<<"):
            self._documents.append((command, word, self._text[start : self._at] == word))

    def _read_documents(self) -> None:
        for command, end, expands in self._documents:
            last = re.compile(rf"^\t*{re.escape(end)}$|\Z", re.MULTILINE).search(self._text, self._at)
            assert last
            command.stdin, self._at = self._text[self._at : last.start()], last.end()
            if expands:
                body = _Parser(command.stdin, self._variables, self._found)
                while body._peek():
                    body._double_quoted()
        self._documents.clear()

    def _word(self) -> list[str]:
        """Several, if a variable in it holds several."""
        words = [""]
        while (char := self._peek()) and not char.isspace() and char not in ";&|()<>":
            if plain := self._take(_PLAIN):
                words[-1] += plain[0]
            elif char == "'":
                end = self._text.find("'", self._at + 1)
                end = len(self._text) if end < 0 else end
                words[-1] += self._text[self._at + 1 : end]
                self._at = end + 1
            elif char == '"':
                self._at += 1
                words[-1] += self._double_quoted()
            elif char == "\\":
                words[-1] += self._escaped()
            elif ansi := self._take(_ANSI):
                words[-1] += _ANSI_ESCAPE.sub(_unescape, ansi[1])
            else:
                value = self._expansion()
                first, *more = [value] if _ASSIGNMENT.match(words[-1]) else re.split(r"\s+", value)
                words[-1] += first
                words += more
        return words

    def _double_quoted(self) -> str:
        parts = []
        while (char := self._peek()) and char != '"':
            if plain := self._take(_QUOTED):
                parts.append(plain[0])
            elif char == "\\":
                escaped = self._escaped()
                parts.append(escaped if escaped in '$`"\\' else char + escaped)
            else:
                parts.append(self._expansion())
        self._at += 1
        return "".join(parts)

    def _escaped(self) -> str:
        self._at += 2
        return self._text[self._at - 1 : self._at].replace("\n", "")

    def _expansion(self) -> str:
        if self._text.startswith("$(", self._at):
            self._at += 2
            self.script(nested=True)
            return self._printed()
        if backticks := self._take(_BACKTICKS):
            _Parser(backticks[1].replace("\\`", "`"), self._variables, self._found).script()
            return self._printed()
        if variable := self._take(_VARIABLE):
            return self._variables.get(variable[1] or variable[2], UNKNOWN)
        self._at += 1
        return "$"

    def _printed(self) -> str:
        """What the last command printed, in the few cases where that is plain to see."""
        match self._found[-1].words if self._found else []:
            case ["which", name] | ["command", "-v", name] | ["type", "-p" | "-P", name]:
                return os.path.join("/", UNKNOWN, name)
            case ["echo", *words]:
                return " ".join(words)
        return UNKNOWN

    def _peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._at)
        if found:
            self._at = found.end()
        return found
