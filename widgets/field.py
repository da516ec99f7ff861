"""Text being typed. It is plain state and not a widget, so no key can arrive before it has the focus."""

import re

from widgets.text import Line, Para

_WORD_BEFORE = re.compile(r"(\w+|[^\w\s])?\s*\Z")
_WORD_AFTER = re.compile(r"\s*(\w+|[^\w\s])?")
_MOVES = {
    "left": "left", "ctrl+b": "left", "right": "right", "ctrl+f": "right",
    "home": "home", "ctrl+a": "home", "end": "end", "ctrl+e": "end",
    "ctrl+left": "word left", "alt+left": "word left", "ctrl+right": "word right", "alt+right": "word right",
}  # fmt: skip
_DELETES = {
    "backspace": "left",
    "delete": "right",
    "ctrl+d": "right",
    "ctrl+w": "word left",
    "ctrl+u": "home",
    "ctrl+k": "end",
}
_NEAR = 400  # characters each side of the cursor that are ever drawn
_ROWS = 6


class Field:
    def __init__(self, text: str = "", hint: str = "") -> None:
        self.text, self.hint, self.cursor = text, hint, len(text)

    def insert(self, text: str) -> None:
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def press(self, key: str, character: str | None) -> None:
        """The keys are readline's. `character` is what the key prints, if anything."""
        if key in _MOVES:
            self.cursor = self._place(_MOVES[key])
        elif key in _DELETES:
            start, end = sorted((self.cursor, self._place(_DELETES[key])))
            self.text, self.cursor = self.text[:start] + self.text[end:], start
        elif character:
            self.insert(character)

    def rows(self, room: int, mark: str = "›") -> list[Line]:
        """Wrapped, and only as far as the cursor's neighbourhood."""
        before, after = (
            part.replace("\n", "↵").replace("\t", " ")
            for part in (self.text[: self.cursor][-_NEAR:], self.text[self.cursor :][:_NEAR])
        )
        # A no-break space, since wrapping drops a plain one at the end of a row.
        cursor = (after[:1].strip() or "\xa0", "reverse")
        spans = ((before, ""), cursor, (after[1:], "") if self.text else (self.hint, "faint"))
        rows = Para(spans, ((f"{mark} ", "primary bold"),)).rows(room)
        at = next((y for y, row in enumerate(rows) if cursor in row), 0)
        return rows[max(at + 1 - _ROWS, 0) :][:_ROWS]

    def _place(self, way: str) -> int:
        at = self.cursor
        before, after = _WORD_BEFORE.search(self.text[:at][-_NEAR:]), _WORD_AFTER.match(self.text, at)
        assert before and after  # both match nothing at all
        places = {"left": at - 1, "right": at + 1, "home": 0, "end": len(self.text)}
        places |= {"word left": at - len(before[0]), "word right": after.end()}
        return max(0, min(places[way], len(self.text)))
