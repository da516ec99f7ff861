"""Markdown as a list of lines, each knowing what it is, with HTML comments taken out."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

lazy from markdown_it import MarkdownIt

LINE_END = re.compile(r"\r\n|\r|\n")
CODE_SPAN = re.compile(r"(?<!`)(`{1,4})(?!`).{1,2000}?(?<!`)\1(?!`)")

_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_NO_WIDTH = re.compile(r"[\u200b\u2060\ufeff]|\x1b\[[\d;]*m")  # and colours pasted from a terminal
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=\s*+(?:#.*\n\s*+)*+[\"']?\w[\w -]*+[\"']?:)")
_FRONT_MATTER_END = re.compile(r"^ *+(?:---|\.\.\.)[ \t]*$", re.M)
_COMMENT_OR_SPAN = re.compile(f"{CODE_SPAN.pattern}|<!--")
_HEADING = re.compile(r"\s*+(#{1,6})(?:\s+|$|(?<=##)(?=[^\W\d]))")
_RULE = re.compile(r"\s*+([-*_=])(?:\s*+\1){2,}+\s*$")
_LEAD = re.compile(r"([\s>]*+)((?:(?:[-*+•]|\d{1,9}[.)])(?:\s++|(?=\[[ xX]?\]))(?=\S))*+)")
_BOX = re.compile(r"\[(?:\s*+[xX✓✔]?\s*+)\](?![(\[])")
_MAY_SPAN_LINES = re.compile(r"```|~~~| {4}|\t|[^\n]\n *[-=]+ *$", re.M)
_MARKED_UP = re.compile(r"\s*+(?:[-*+] +\[|\*\*|##)")


@dataclass(slots=True)
class Line:
    number: int  # from 0
    text: str  # less its indent, bullet, box and heading marks
    heading: int = 0  # its level
    depth: int = 0  # 0 outside a list item's first line, and more the further the bullet is indented
    box: bool = False
    code: bool = False
    rule: bool = False
    front: bool = False  # part of the front matter
    joined: bool = False  # begins inside a comment or underlines a heading: nothing may go above it

    @property
    def blank(self) -> bool:
        return not (self.text or self.box or self.heading)


def scan(text: str) -> list[Line]:
    """One `Line` for each line of `text`."""
    text = _NO_WIDTH.sub("", _ODD_SPACE.sub(" ", LINE_END.sub("\n", text)))
    text = unicodedata.normalize("NFC", text)
    rows = text.split("\n")
    start = 0
    if (opening := _FRONT_MATTER.match(text)) and (end := _FRONT_MATTER_END.search(text, opening.end())):
        start = text.count("\n", 0, end.end()) + 1
    lines = [Line(number, row, front=number < start) for number, row in enumerate(rows)]
    body = lines[start:]
    _mark_blocks(body)
    if "<!--" in text:
        _drop_comments(body)
    for line in body:
        if line.code:
            line.text = line.text.rstrip()
        elif line.text:
            _take_marks(line)
    return lines


@cache
def _parser() -> MarkdownIt:
    # Only the block structure is needed, and link definitions are no part of that.
    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "text_join", "reference"])


def _mark_blocks(lines: list[Line]) -> None:
    """Find code and underlined headings, which no line shows on its own. Most tickets have neither."""
    text = "\n".join(line.text for line in lines)
    for token in _parser().parse(text) if _MAY_SPAN_LINES.search(text) else ():
        if not token.map:
            continue
        first, end = token.map
        if token.type == "fence" or (token.type == "code_block" and _is_example(lines, first)):
            for line in lines[first:end]:
                line.code = True
        elif token.type == "heading_open" and end - first == 2 and not token.level:
            # A field with a `---` rule right under it is a heading to Markdown, but not to its writer.
            words, underline = lines[first].text.strip(), lines[first + 1].text.strip()
            if token.markup == "=" or not (words[:1] in "*_#" or (underline == "---" and _is_value(words))):
                lines[first].heading = int(token.tag[1])
                lines[first + 1].text, lines[first + 1].joined = "", True


def _is_value(words: str) -> bool:
    return words.lower() == "none" or not words.replace(" ", "").isalpha()


def _is_example(lines: list[Line], first: int) -> bool:
    """Whether an indented block is code that prose leads up to, rather than text with a stray indent."""
    before = next((lines[n].text.strip() for n in range(first - 1, -1, -1) if lines[n].text.strip()), "#")
    return not before.startswith("#") and not _MARKED_UP.match(lines[first].text)


def _drop_comments(lines: list[Line]) -> None:
    closes = [False] * (len(lines) + 1)  # whether a `-->` comes before the next heading or fence
    for n in range(len(lines) - 1, -1, -1):
        text = lines[n].text
        closes[n] = not lines[n].code and ("-->" in text or (closes[n + 1] and not _HEADING.match(text)))
    inside = False
    for n, line in enumerate(lines):
        if line.code and not inside:
            continue
        line.joined, line.code = line.joined or inside, False
        kept, at, last_close = [], 0, line.text.rfind("-->")
        while True:
            if inside:
                if (close := line.text.find("-->", at)) < 0:
                    break
                inside, at = False, close + 3
            found = _COMMENT_OR_SPAN.search(line.text, at)
            if not found:
                kept.append(line.text[at:])
                break
            inside = not found[1] and (
                last_close > found.start() or closes[n + 1] or not (at or line.text[: found.start()].strip())
            )
            kept.append(line.text[at : found.start() if inside else found.end()])
            at = found.end() - 2 * inside  # `<!-->` is a whole comment
        line.text = "".join(kept)


def _take_marks(line: Line) -> None:
    text = line.text
    if line.heading:
        pass
    elif heading := _HEADING.match(text):
        line.heading, text = len(heading[1]), text[heading.end() :].rstrip()
        if text.rstrip("#").endswith((" ", "\t")):
            text = text.rstrip("#")
    elif _RULE.match(text):
        line.rule, text = True, ""
    elif lead := _LEAD.match(text):
        text = text[lead.end() :]
        if lead[2]:
            line.depth = 1 + len(lead[1].expandtabs(4)) // 2
            if box := _BOX.match(text):
                line.box, text = True, text[box.end() :]
    line.text = " ".join(text.split())
