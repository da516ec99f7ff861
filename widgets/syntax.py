"""Syntax colours, as tones, so that code suits every theme."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Token
from pygments.util import ClassNotFound

from widgets.text import Line, Span

_LONGEST = 1000  # some lexers take minutes over a minified line
_TONES = {
    Token.Comment: "muted italic",
    Token.Keyword: "accent",
    Token.Operator.Word: "accent",
    Token.Literal.String: "success",
    Token.Literal.Number: "warning",
    Token.Name.Builtin: "secondary",
    Token.Name.Attribute: "secondary",
    Token.Name.Decorator: "warning",
    Token.Name.Function: "primary",
    Token.Name.Class: "primary bold",
    Token.Name.Tag: "primary",
    Token.Generic.Heading: "primary bold",
    Token.Generic.Subheading: "primary",
    Token.Generic.Inserted: "success",
    Token.Generic.Deleted: "error",
}


@lru_cache(64)
def lexer_for(*, file: str = "", language: str = "") -> Lexer | None:
    try:
        if file:
            return lexers.get_lexer_for_filename(file, stripnl=False)
        return lexers.get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def highlight(lines: Sequence[str], lexer: Lexer | None) -> list[Line]:
    if lexer is None or any(len(line) > _LONGEST for line in lines):
        return [((line, ""),) for line in lines]
    done: list[list[Span]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        for place, piece in enumerate(text.split("\n")):
            if place:
                done.append([])
            done[-1].append((piece, _tone(token)))
    # Colour must never change what is read: a lexer that drops or adds text is not believed.
    coloured = [tuple(spans) for spans in done[: len(lines)]]
    same = ["".join(text for text, _ in line) for line in coloured] == list(lines)
    return coloured if same else highlight(lines, None)


@lru_cache(256)
def _tone(token: Any) -> str:
    return _TONES.get(token) or (_tone(token.parent) if token.parent else "")
