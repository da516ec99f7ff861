"""Markdown as a page. HTML and link addresses are shown, so nothing that an agent will read is hidden."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from widgets.page import Block
from widgets.text import Line, Para, Span, cells, fit, joined, para, tinted, wrap
lazy from widgets.syntax import highlight, lexer_for

_PARSER = MarkdownIt("commonmark", {"html": False, "inline_definitions": True}).enable(
    ["table", "strikethrough"]
)
_MARKS = {
    "strong": "bold",
    "em": "italic",
    "s": "strike",
    "link": "primary underline",
    "code_inline": "secondary",
}
_HEADINGS = {"h1": "accent bold", "h2": "primary bold"}
_BOXES = {"[ ] ": ("☐ ", "muted"), "[x] ": ("✓ ", "success"), "[X] ": ("✓ ", "success")}
_WHOLE, _PART = 50_000, 2000  # characters
_LANDMARK = re.compile(r"\n(?: {0,3}(```+(?!.*`)|~~~+)(.*)|#{1,6} )")  # a fence, or a heading


def markdown(text: str, printable: Callable[[str], str]) -> list[Block]:
    """`printable` is applied after parsing too, since an entity can spell a control character."""
    if len(text) <= _WHOLE:
        return _parsed(text, printable)
    blocks: list[Block] = [block for part in _parts(text) for block in (para(), _Part(part, printable))]
    return blocks[1:]


def _parsed(text: str, printable: Callable[[str], str]) -> list[Block]:
    return list(_Renderer(printable).blocks(Node(_PARSER.parse(printable(text))).children, (), ()))


def _parts(text: str) -> Iterator[str]:
    """Cut before headings, each of which ends any block but a fence."""
    start, fence = 0, ""
    for found in _LANDMARK.finditer(f"\n{text}"):
        if fence:
            fence = "" if (found[1] or "").startswith(fence) and not found[2].strip() else fence
        elif not (fence := found[1] or "") and found.start() - start >= _PART:
            yield text[start : found.start()]
            start = found.start()
    yield text[start:]


@dataclass
class _Part:
    """Of a long text. It is parsed when it is first shown."""

    text: str
    printable: Callable[[str], str]

    @cached_property
    def _blocks(self) -> list[Block]:
        return _parsed(self.text, self.printable) or [para()]

    def rows(self, room: int) -> Sequence[Line]:
        return [row for block in self._blocks for row in block.rows(room)]


@dataclass(frozen=True)
class _Grid:
    table: Sequence[Sequence[Line]]
    lead: Line

    def rows(self, room: int) -> Sequence[Line]:
        widths = [max(2, *map(cells, column)) for column in zip(*self.table, strict=True)]
        room -= cells(self.lead) + 2 * (len(widths) - 1)
        widest = max(room, 2)
        while widest > 2 and sum(min(width, widest) for width in widths) > room:
            widest -= 1
        widths = [min(width, widest) for width in widths]
        lines: list[list[Line]] = []
        for row in self.table:
            wrapped = [wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
            for y in range(max(map(len, wrapped))):
                parts = zip(wrapped, widths, strict=True)
                lines.append([fit(cell[y] if y < len(cell) else (), width) for cell, width in parts])
            if row is self.table[0]:
                lines.append([(("─" * width, "faint"),) for width in widths])
        return [self.lead + joined(line, ("  ", "")) for line in lines]


@dataclass(frozen=True)
class _Renderer:
    printable: Callable[[str], str]

    def blocks(
        self, nodes: Sequence[Node], lead: Line, hang: Line, *, tight: bool = False
    ) -> Iterator[Block]:
        for place, node in enumerate(nodes):
            if place and not tight and nodes[place - 1].tag not in ("h3", "h4", "h5", "h6"):
                yield Para((), hang)
            yield from self._block(node, hang if place else lead, hang)

    def _block(self, node: Node, lead: Line, hang: Line) -> Iterator[Block]:
        match node.type:
            case "heading" | "paragraph":
                tone = _HEADINGS.get(node.tag, "bold") if node.type == "heading" else ""
                for place, line in enumerate(self._lines(node, tone)):
                    yield Para(line, hang if place else lead, hang)
            case "bullet_list" | "ordered_list":
                for place, item in enumerate(node.children):
                    mark = self._mark(item, int(node.attrs.get("start", 1)) + place)
                    first, rest = (*(hang if place else lead), mark), (*hang, (" " * len(mark[0]), ""))
                    yield from (
                        self.blocks(item.children, first, rest, tight=True)
                        if item.children
                        else [Para((), first)]
                    )
            case "blockquote":
                bar = ("▎ ", "warning")
                yield from self.blocks(node.children, (*lead, bar), (*hang, bar))
            case "fence" | "code_block":
                code = node.content.expandtabs(4).removesuffix("\n").split("\n")
                lexer = lexer_for(language=node.info.split()[0]) if node.info.strip() else None
                # What follows the fence is shown unless it is just a language's name.
                remark = (
                    [((self.printable(node.info).expandtabs(4), "muted"),)]
                    if node.info.strip() and (not lexer or len(node.info.split()) > 1)
                    else []
                )
                for place, line in enumerate([*remark, *highlight(code, lexer)]):
                    yield Para(line, (*(hang if place else lead), (" ", "")), fill="bar")
            case "table":
                table = [
                    [joined(self._lines(cell, ""), (" ", "")) for cell in row.children]
                    for part in node.children
                    for row in part.children
                ]
                yield _Grid([[tinted(cell, "bold") for cell in table[0]], *table[1:]], hang)
            case "definition":
                said = f"[{node.meta['label']}]: {node.meta['url']} {node.meta['title']}"
                yield para(" ".join(self.printable(said).split()), "muted", lead)
            case _:
                yield para("─" * 24, "faint", lead)

    @staticmethod
    def _mark(item: Node, number: int) -> Span:
        first = next((node for node in item.walk() if node.type == "text"), None)
        if first and first.token and (box := _BOXES.get(first.content[:4])):
            first.token.content = first.content[4:]
            return box
        return (f"{number}. " if item.info else "• ", "muted")

    def _lines(self, node: Node, tone: str) -> list[Line]:
        lines: list[list[Span]] = [[]]
        for span in self._spans(node, tone):
            if span is None:
                lines.append([])
            else:
                lines[-1].append((self.printable(span[0]).replace("\n", " ").replace("\t", " "), span[1]))
        return [tuple(line) for line in lines]

    def _spans(self, node: Node, tone: str) -> Iterator[Span | None]:
        """None ends a line."""
        tone = f"{tone} {_MARKS.get(node.type, '')}"
        if node.type in ("text", "code_inline"):
            yield node.content, tone
        elif node.type in ("softbreak", "hardbreak"):
            # `**Label:** value` lines are fields, and read badly when run together.
            field = any(after and after.type == "strong" for after in _next_two(node))
            yield None if field or node.type == "hardbreak" else (" ", tone)
        for child in node.children:
            yield from self._spans(child, tone)
        if node.type in ("link", "image") and node.markup != "autolink":
            yield f" ({' '.join(str(value) for name, value in node.attrs.items() if name != 'alt')})", "muted"


def _next_two(node: Node) -> Iterator[Node | None]:
    after = node.next_sibling
    yield after
    if after and after.type == "text" and not after.content:
        yield after.next_sibling
